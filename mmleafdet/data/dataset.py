"""The one in-memory form that every format is read into."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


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
