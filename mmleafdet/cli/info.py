"""``mmleafdet info``."""

import argparse
import json
from pathlib import Path
from typing import Any

from mmleafdet.cli.model_options import add_model_arguments, parse_cfg_options, register_modules
from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import find_config, model_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="CONFIG|MODEL", help="a config file, a shipped config's name, or a model")
    parser.add_argument("--classes", type=int, metavar="N", help="for a config (default: as many as its paper has)")
    parser.add_argument("--imgsz", type=int)
    parser.add_argument("--json", action="store_true")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmleafdet.inference import Detector
    from mmleafdet.inference.loading import is_export
    from mmleafdet.inference.testing import measure_cost
    from mmleafdet.reports.score_table import cost_line

    path = model_path(args.model)
    config_path = find_config(args.model) if path.suffix in ("", ".py") and not is_export(path) else None
    if args.classes is not None and (args.classes < 1 or not config_path):
        raise InputError(f"--classes {args.classes}: takes a number of at least 1, and applies only to a config.")
    if is_export(path):
        detector = Detector(path, imgsz=args.imgsz, device=args.device)
        cost = measure_cost(detector) | dict(classes=detector.classes)
    else:
        cost = _cost_in_pytorch(args, config_path)
    if args.json:
        print(json.dumps(cost, indent=2))
    else:
        names = "" if config_path else f": {', '.join(cost['classes'])}"
        print(f"{args.model}, {len(cost['classes'])} classes{names}\n{cost_line(cost)}")


def _cost_in_pytorch(args: argparse.Namespace, config_path: Path | None) -> dict[str, Any]:
    register_modules(args.imports, config_path)
    from mmleafdet.engine.building import build_model, load_trained, resolve_without_data
    from mmleafdet.engine.checkpoint import load_checkpoint
    from mmleafdet.engine.machine import pick_device, place, tune_process
    from mmleafdet.evaluation.cost import measure_cost
    from mmleafdet.recipe.templates import merge_options

    options = merge_options(dict(imgsz=args.imgsz), parse_cfg_options(args.cfg_options))
    device = pick_device(args.device)
    tune_process(device)
    if config_path:
        config = resolve_without_data(config_path, options, args.classes)
        model = place(build_model(config, config_path), device).eval()
    else:
        trained = load_trained(load_checkpoint(model_path(args.model)), device, options=options)
        config, model = trained.config, trained.model
    return measure_cost(model, config["test_dataloader"]["dataset"]["imgsz"]) | dict(
        classes=config["metainfo"]["classes"]
    )
