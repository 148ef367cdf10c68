"""``mmleafdet export``."""

import argparse
from pathlib import Path

from mmleafdet.cli.model_options import add_device_arguments, register_modules
from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import model_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=model_path, help="a checkpoint, or coffee")
    parser.add_argument("--format", required=True, choices=["onnx", "openvino"])
    parser.add_argument("--out", type=Path, required=True, help="an .onnx file; for OpenVINO a folder or an .xml file")
    parser.add_argument("--imgsz", type=int, nargs="+", metavar="N", help="a square's side, or height and width")
    parser.add_argument("--int8", action="store_true", help="quantise, calibrated on the training photos of --data")
    parser.add_argument("--data", help="for --int8 (default: the data that the model was trained on)")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier export")
    add_device_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmleafdet.inference.loading import is_export

    if is_export(args.model):
        raise InputError(f"{args.model}: is no checkpoint. Export the run's best.pth.")
    if args.data and not args.int8:
        raise InputError("--data is for calibrating an INT8 model. Add --int8, or leave it out.")
    register_modules(args.imports)
    from mmleafdet.inference.export import Export

    job = Export(args.model, args.format, args.out, args.imgsz, args.int8, args.data, args.overwrite, args.device)
    print(*job.run(), sep="\n")
