"""The keys of a config's ``recipe``, and their checks."""

from collections.abc import Callable, Mapping
from typing import Any

from mmleafdet.core.errors import InputError
from mmleafdet.core.letterbox import check_imgsz

SPLIT_KEYS = ("ratios", "split_seed", "group_by", "keep_leaks")
# These say where and on what a run goes on. They may change when it is resumed.
MACHINE_KEYS = ("data", "amp", "workers", "cache_gb")

Rule = tuple[Callable[[Any], bool], str]


def _whole(least: int, most: float = float("inf")) -> Rule:
    limits = f"from {least} to {most}" if most < float("inf") else f"of at least {least}"
    return lambda value: type(value) is int and least <= value <= most, f"a whole number {limits}"


def _or_none(rule: Rule) -> Rule:
    return lambda value: value is None or rule[0](value), f"{rule[1]}, or None"


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and value >= 0


def _is_rate(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(map(_is_amount, [value.get("sgd"), value.get("adamw"), *value.values()]))
    return _is_amount(value)


def _is_run_of_strides(value: Any) -> bool:
    runs = [[4, 8, 16, 32][start:end] for start in range(4) for end in range(start + 1, 5)]
    return isinstance(value, list | tuple) and list(value) in runs


def _is_names(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(type(x) is str for x in value) and 0 < len(set(value)) == len(value)


_AMOUNT: Rule = (_is_amount, "a number of at least 0")
_TEXT: Rule = (lambda value: isinstance(value, str), "text")
_SWITCH: Rule = (lambda value: isinstance(value, bool), "True or False")

RULES: dict[str, Rule] = {
    "data": _or_none(_TEXT),
    "default_data": _or_none(_TEXT),
    "classes": _or_none((_is_names, "a list of different names")),
    "paper_classes": _whole(1),
    "epochs": _whole(1),
    "imgsz": _or_none(_whole(1)),
    "crop": _or_none(
        (lambda value: _whole(64, 4096)[0](value) and value % 32 == 0, "a multiple of 32 from 64 to 4096")
    ),
    "strides": _or_none((_is_run_of_strides, "a run of 4, 8, 16 and 32, such as [8, 16]")),
    "fixed_imgsz": _or_none(_whole(1)),
    "batch": _whole(1),
    "seed": _whole(0, 2**32 - 1),
    "optimizer": (lambda value: value in ("sgd", "adamw", "muon"), "'sgd', 'adamw' or 'muon'"),
    "lr": (
        _is_rate,
        "a number, or dict(sgd=..., adamw=...)",
    ),
    "momentum": (lambda value: _is_amount(value) and 0 < value < 1, "a number between 0 and 1"),
    "weight_decay": _AMOUNT,
    "nominal_batch": _or_none(_whole(1)),
    "warmup_epochs": _AMOUNT,
    "close_mosaic": _or_none(_whole(0)),
    "pretrained": _or_none(_TEXT),
    "coco_checkpoint": _or_none(_TEXT),
    "coco_pixel_std": _or_none(_AMOUNT),
    "imagenet_backbone": _or_none(_TEXT),
    "amp": _or_none(_SWITCH),
    "workers": _or_none(_whole(0)),
    "cache_gb": _AMOUNT,
}


def check_recipe(recipe: Mapping[str, Any], referenced: set[str]) -> None:
    """Refuse a wrong value, and a key that is neither ours nor ``referenced`` by the config."""
    known = {*RULES, *SPLIT_KEYS, *(referenced & recipe.keys())}
    if unknown := sorted(recipe.keys() - known):
        raise InputError(f"recipe.{unknown[0]} is not a setting of this config. It has: {', '.join(sorted(known))}.")
    for key, (holds, expected) in RULES.items():
        if not holds(recipe.get(key)):
            raise InputError(f"{key} is {recipe.get(key)!r}, but must be {expected}.")
    if recipe["imgsz"] and not recipe["fixed_imgsz"]:
        check_imgsz(recipe["imgsz"])
