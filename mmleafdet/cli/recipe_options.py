"""The flags that change a config's recipe, shared by ``train`` and ``compare``."""

import argparse
from typing import Any

from mmleafdet.cli.model_options import add_model_arguments, parse_cfg_options
from mmleafdet.cli.split_options import add_split_arguments

_RECIPE_FLAGS = ("data", "epochs", "imgsz", "batch", "seed", "optimizer", "pretrained", "amp")


def add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", help="a dataset's folder or its data.yaml, or `demo` for the synthetic set")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--imgsz", type=int, help="the input's longer side in pixels, a multiple of 32")
    parser.add_argument("--batch", type=int)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--optimizer", choices=["sgd", "adamw", "muon"], type=str.lower)
    parser.add_argument("--pretrained", metavar="coffee|coco|none|PATH", help="the weights to start from")
    parser.add_argument("--amp", action=argparse.BooleanOptionalAction, help="mixed precision (default: if quicker)")
    add_split_arguments(parser)
    parser.add_argument(
        "--keep-leaks", action="store_const", const=True, help="also train on photos with a twin in val or test"
    )
    add_model_arguments(parser)


def recipe_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given and ``--cfg-options``, as dotted keys."""
    from mmleafdet.recipe.settings import SPLIT_KEYS
    from mmleafdet.recipe.templates import merge_options

    flags = {name: getattr(args, name) for name in (*_RECIPE_FLAGS, *SPLIT_KEYS)}
    return merge_options(flags, parse_cfg_options(args.cfg_options))
