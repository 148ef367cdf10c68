"""Counts and box sizes, for the check's table, JSON and page alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mmleafdet.core.boxes import box_areas
from mmleafdet.data.dataset import Dataset, Sample

# The lower ends of the size bins, in pixels of the model's input. COCO calls under 32 small, and from 96 large.
SIZE_EDGES = (0, 4, 8, 16, 32, 64, 96, 192)
SIZE_NAMES = (*(f"{low}-{high}" for low, high in pairwise(SIZE_EDGES)), f"{SIZE_EDGES[-1]}+")


@dataclass(frozen=True)
class SplitCounts:
    """A split's photos, its boxes, its photos with no box, and its boxes by class name."""

    images: int
    boxes: int
    negatives: int
    per_class: dict[str, int]


@dataclass(frozen=True)
class BoxSizes:
    """Box sizes, as the square root of the area, once each photo's longer side is scaled to ``imgsz``."""

    imgsz: int
    median_px: float | None
    small_share: float | None
    bins: dict[str, int]


def count_splits(dataset: Dataset) -> dict[str, SplitCounts]:
    def count(samples: Sequence[Sample]) -> SplitCounts:
        labels = np.concatenate([sample.labels for sample in samples])
        per_class = dict(
            zip(dataset.classes, np.bincount(labels, minlength=len(dataset.classes)).tolist(), strict=True)
        )
        return SplitCounts(len(samples), len(labels), sum(not len(sample.labels) for sample in samples), per_class)

    return {split: count(samples) for split, samples in dataset.splits.items()}


def measure_boxes(dataset: Dataset, imgsz: int) -> BoxSizes:
    scaled = [sample.xyxy * (imgsz / max(sample.size)) for sample in dataset.samples()]
    sides = np.sqrt(box_areas(np.concatenate([np.zeros((0, 4)), *scaled])))
    bins = dict(zip(SIZE_NAMES, np.histogram(sides, (*SIZE_EDGES, np.inf))[0].tolist(), strict=True))
    if not len(sides):
        return BoxSizes(imgsz, None, None, bins)
    return BoxSizes(imgsz, round(float(np.median(sides)), 1), round(float(np.mean(sides < 32)), 4), bins)
