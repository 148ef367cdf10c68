"""A study: the rows of one table, and the recipe that they share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import find_config
from mmleafdet.locations import CONFIG_DIR

_KIND_NAMES = {str: "text", list: "a list that is not empty", dict: "a mapping"}


@dataclass(frozen=True)
class Study:
    """The first config is the baseline. ``recipe`` holds the keys that every row gets."""

    title: str
    configs: list[Path]
    seeds: list[int] = field(default_factory=lambda: [0, 1, 2])
    recipe: dict[str, Any] = field(default_factory=dict)


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONFIG_DIR / "studies").glob("*.yml"))}


def find_study(names: Sequence[str]) -> Study:
    """From a study's name or file, followed by any configs to add to it; or from configs alone."""
    path = shipped_studies().get(names[0], Path(names[0]))
    if path.suffix.lower() in (".yml", ".yaml"):
        study, names = _read(path), names[1:]
    elif "-" in names[0] and not path.suffix:
        raise InputError(f"{names[0]}: no such study. Give a .yml file, or one of: {', '.join(shipped_studies())}.")
    else:
        study = Study("Comparison", [])
    study.configs.extend(map(find_config, names))
    rows = [config.stem for config in study.configs]
    if twice := next((name for name in rows if rows.count(name) > 1), None):
        raise InputError(f"Two rows would be named {twice}. Leave one out, or rename its config.")
    return study


def _read(path: Path) -> Study:
    try:
        given = yaml.safe_load(path.read_bytes())
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: is not YAML. {error}") from error
    content: dict[str, Any] = vars(Study(path.stem, [])) | (given if isinstance(given, dict) else {})
    kinds = dict(title=str, seeds=list, recipe=dict, configs=list)
    if unknown := content.keys() - kinds.keys():
        raise InputError(f"{path}: {unknown.pop()} is not a key of a study. It has: {', '.join(kinds)}.")
    for key, kind in kinds.items():
        if not isinstance(content.get(key), kind) or content[key] == []:
            raise InputError(f"{path}: {key} is {content.get(key)!r}, but must be {_KIND_NAMES[kind]}.")
    for key, value in content["recipe"].items():
        if isinstance(value, str) and re.fullmatch(r"\d+(\.\d*)?[eE][-+]?\d+", value):  # YAML takes 1e-3 for text
            content["recipe"][key] = float(value)
    names = map(str, content["configs"])
    content["configs"] = [find_config(path.parent / name if name.endswith(".py") else name) for name in names]
    return Study(**content)
