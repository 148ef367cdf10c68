"""The one in-memory form that every format is read into."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mmleafdet.core.errors import InputError
from mmleafdet.data.problems import some_of

SPLITS = ("train", "val", "test")
NO_SPLIT = "all"


@dataclass(frozen=True, eq=False)
class Sample:
    """One photo and its boxes.

    Attributes:
        path: The photo's absolute path.
        name: Its path from the dataset's root, with forward slashes. Unique in the dataset.
        size: Width and height of the upright photo.
        xyxy: (N, 4) float64 boxes in pixels of the upright photo, inside its frame. N is 0 for a healthy leaf.
        labels: (N,) int64 indices into the dataset's classes.
        image_id: The photo's id in a COCO file; None in the other formats.
    """

    path: Path
    name: str
    size: tuple[int, int]
    xyxy: np.ndarray
    labels: np.ndarray
    image_id: int | str | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled photos.

    Attributes:
        root: The dataset's folder, absolute.
        classes: The class names.
        splits: Samples in order of name, under ``train``, ``val`` and ``test``, or under ``all`` if there is no split.
            An empty split is left out.
        category_ids: For COCO files, each split's map from category id to class index.
    """

    root: Path
    classes: tuple[str, ...]
    splits: dict[str, list[Sample]]
    category_ids: dict[str, dict[int, int]] | None = None

    def samples(self) -> Iterator[Sample]:
        """Every photo once, even one that two splits list."""
        return iter({sample.name: sample for samples in self.splits.values() for sample in samples}.values())

    def most_boxes(self) -> int:
        """The most boxes in one photo, of any split."""
        return max(len(sample.labels) for samples in self.splits.values() for sample in samples)

    def membership(self) -> dict[str, list[str]]:
        """The names of each split's photos."""
        return {split: [sample.name for sample in samples] for split, samples in self.splits.items()}

    def homes(self) -> dict[str, list[str]]:
        """The splits that hold each name: one, unless the data lists a photo in several."""
        homes: dict[str, list[str]] = {}
        for split, samples in self.splits.items():
            for sample in samples:
                homes.setdefault(sample.name, []).append(split)
        return homes

    def with_membership(self, membership: Mapping[str, Sequence[str]]) -> Dataset:
        """The same photos in the given splits. Photos that are not named are left out."""
        by_name = {sample.name: sample for sample in self.samples()}
        if gone := [name for names in membership.values() for name in names if name not in by_name]:
            raise InputError(
                f"{self.root}: {len(gone)} of the saved split's photos are no longer in the dataset: {some_of(gone)}. "
                "Put them back, or name the dataset as it was."
            )
        splits = {}
        for split, names in membership.items():
            own = {sample.name: sample for sample in self.splits.get(split, ())}  # Two splits may list one photo.
            if names:
                splits[split] = [own.get(name) or by_name[name] for name in sorted(names)]
        if self.category_ids is None:
            return replace(self, splits=splits)
        # Ids hold within one COCO file, so a split that draws on several files has none.
        before = {split: set(names) for split, names in self.membership().items()}
        category_ids = {}
        for split, samples in splits.items():
            home = next((old for old in (split, *before) if before.get(old, set()).issuperset(membership[split])), None)
            if home in self.category_ids:
                category_ids[split] = self.category_ids[home]
            else:
                splits[split] = [replace(sample, image_id=None) for sample in samples]
        return replace(self, splits=splits, category_ids=category_ids or None)

    def with_classes(self, classes: Sequence[str]) -> Dataset:
        """The same boxes, numbered by a config's or a model's class list, which may hold more than the data does."""
        if unknown := [name for name in self.classes if name not in classes]:
            raise InputError(
                f"{self.root}: the data has classes that the model or config lacks: {unknown}.\n"
                f"  data:            {list(self.classes)}\n"
                f"  model or config: {list(classes)}\n"
                "Names must match to the letter. Rename them on one side, or train a model on these classes."
            )
        index = np.array([list(classes).index(name) for name in self.classes], np.int64)
        splits = {
            split: [replace(sample, labels=index[sample.labels]) for sample in samples]
            for split, samples in self.splits.items()
        }
        category_ids = self.category_ids and {
            split: {key: int(index[label]) for key, label in ids.items()} for split, ids in self.category_ids.items()
        }
        return Dataset(self.root, tuple(classes), splits, category_ids)

    def fingerprint(self) -> str:
        """A SHA-256 of the classes, membership, names, sizes and boxes (to 0.01 px), wherever the folder lies."""
        digest = hashlib.sha256(json.dumps(self.classes).encode())
        for split in sorted(self.splits):
            for sample in self.splits[split]:
                boxes = np.rint(sample.xyxy * 100).astype(np.int64).tolist()
                digest.update(json.dumps([split, sample.name, sample.size, boxes, sample.labels.tolist()]).encode())
        return digest.hexdigest()
