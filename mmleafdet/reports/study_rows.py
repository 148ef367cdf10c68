"""A study's results, gathered into the rows of its table."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import Sample
from mmleafdet.evaluation.uncertainty import Difference, difference
from mmleafdet.recipe.links import value_at

RESULT_VERSION = 1
_SHOWN_PHOTOS = 4


@dataclass(frozen=True)
class Row:
    """One config's runs. ``results`` and ``failures`` are by seed, and a seed in neither has yet to run."""

    name: str
    seeds: list[int] = field(default_factory=list)
    results: dict[int, dict[str, Any]] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)

    def add(self, seed: int, result_file: Path, failure_file: Path) -> None:
        self.seeds.append(seed)
        if result_file.exists():
            self.results[seed] = _read_result(result_file)
        elif failure_file.exists():
            self.failures[seed] = failure_file.read_text(encoding="utf-8")

    def values(self, *keys: str) -> list[Any]:
        """What each finished run has under these keys, where that is defined."""
        found = (value_at(result, list(keys)) for result in self.results.values())
        return [value for value in found if value is not None]

    def against(self, baseline: Row, score: str) -> Difference | None:
        if self is baseline or not (self.values("metrics", score) and baseline.values("metrics", score)):
            return None
        return difference(
            *(np.c_[row.values("metrics", score), row.values("resampled", score)] for row in (self, baseline))
        )


def _read_result(path: Path) -> dict[str, Any]:
    try:
        result = json.loads(path.read_bytes())
        version = result["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: is damaged. Remove it, and the run is tested again.") from error
    if version != RESULT_VERSION:
        raise InputError(
            f"{path}: has format version {version}, and this release reads {RESULT_VERSION}. Upgrade mmleafdet."
        )
    return result


def shown_photos(samples: Sequence[Sample]) -> list[int]:
    """The photos to show every model on, spread evenly over those with boxes. No model's result has a say in it."""
    labelled = [index for index, sample in enumerate(samples) if len(sample.labels)]
    return [
        labelled[place] for place in np.linspace(0, len(labelled) - 1, min(len(labelled), _SHOWN_PHOTOS), dtype=int)
    ]
