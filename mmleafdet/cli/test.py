"""``mmleafdet test``."""

import argparse
from pathlib import Path

from mmleafdet.cli.model_options import add_model_arguments, parse_cfg_options, register_modules
from mmleafdet.core.shipped import find_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", help="needed only for a model with blocks of your own")
    parser.add_argument("model", type=Path, help="a checkpoint")
    parser.add_argument("--data", help="default: the data that the model was trained on")
    parser.add_argument("--split", choices=["test", "val", "train"], help="default: test, or val if there is none")
    parser.add_argument("--work-dir", type=Path, help="default: a new folder beside the checkpoint")
    parser.add_argument("--show-dir", type=Path, help="draw the detections on each photo, into this folder")
    parser.add_argument("--out", type=Path, metavar="F.pkl", help="also save the detections in MMDetection's form")
    parser.add_argument("--tta", action="store_true", help="merge in the detections of each photo's mirror image")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    config_path = find_config(args.config) if args.config else None
    register_modules(args.imports, config_path)
    from mmleafdet.engine.machine import pick_device
    from mmleafdet.engine.testing import Outputs, run_test
    from mmleafdet.recipe.templates import merge_options
    from mmleafdet.reports.score_table import cost_line, score_table

    outputs = Outputs(args.work_dir, args.show_dir, args.out, args.overwrite)
    options = merge_options(dict(data=args.data), parse_cfg_options(args.cfg_options))
    metrics, folder = run_test(
        args.model, pick_device(args.device), outputs, config_path, options, args.split, args.tta
    )
    data = "demo (synthetic)" if metrics["data"] == "demo" else metrics["data"]
    kind = {"val": "validation data, not test data", "train": "training data", "all": "all"}.get(metrics["split"])
    print(f"{args.model} on {data}: {kind or 'the test split'}, {metrics['photos']} photos\n")
    print(score_table(metrics), cost_line(metrics, metrics["imgsz"], metrics["device"]), sep="\n\n")
    print(f"\nScores, PR curves and confusion matrix: {folder}")
    if args.show_dir:
        print(f"Annotated pictures: {args.show_dir}")
