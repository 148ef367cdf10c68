"""COCO's greedy matching of detections to boxes, for all photos and IoU thresholds at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mmleafdet.core.boxes import pairwise_iou
from mmleafdet.core.detections import Detections
from mmleafdet.data.dataset import Sample

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)


class Pairs(NamedTuple):
    """Detections and boxes of one photo that overlap by at least IoU 0.5, whatever their classes.

    The indices count through all photos, and within a photo a lower ``detection`` has the higher score.
    """

    photo: np.ndarray
    detection: np.ndarray
    box: np.ndarray
    iou: np.ndarray

    def where(self, index: np.ndarray) -> Pairs:
        return Pairs(*(values[index] for values in self))


def overlapping_pairs(samples: Sequence[Sample], detections: Sequence[Detections]) -> Pairs:
    """Each photo's detections must be in order of falling score."""
    parts, first_detection, first_box = [], 0, 0
    for photo, (sample, found) in enumerate(zip(samples, detections, strict=True)):
        iou = pairwise_iou(found.xyxy.astype(np.float64), sample.xyxy)
        row, column = np.nonzero(iou >= IOU_THRESHOLDS[0])
        parts.append((np.full(len(row), photo), row + first_detection, column + first_box, iou[row, column]))
        first_detection, first_box = first_detection + len(found), first_box + len(sample.xyxy)
    return Pairs(*map(np.concatenate, zip(*parts, strict=True)))


def _run_starts(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(values, prepend=-1))


def match(pairs: Pairs, num_detections: int, last_resort: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The box that each detection takes at each threshold, (detections, thresholds), or -1.

    In order of score, a detection takes the free box that it overlaps most.

    Args:
        last_resort: (boxes,), true for those that are taken only when no other is left.
    """
    # Ties go to the later box, as in pycocotools.
    pairs = pairs.where(np.lexsort((-pairs.box, -pairs.iou, last_resort[pairs.box], pairs.detection)))
    # Photos do not affect each other, so turn n settles the nth overlapping detection of every photo.
    rank = np.cumsum(np.diff(pairs.detection, prepend=-1) != 0)
    turn = rank - rank[np.searchsorted(pairs.photo, pairs.photo)]
    order = np.argsort(turn, kind="stable")

    matched = np.full((num_detections, len(thresholds)), -1, np.int32)
    taken = np.zeros((len(last_resort), len(thresholds)), bool)
    for members in np.split(order, _run_starts(turn[order]))[1:]:
        _, detection, box, iou = pairs.where(members)
        possible = (iou[:, None] >= thresholds) & ~taken[box]
        choices = np.where(possible, np.arange(len(box))[:, None], len(box))
        first = np.minimum.reduceat(choices, _run_starts(detection))
        settled = first < len(box)
        choice, threshold = first[settled], np.nonzero(settled)[1]
        matched[detection[choice], threshold] = box[choice]
        taken[box[choice], threshold] = True
    return matched
