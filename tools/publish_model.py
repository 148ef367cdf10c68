"""Copy a run's best.pth for sharing, with each of this computer's paths in it cut down to its last part."""

import argparse
from pathlib import Path

import torch
from torch.utils._pytree import tree_map_only

from mmleafdet.engine.checkpoint import read_weights_file

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    content = read_weights_file(args.checkpoint)
    meta = tree_map_only(str, lambda text: Path(text).name if Path(text).is_absolute() else text, content["meta"])
    with args.out.open("xb") as file:
        torch.save(content | dict(meta=meta), file)
