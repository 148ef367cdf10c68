"""``mmleafdet test``."""

import argparse
from pathlib import Path

from mmleafdet.cli.model_options import (
    add_launcher_argument,
    add_model_arguments,
    add_runtime_arguments,
    import_own_modules,
    parse_cfg_options,
    register_modules,
)
from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import find_config, model_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", nargs="?", help="needed only for a model with blocks of your own")
    parser.add_argument("model", type=model_path, help="a checkpoint, an .onnx file, an OpenVINO export, or coffee")
    parser.add_argument("--data", help="default: the data that the model was trained on")
    parser.add_argument("--split", choices=["test", "val", "train"], help="default: test, or val if there is none")
    parser.add_argument("--work-dir", type=Path, help="default: a new folder beside the model")
    parser.add_argument("--show-dir", type=Path, help="draw the detections on each photo, into this folder")
    parser.add_argument("--out", type=Path, metavar="F.pkl", help="also save the detections in MMDetection's form")
    parser.add_argument("--tta", action="store_true", help="merge in the detections of each photo's mirror image")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")
    add_runtime_arguments(parser, default=None)
    add_model_arguments(parser)
    add_launcher_argument(parser)


def run(args: argparse.Namespace) -> None:
    from mmleafdet.inference import Detector
    from mmleafdet.inference.loading import is_export
    from mmleafdet.inference.testing import test_detector
    from mmleafdet.reports.score_table import cost_line, score_table
    from mmleafdet.reports.test_results import Request

    options = parse_cfg_options(args.cfg_options)
    data = options.get("recipe.data", args.data)
    request = Request(args.model, data, args.split, args.work_dir, args.show_dir, args.out, args.overwrite)
    if is_export(args.model) or args.runtime:
        imgsz = options.pop("recipe.imgsz", None)
        if args.tta or options or args.launcher != "none":
            raise InputError(
                "--tta, --launcher and --cfg-options but recipe.imgsz need a checkpoint, and no --runtime."
            )
        import_own_modules(args.imports)
        detector = Detector(args.model, imgsz=imgsz, runtime=args.runtime or "auto", device=args.device, fp32=args.fp32)
        metrics, folder = test_detector(request, detector)
    else:
        config_path = find_config(args.config) if args.config else None
        register_modules(args.imports, config_path)
        from mmleafdet.engine.distributed import launched
        from mmleafdet.engine.testing import test_checkpoint
        from mmleafdet.recipe.templates import merge_options

        with launched(args.launcher, args.device) as device:
            result = test_checkpoint(request, device, config_path, merge_options({}, options), args.tta)
        if not result:
            return
        metrics, folder = result
    data = "demo (synthetic)" if metrics["data"] == "demo" else metrics["data"]
    kind = {"val": "validation data, not test data", "train": "training data", "all": "all"}.get(metrics["split"])
    print(f"{args.model} on {data}: {kind or 'the test split'}, {metrics['photos']} photos\n")
    print(score_table(metrics), cost_line(metrics), sep="\n\n")
    print(f"\nScores, PR curves and confusion matrix: {folder}")
    if args.show_dir:
        print(f"Annotated pictures: {args.show_dir}")
