"""The options that every command which builds a model shares."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from mmleafdet.core.errors import InputError


def add_device_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: the best one)")
    parser.add_argument(
        "--import",
        dest="imports",
        action="append",
        default=[],
        metavar="MODULE",
        help="import a module that registers blocks of your own",
    )


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add_device_arguments(parser)
    parser.add_argument(
        "--cfg-options", nargs="+", action="extend", default=[], metavar="K=V", help="such as recipe.lr=0.02"
    )


def add_launcher_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--launcher", choices=["none", "pytorch", "slurm"], default="none", help="what started several processes"
    )


def add_runtime_arguments(parser: argparse.ArgumentParser, default: str | None) -> None:
    choices = ["auto", "openvino", "onnxruntime", "torch"]
    parser.add_argument("--runtime", choices=choices, default=default, help="auto takes the quickest")
    parser.add_argument("--fp32", action="store_true", help="do not use the processor's half precision")


def register_modules(imports: Sequence[str], config: Path | None = None) -> None:
    """Register our modules and the user's. Theirs may lie in the current folder, or beside the config."""
    sys.path += [str(folder.absolute()) for folder in (Path(), *([config.parent] if config else []))]
    import_module("mmleafdet.register")
    for name in imports:
        try:
            import_module(name)
        except ImportError as error:
            raise InputError(
                f"--import {name}: {error}. Give a name such as my_blocks, for a file in this folder or on PYTHONPATH."
            ) from error


def import_own_modules(imports: Sequence[str]) -> None:
    """``register_modules`` for a command that may do without torch."""
    if imports:
        register_modules(imports)


def parse_cfg_options(pairs: Sequence[str]) -> dict[str, Any]:
    """``K=V`` pairs, read as OpenMMLab's tools read them."""
    options = {}
    for pair in pairs:
        from mmengine.config import DictAction  # it imports torch

        key, equals, value = pair.partition("=")
        if not equals or value.count("[") != value.count("]") or value.count("(") != value.count(")"):
            raise InputError(f"--cfg-options {pair}: expected KEY=VALUE with no spaces, such as recipe.lr=0.02.")
        options[key] = DictAction._parse_iterable(value)
    return options
