"""``mmleafdet cam``."""

import argparse
import os
from pathlib import Path

from mmleafdet.cli.model_options import add_device_arguments, register_modules
from mmleafdet.core.errors import InputError
from mmleafdet.core.files import readable
from mmleafdet.core.shipped import model_path
from mmleafdet.locations import MODEL_DIR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", type=model_path, metavar="MODEL", help="a checkpoint; further .pth files go beside it"
    )
    parser.add_argument("images", nargs="+", metavar="IMAGE", help="a photo, a folder or a glob")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument(
        "--method",
        choices=["gradcam", "eigencam", "randomcam"],
        default="gradcam",
        type=lambda name: name.lower().replace("-", ""),
        help="randomcam weights the channels at random",
    )
    parser.add_argument("--layer", action="append", help="such as backbone.stage3; may be repeated (default: neck)")
    parser.add_argument("--class", dest="class_name", metavar="NAME", help="for Grad-CAM: explain this class alone")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier maps")
    add_device_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmleafdet.core.prediction import Picture
    from mmleafdet.data.export import UniqueStems
    from mmleafdet.data.folders import refuse_inside
    from mmleafdet.data.progress import track
    from mmleafdet.inference.loading import is_export
    from mmleafdet.inference.sources import about, expand_together
    from mmleafdet.reports.heat_figure import METHODS, plot_heat_maps

    further = {name: model_path(name) for name in args.images if model_path(name).suffix == ".pth"}
    paths = [args.models, *further.values()]
    if is_export(args.models):
        raise InputError(f"{args.models}: is no checkpoint, which a heat map needs. Give the run's best.pth.")
    sources, stems, targets = [name for name in args.images if name not in further], UniqueStems(), {}
    for source in filter(Path.is_dir, map(Path, sources)):
        refuse_inside(args.out, source)
    for item in expand_together(sources):
        if not isinstance(item, Picture) or item.error:
            raise InputError(f"{about(item).source}: {about(item).error or 'is a video. Give photos.'}")
        targets[item] = args.out / f"{Path(stems.claim(item.name)).with_suffix('')}_{args.method}.png"
        if targets[item].exists() and not args.overwrite:
            raise InputError(f"{targets[item]}: is there already. Name another --out, or pass --overwrite.")
    if not targets:
        raise InputError("No photo was named. Give one after the models.")

    register_modules(args.imports)
    from mmleafdet.engine.building import load_trained
    from mmleafdet.engine.checkpoint import load_checkpoint
    from mmleafdet.engine.machine import pick_device
    from mmleafdet.inference.heat_maps import heat_map

    # The parts of a path that tell the models apart. They need not lie on one drive.
    folders = [path.absolute().parts[:-2] for path in paths if path.parent != MODEL_DIR]
    shared, panels = len(os.path.commonprefix(folders)), {}  # noqa: RUF071
    for path in paths:
        trained = load_trained(load_checkpoint(path), pick_device(args.device))
        classes = trained.checkpoint.classes
        if args.class_name and args.class_name not in classes:
            raise InputError(f"{path}: has no class {args.class_name}. It has: {', '.join(classes)}.")
        label = classes.index(args.class_name) if args.class_name else None
        title = path.stem if path.parent == MODEL_DIR else Path(*path.absolute().parts[shared:])
        for layer in args.layer or ["neck"]:
            panels[readable(f"{title}\n{layer}")] = trained, layer, label
    for picture, target in track(targets.items(), "Drawing", len(targets)):
        photo = picture.read()
        maps = {
            title: heat_map(model, photo, layer, args.method, label) for title, (model, layer, label) in panels.items()
        }
        plot_heat_maps(photo, maps, args.method, target)
    print(f"{METHODS[args.method]}\nHeat maps: {args.out}")
