"""``mmleafdet predict``."""

import argparse
import sys
import time
from pathlib import Path

from mmleafdet.cli.model_options import add_device_arguments, add_runtime_arguments, import_own_modules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a checkpoint, an .onnx file, an OpenVINO export, or coffee")
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="photo, folder, glob, video, camera index or URL")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the survey goes")
    parser.add_argument("--score", type=float, metavar="T", help="the least score (default: the model's own)")
    parser.add_argument(
        "--imgsz", type=int, nargs="+", metavar="N", help="the input's longer side, or height and width"
    )
    parser.add_argument("--tile", type=int, metavar="N", help="look at each photo in overlapping tiles of N pixels")
    parser.add_argument("--no-images", action="store_true", help="draw no pictures or video")
    parser.add_argument("--healthy", action="append", default=[], metavar="CLASS", help="a class that is no disease")
    parser.add_argument("--labels", choices=["yolo", "labelme"], help="also write the photos as a dataset, to correct")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier survey")
    add_runtime_arguments(parser, default="auto")
    add_device_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from mmleafdet.core.errors import InputError
    from mmleafdet.core.prediction import Picture
    from mmleafdet.core.secrets import is_url
    from mmleafdet.data.problems import counted
    from mmleafdet.data.progress import track
    from mmleafdet.inference import Detector
    from mmleafdet.inference.sources import about, expand_together
    from mmleafdet.reports.survey import PAGE, Survey, claim_folder, healthy_classes

    items = expand_together(args.sources)
    pictures = list(map(about, items))
    if all(picture.error for picture in pictures):
        raise InputError(f"{pictures[0].source}: {pictures[0].error}")
    named = [Path(source) for source in args.sources if not is_url(source)]
    claim_folder(args.out, named, [picture.path for picture in pictures if picture.path], args.overwrite)
    import_own_modules(args.imports)
    options = dict(imgsz=args.imgsz, tile=args.tile, runtime=args.runtime, device=args.device, fp32=args.fp32)
    detector = Detector(args.model, score_threshold=args.score, **options)

    settings = dict(model=Path(args.model).name, score_threshold=detector.score_threshold, tile=args.tile)
    healthy = healthy_classes(detector.classes, args.healthy)
    survey = Survey(args.out, detector.classes, settings, healthy, not args.no_images, args.labels)
    total = len(items) if all(isinstance(item, Picture) for item in items) else None
    start = time.perf_counter()
    record = survey.write(track(detector.stream_expanded(items), "Detecting", total), live=not pictures[-1].path)
    for entry in record["unreadable"]:
        print(f"error: {entry['source']}: {entry['error']}", file=sys.stderr)
    for kind in ("photo", "frame"):
        if record[f"{kind}s"]:
            print(f"Disease in {record[f'diseased_{kind}s']:,} of {counted(record[f'{kind}s'], kind)}.")
    if not record["complete"]:
        print("Interrupted: the survey covers only part of its input.", file=sys.stderr)
    seconds = time.perf_counter() - start
    print(
        f"{seconds:.1f} s in {detector.runtime.name}, at scores from {detector.score_threshold:.3g}\n"
        f"Report: {args.out / PAGE}"
    )
    return 130 if not record["complete"] else int(bool(record["unreadable"]))
