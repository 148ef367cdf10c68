"""``mmleafdet train``."""

import argparse
from pathlib import Path

from mmleafdet.cli.model_options import add_model_arguments, parse_cfg_options, register_modules
from mmleafdet.cli.split_options import add_split_arguments
from mmleafdet.core.shipped import find_config

_RECIPE_FLAGS = ("data", "epochs", "imgsz", "batch", "seed", "optimizer", "pretrained", "amp")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config file, or a shipped config's name such as yolov8n_rfmd")
    parser.add_argument("--data", help="a dataset's folder or its data.yaml, or `demo` for the synthetic set")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--imgsz", type=int, help="the input's longer side in pixels, a multiple of 32")
    parser.add_argument("--batch", type=int)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--optimizer", choices=["sgd", "adamw"], type=str.lower)
    parser.add_argument("--pretrained", metavar="coco|none|PATH", help="the weights to start from")
    parser.add_argument("--amp", action=argparse.BooleanOptionalAction, help="mixed precision (default: if quicker)")
    parser.add_argument("--work-dir", type=Path, help="default: work_dirs/ and the config's name")
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", nargs="?", type=Path, const=True, default=False, metavar="PATH", help="go on")
    again.add_argument("--overwrite", action="store_true", help="replace the run in the work dir")
    add_split_arguments(parser)
    parser.add_argument(
        "--keep-leaks", action="store_const", const=True, help="also train on photos with a twin in val or test"
    )
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config_path = find_config(args.config)
    register_modules(args.imports, config_path)
    from mmleafdet.engine import work_dir
    from mmleafdet.engine.machine import pick_device
    from mmleafdet.engine.planning import plan_run
    from mmleafdet.engine.training import train
    from mmleafdet.recipe.settings import SPLIT_KEYS
    from mmleafdet.recipe.templates import merge_options
    from mmleafdet.reports.score_table import percent

    flags = {name: getattr(args, name) for name in (*_RECIPE_FLAGS, *SPLIT_KEYS)}
    options = merge_options(flags, parse_cfg_options(args.cfg_options))
    device = pick_device(args.device)
    plan = plan_run(config_path, options, device, args.work_dir, args.resume, args.overwrite)
    best = train(plan, device)
    print(
        f"\nBest epoch {best['epoch']}: "
        f"validation mAP50 {percent(best['map50'])}, mAP50:95 {percent(best['map50_95'])}\n"
        f"Weights   {plan.folder / work_dir.BEST}\n"
        f"Curves    {plan.folder / work_dir.CURVES}"
    )
