"""The ``mmleafdet`` command: finds the subcommand, and turns bad input into a short message."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from mmleafdet import __version__
from mmleafdet.core.errors import InputError

COMMANDS = {
    "train": "train a model",
    "test": "score a trained model, and measure its cost",
    "info": "parameters, GFLOPs, size and latency of a config or a model",
    "score": "score any tool's predictions with our evaluator",
    "data": "check, split, convert, augment or fetch a dataset",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="mmleafdet", description="Leaf-disease detection.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in argv[:1]:
            command = import_module(f"mmleafdet.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    args = parser.parse_args(argv)
    try:
        return args.run(args) or 0
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
