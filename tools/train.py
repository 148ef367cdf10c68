"""The same as ``mmleafdet train``."""

import sys

from mmleafdet.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
