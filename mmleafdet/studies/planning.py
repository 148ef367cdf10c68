"""A study's runs. Each has a folder named after all that decides its result, so only the same run is ever reused."""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from mmleafdet import __version__
from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.prepare import Prepared, SplitOptions, prepare_for_training
from mmleafdet.data.progress import map_in_threads
from mmleafdet.engine.planning import Plan, plan_run
from mmleafdet.recipe.links import restore_links
from mmleafdet.studies.study import Study

RESULTS, FAILURE = {"test": "result.json", "val": "result_val.json"}, "failure.txt"
# They say where a run goes on, or are named by their content or in the folder's name.
_NOT_DECIDING = {
    "data",
    "workers",
    "keep_workers",
    "pin_memory",
    "cache_gb",
    "precision",
    "ann_file",
    "pretrained",
    "seed",
}


@dataclass(frozen=True, eq=False)
class Run:
    """One config with one seed. ``plan`` is its row's, for any seed and folder. ``split`` is to be scored."""

    plan: Plan
    seed: int
    folder: Path
    options: dict[str, Any]
    split: str

    @property
    def name(self) -> str:
        return self.plan.config_path.stem

    @property
    def result(self) -> Path:
        return self.folder / RESULTS[self.split]

    @property
    def is_finished(self) -> bool:
        return self.result.exists()


def plan_study(
    study: Study, seeds: Sequence[int], options: Mapping[str, Any], out: Path, device: torch.device, split: str = "test"
) -> tuple[list[Run], str]:
    """The runs, seed by seed so that a whole table comes soon, and the fingerprint of their photos and labels."""
    if not all(type(seed) is int and 0 <= seed < 2**32 for seed in seeds) or len(set(seeds)) < len(seeds):
        raise InputError(f"The seeds are {list(seeds)}, but must be different whole numbers from 0.")
    options = {f"recipe.{key}": value for key, value in study.recipe.items()} | {"train_cfg.val_loss": True, **options}
    prepared: dict[str, Prepared] = {}

    def prepare_once(source: str, how: SplitOptions) -> Prepared:
        key = repr((source, how))
        return prepared.get(key) or prepared.setdefault(key, prepare_for_training(source, how))

    plans = [plan_run(path, options, device, out, prepare=prepare_once) for path in study.configs]
    for plan in plans:
        if plan.origin["fingerprint"] != plans[0].origin["fingerprint"]:
            raise InputError(
                f"{plan.config_path}: has other data, classes or splits than {plans[0].config_path}, so they cannot "
                "share a table. Give --data, and take classes and split settings out of the configs."
            )
    fingerprint = _data_digest(plans[0].dataset)
    folders = {plan: out / "runs" / f"{plan.config_path.stem}-{_digest(plan, fingerprint)[:12]}" for plan in plans}
    runs = [
        Run(plan, seed, folder / f"seed_{seed}", options | {"recipe.seed": seed}, split)
        for seed in seeds
        for plan, folder in folders.items()
    ]
    return runs, fingerprint


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _data_digest(dataset: Dataset) -> str:
    photos = map_in_threads(_file_digest, [sample.path for sample in dataset.samples()], "Reading photos")
    return hashlib.sha256("".join([dataset.fingerprint(), *photos]).encode()).hexdigest()


def _digest(plan: Plan, fingerprint: str) -> str:
    template, start = restore_links(plan.config), plan.config["recipe"]["pretrained"]
    values = template.pop("recipe") | plan.config["resolved"]["values"]
    own = [sys.modules[name].__file__ for name in template["custom_imports"]["imports"] if name != "mmleafdet.register"]
    deciding = dict(
        template={key: value for key, value in template.items() if key != "work_dir"},
        values={key: value for key, value in values.items() if key not in _NOT_DECIDING},
        start=_file_digest(Path(start)) if start and Path(start).is_file() else start,
        own_modules=[_file_digest(Path(file)) for file in own if file],
        data=fingerprint,
        version=__version__,
    )
    return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()
