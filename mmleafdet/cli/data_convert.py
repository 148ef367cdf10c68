"""``mmleafdet data convert``."""

import argparse
import re
from pathlib import Path

from mmleafdet.cli.data_common import add_copy_arguments, positive, print_written
from mmleafdet.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_copy_arguments(parser, default_format="yolo")
    masks = parser.add_argument_group("from colour masks, with the photos in DATA")
    masks.add_argument(
        "--masks", type=Path, metavar="DIR", help="a mask for each photo, named like it or NAME_mask.png"
    )
    masks.add_argument(
        "--colour",
        "--color",
        type=_class_and_colour,
        action="append",
        metavar="CLASS=R,G,B",
        help="the colour that marks a class, such as rust=255,0,0; give it once for each",
    )
    masks.add_argument("--min-side", type=positive, default=3, metavar="N", help="skip smaller patches (default: 3 px)")
    masks.add_argument("--table", type=Path, metavar="CSV", help="take each photo's class from a table of 0s and 1s")
    masks.add_argument(
        "--classes", nargs="+", default=(), metavar="COLUMN", help="the table's columns that are classes"
    )
    masks.add_argument("--exclude", nargs="+", default=(), metavar="COLUMN", help="columns whose photos are left out")


def run(args: argparse.Namespace) -> None:
    from mmleafdet.data.export import export_dataset, read_for_export
    from mmleafdet.data.folders import new_folder, require_free
    from mmleafdet.data.formats.masks import MaskRules
    from mmleafdet.data.load import read_masked

    if bool(args.masks) != bool(args.colour) or (args.table and not args.masks):
        raise InputError("Masks need both --masks DIR and --colour CLASS=R,G,B.")
    if bool(args.table) != bool(args.classes) or (args.exclude and not args.table):
        raise InputError("A table of classes needs both --table CSV and --classes COLUMN...")
    if args.masks:
        require_free(args.out, Path(args.data), args.masks)
        rules = MaskRules(dict(args.colour), args.min_side, args.table, args.classes, args.exclude)
        reading = read_masked(Path(args.data), args.masks, rules)
    else:
        reading = read_for_export(args.data, args.out)
    reading.problems.raise_if_blocking()
    with new_folder(args.out) as folder:
        export_dataset(reading.dataset, folder, args.to or "yolo")
    print_written(reading.dataset, args.out, reading.problems.notes())


def _class_and_colour(text: str) -> tuple[tuple[int, ...], str]:
    match = re.fullmatch(r"(\S.*?)\s*=\s*(\d{1,3}),\s*(\d{1,3}),\s*(\d{1,3})", text)
    if not match or max(rgb := tuple(map(int, match.groups()[1:]))) > 255:
        raise argparse.ArgumentTypeError(f"{text!r} is not like rust=255,0,0, with red, green and blue from 0 to 255")
    return rgb, match[1]
