"""The ``mmleafdet`` command: finds the subcommand, and turns bad input into a short message."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from mmleafdet import __version__
from mmleafdet.core.errors import InputError
from mmleafdet.core.secrets import without_secrets

COMMANDS = {
    "train": "train a model",
    "test": "score a trained model, and measure its cost",
    "predict": "find lesions in photos and videos, and write a survey",
    "export": "export a model to ONNX or OpenVINO",
    "compare": "train several models over several seeds, and write their tables and figures",
    "cam": "heat maps of what one or more models look at",
    "info": "parameters, GFLOPs, size and latency of a config or a model",
    "score": "score any tool's predictions with our evaluator",
    "data": "check, split, convert, augment or fetch a dataset",
}
_RUNTIMES = ("onnxruntime", "openvino")  # a light install has one of them
# MMEngine requires the OpenCV build with windows, and the two builds share their files.
_HEADLESS = "pip install --force-reinstall --no-deps opencv-python-headless"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # names may hold letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    argv = sys.argv[1:] if argv is None else argv
    try:
        args = _parse(argv)
        return args.run(args) or 0
    except (InputError, OSError) as error:
        print(without_secrets(f"error: {_cause(error)}", argv), file=sys.stderr)
    except ModuleNotFoundError as error:
        mend = f"Run: pip install {error.name}" if error.name in _RUNTIMES else "A light install only predicts."
        print(f"error: this needs {error.name}, which is not installed. {mend}", file=sys.stderr)
    except ImportError as error:
        if error.name != "cv2" or ".so" not in str(error):
            raise
        print(f"error: OpenCV needs display libraries ({error}). On a server, run:\n  {_HEADLESS}", file=sys.stderr)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 1


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:  # a copy has two files
        return f"{' to '.join(map(str, filter(None, [error.filename, error.filename2])))}: {error.strerror}."
    return str(error)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            super().error(without_secrets(message, argv))

    parser = Parser(prog="mmleafdet", description="Leaf-disease detection.")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in argv[:1]:
            command = import_module(f"mmleafdet.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    return parser.parse_args(argv)
