"""``mmleafdet data split``."""

import argparse

from mmleafdet.cli.data_common import add_copy_arguments, print_written, split_options
from mmleafdet.cli.split_options import add_split_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_copy_arguments(parser)
    add_split_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmleafdet.data.check import check_reading
    from mmleafdet.data.export import export_dataset, read_for_export
    from mmleafdet.data.folders import new_folder
    from mmleafdet.data.prepare import split_anew

    options = split_options(args)
    # The old split is given up, so what is wrong with it alone does not matter.
    check = check_reading(read_for_export(args.data, args.out), judge_splits=False)
    check.problems.raise_if_blocking()
    dataset = split_anew(check, options)
    with new_folder(args.out) as folder:
        export_dataset(dataset, folder, args.to or check.format)
    print_written(
        dataset, args.out, [*check.problems.notes(), f"families of copies kept together: {len(check.families)}"]
    )
