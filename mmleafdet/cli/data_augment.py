"""``mmleafdet data augment``: splits first, so that no copy of a validation or test photo is trained on."""

import argparse

from mmleafdet.cli.data_common import add_copy_arguments, print_written, split_options
from mmleafdet.cli.split_options import add_split_arguments
from mmleafdet.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_copy_arguments(parser)
    parser.add_argument(
        "--changes",
        nargs="+",
        choices=("hflip", "vflip", "turn", "rotate", "brightness", "noise"),
        default=["hflip", "vflip", "turn", "brightness", "noise"],
        help="one copy of each training photo for each; name one twice for two (default: all but rotate)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="seed of the changes (default: 0)")
    add_split_arguments(parser)
    parser.add_argument("--keep-leaks", action="store_true", help="keep training photos with a twin in val or test")


def run(args: argparse.Namespace) -> None:
    from mmleafdet.data.augment import export_augmented
    from mmleafdet.data.check import check_reading
    from mmleafdet.data.export import read_for_export
    from mmleafdet.data.folders import new_folder
    from mmleafdet.data.prepare import prepare_checked

    options = split_options(args)
    if args.seed < 0:
        raise InputError(f"--seed is {args.seed}. Expected a whole number from 0 up.")
    check = check_reading(read_for_export(args.data, args.out))
    prepared = prepare_checked(check, options)
    with new_folder(args.out) as folder:
        dataset = export_augmented(prepared.dataset, folder, args.to or check.format, args.changes, args.seed)
    leaks = [f"training photos with a twin in val or test left out: {len(prepared.left_out)}"] * bool(prepared.left_out)
    print_written(dataset, args.out, [*prepared.notes, *leaks])
