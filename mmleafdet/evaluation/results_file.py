"""Detections as a COCO results file: a JSON list of ``image_id``, ``category_id``, ``bbox`` and ``score``.

In place of the ids, an entry may have ``file_name`` and ``category_name``.
"""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from mmleafdet.core.boxes import xywh_to_xyxy, xyxy_to_xywh
from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.files import write_json
from mmleafdet.data.dataset import Dataset, Sample

MAX_FILE_BYTES = 2**30


def write_results(
    path: Path, samples: Sequence[Sample], detections: Sequence[Detections], classes: Sequence[str]
) -> None:
    entries = [
        dict(file_name=sample.name, category_name=classes[label], bbox=bbox, score=score)
        for sample, found in zip(samples, detections, strict=True)
        for bbox, score, label in zip(
            xyxy_to_xywh(found.xyxy).tolist(), found.scores.tolist(), found.labels.tolist(), strict=True
        )
    ]
    write_json(path, entries, indent=None)


def read_results(path: Path, dataset: Dataset, split: str) -> list[Detections]:
    """The detections of each photo of the split, in its order."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_FILE_BYTES // 2**20} MiB. Keep fewer detections a photo.")
    try:
        entries = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not JSON ({error}). Expected a list of COCO results.") from error
    if not isinstance(entries, list):
        raise InputError(f"{path}: holds a {type(entries).__name__}. Expected a list of COCO results.")

    lookup = _Lookup(dataset, split)
    rows: list[list[list[float]]] = [[] for _ in dataset.splits[split]]
    for number, entry in enumerate(entries, 1):
        try:
            rows[lookup.photo(entry)].append([*_box(entry), _score(entry), lookup.label(entry)])
        except KeyError as error:
            raise InputError(f"{path}, entry {number}: has no {error}.") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"{path}, entry {number}: {error}") from error
    tables = (np.array(own).reshape(-1, 6) for own in rows)
    return [Detections(xywh_to_xyxy(table[:, :4]), table[:, 4], table[:, 5].astype(np.int64)) for table in tables]


def _box(entry: dict[str, Any]) -> list[float]:
    box = [float(value) for value in entry["bbox"]]
    if len(box) != 4 or not math.isfinite(sum(box)) or min(box[2:]) < 0:
        raise ValueError(f"bbox is {entry['bbox']}. Expected x, y, width and height in pixels.")
    return box


def _score(entry: dict[str, Any]) -> float:
    if not 0 <= (score := float(entry["score"])) <= 1:
        raise ValueError(f"score is {entry['score']}. Expected a number from 0 to 1.")
    return score


class _Lookup:
    """Finds an entry's photo and class. Data with no COCO ids takes the file's stem and the class's index as ids."""

    def __init__(self, dataset: Dataset, split: str) -> None:
        self.split, self.classes = split, dataset.classes
        self.labels = (dataset.category_ids or {}).get(split, dict(enumerate(range(len(dataset.classes)))))
        self.by_id: dict[str, list[int]] = defaultdict(list)
        self.by_ending: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, sample in enumerate(dataset.splits[split]):
            self.by_id[self._id(sample.path.stem if sample.image_id is None else sample.image_id)].append(index)
            parts = PurePosixPath(sample.name).parts
            for start in range(len(parts)):
                self.by_ending[parts[start:]].append(index)

    @staticmethod
    def _id(value: Any) -> str:
        return str(value).lstrip("0") if str(value).isdigit() else str(value)

    def photo(self, entry: dict[str, Any]) -> int:
        if "file_name" in entry:
            key, parts = "file_name", tuple(str(entry["file_name"]).replace("\\", "/").split("/"))
            endings = (parts[start:] for start in range(len(parts)))
            found = next((self.by_ending[ending] for ending in endings if ending in self.by_ending), [])
        else:
            key, found = "image_id", self.by_id.get(self._id(entry["image_id"]), [])
        if len(found) != 1:
            mend = "Give file_name with its folder." if found else "Check --data and --split."
            raise ValueError(f"{key} {entry[key]!r} fits {len(found)} photos of the {self.split} split. {mend}")
        return found[0]

    def label(self, entry: dict[str, Any]) -> int:
        if "category_name" in entry:
            if entry["category_name"] not in self.classes:
                raise ValueError(f"category_name {entry['category_name']!r} is none of {list(self.classes)}.")
            return self.classes.index(entry["category_name"])
        if (category := int(entry["category_id"])) not in self.labels:
            known = {key: self.classes[label] for key, label in self.labels.items()}
            raise ValueError(f"category_id {category} is none of {known}. Give category_name instead.")
        return self.labels[category]
