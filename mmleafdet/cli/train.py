"""``mmleafdet train``."""

import argparse
from pathlib import Path

from mmleafdet.cli.model_options import add_launcher_argument, register_modules
from mmleafdet.cli.recipe_options import add_recipe_arguments, recipe_options
from mmleafdet.core.shipped import find_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config file, or a shipped config's name such as yolov8n_rfmd")
    parser.add_argument("--work-dir", type=Path, help="default: work_dirs/ and the config's name")
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", nargs="?", type=Path, const=True, default=False, metavar="PATH", help="go on")
    again.add_argument("--overwrite", action="store_true", help="replace the run in the work dir")
    add_recipe_arguments(parser)
    add_launcher_argument(parser)


def run(args: argparse.Namespace) -> None:
    config_path = find_config(args.config)
    register_modules(args.imports, config_path)
    from mmengine.dist import is_main_process

    from mmleafdet.engine import work_dir
    from mmleafdet.engine.distributed import launched
    from mmleafdet.engine.planning import plan_run
    from mmleafdet.engine.training import train
    from mmleafdet.reports.score_table import percent

    with launched(args.launcher, args.device) as device:
        plan = plan_run(config_path, recipe_options(args), device, args.work_dir, args.resume, args.overwrite)
        best = train(plan, device)
        if is_main_process():
            print(
                f"\nBest epoch {best['epoch']}: "
                f"validation mAP50 {percent(best['map50'])}, mAP50:95 {percent(best['map50_95'])}\n"
                f"Weights   {plan.folder / work_dir.BEST}\n"
                f"Curves    {plan.folder / work_dir.CURVES}"
            )
