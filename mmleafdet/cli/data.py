"""``mmleafdet data``: finds the subcommand."""

import argparse

from mmleafdet.cli import data_augment, data_check, data_convert, data_fetch, data_split

_SUBCOMMANDS = {
    "check": (data_check, "count photos and boxes, and list every problem and leak"),
    "split": (data_split, "write a copy with a balanced split that has no leaks"),
    "convert": (data_convert, "write a copy in another format, or make boxes from colour masks"),
    "augment": (data_augment, "write a copy with flipped, turned, brightened and noisy training photos added"),
    "fetch": (data_fetch, "build a public dataset from its authors' files"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, dest="subcommand", metavar="SUBCOMMAND")
    for name, (module, summary) in _SUBCOMMANDS.items():
        module.add_arguments(subparsers.add_parser(name, help=summary, description=f"{summary.capitalize()}."))


def run(args: argparse.Namespace) -> int | None:
    return _SUBCOMMANDS[args.subcommand][0].run(args)
