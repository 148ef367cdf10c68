"""Arguments and output that the ``data`` subcommands share."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmleafdet.data.dataset import Dataset
    from mmleafdet.data.split import SplitOptions


def add_data_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a dataset's folder or its data.yaml, or `demo`")


def add_out_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")


def add_copy_arguments(parser: argparse.ArgumentParser, default_format: str = "that of DATA") -> None:
    """DATA, --out and --to, for a command that writes a copy of a dataset."""
    add_data_argument(parser)
    add_out_argument(parser)
    formats = ("yolo", "voc", "coco", "labelme")
    parser.add_argument("--to", choices=formats, help=f"the format to write (default: {default_format})")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def split_options(args: argparse.Namespace) -> SplitOptions:
    from dataclasses import fields

    from mmleafdet.data.split import SplitOptions

    given = {field.name: getattr(args, field.name, None) for field in fields(SplitOptions)}
    return SplitOptions(**{name: value for name, value in given.items() if value is not None})


def print_written(dataset: Dataset, out: Path, notes: Iterable[str] = ()) -> None:
    from mmleafdet.reports.data_summary import print_counts

    print_counts(dataset)
    for note in notes:
        print(note)
    print(f"Written to {out}")
