"""The same as ``mmleafdet test``."""

import sys

from mmleafdet.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["test", *sys.argv[1:]]))
