"""The one evaluator behind validation, ``test`` and ``score``.

AP follows COCO's rule, with no cap on the detections in a photo. A value that is undefined, because the
split has no box of that class or size, is None and is left out of the means.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mmleafdet.core.boxes import box_areas
from mmleafdet.core.detections import Detections
from mmleafdet.data.dataset import Sample
from mmleafdet.evaluation.matching import IOU_THRESHOLDS, Pairs, match, overlapping_pairs

RECALL_POINTS = np.linspace(0, 1, 101)
SMALL_AREA = 32**2  # COCO's, in pixels of the photo


class Ranked(NamedTuple):
    """Every detection of a split, best first: its photo, its class, and at each IoU threshold whether it is a hit."""

    photos: np.ndarray
    labels: np.ndarray
    hits: np.ndarray


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The scores of one split.

    Attributes:
        metrics: ``precision``, ``recall``, ``f1``, ``score_threshold``, ``map50``, ``map50_95``, ``map_small``,
            and ``per_class`` by name with the same keys.
        pr_curves: For each class that has boxes, the precision at ``RECALL_POINTS`` at IoU 0.5.
        confusion: Counts by true class (rows) and predicted class (columns) at the score threshold. The last row
            holds the false alarms on the background, and the last column the missed boxes.
    """

    metrics: dict[str, Any]
    pr_curves: dict[str, np.ndarray]
    confusion: np.ndarray
    ranked: Ranked


def evaluate(
    samples: Sequence[Sample],
    detections: Sequence[Detections],
    classes: Sequence[str],
    score_threshold: float | None = None,
) -> Evaluation:
    """Score each photo's detections. Without a threshold, P and R are at the one with the best mean F1."""
    detections = [found[np.argsort(-found.scores, kind="stable")] for found in detections]
    scores = np.concatenate([found.scores for found in detections], dtype=np.float64)
    labels = np.concatenate([found.labels for found in detections])
    true_labels = np.concatenate([sample.labels for sample in samples])
    large = box_areas(np.concatenate([found.xyxy for found in detections])) > SMALL_AREA
    true_large = box_areas(np.concatenate([sample.xyxy for sample in samples])) > SMALL_AREA

    pairs = overlapping_pairs(samples, detections)
    same_class = pairs.where(labels[pairs.detection] == true_labels[pairs.box])
    matched = match(same_class, len(scores), np.zeros_like(true_large), IOU_THRESHOLDS)
    matched_small = match(same_class, len(scores), true_large, IOU_THRESHOLDS)
    # Among the small boxes, a detection is set aside if it takes a large box, or takes none and is large itself.
    counted_small = ~np.where(matched_small >= 0, np.append(true_large, False)[matched_small], large[:, None])

    by_score = np.argsort(-scores, kind="stable")
    totals = np.bincount(true_labels, minlength=len(classes))
    small_totals = np.bincount(true_labels[~true_large], minlength=len(classes))
    if score_threshold is None:
        score_threshold = _best_threshold(scores[by_score], labels[by_score], matched[by_score, 0] >= 0, totals)
    confident = scores >= (score_threshold or 0)

    per_class: dict[str, dict[str, float | None]] = {}
    pr_curves = {}
    for label, name in enumerate(classes):
        own = by_score[labels[by_score] == label]
        hits = matched[own] >= 0
        curves = _precision_curves(hits, np.ones_like(hits), totals[label])
        small_curves = _precision_curves(matched_small[own] >= 0, counted_small[own], small_totals[label])
        found, claimed = hits[confident[own], 0].sum(), confident[own].sum()
        values = dict(
            precision=found / max(claimed, 1) if totals[label] else np.nan,
            recall=found / totals[label] if totals[label] else np.nan,
            f1=2 * found / (claimed + totals[label]) if totals[label] else np.nan,
            map50=curves[0].mean(),
            map50_95=curves.mean(),
            map_small=small_curves.mean(),
        )
        per_class[name] = {key: None if np.isnan(value) else float(value) for key, value in values.items()}
        if totals[label]:
            pr_curves[name] = curves[0]

    means = {key: _mean([row[key] for row in per_class.values()]) for key in values}
    threshold = dict(score_threshold=score_threshold)
    metrics = means | threshold | dict(per_class={name: row | threshold for name, row in per_class.items()})
    confusion = _confusion(pairs, matched[:, 0], confident, labels, true_labels, len(classes))
    photos = np.repeat(np.arange(len(samples)), [len(found) for found in detections])
    return Evaluation(metrics, pr_curves, confusion, Ranked(photos[by_score], labels[by_score], matched[by_score] >= 0))


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None


def _precision_curves(hits: np.ndarray, counted: np.ndarray, num_boxes: int) -> np.ndarray:
    """COCO's interpolated precision, (IoU thresholds, recall points), from (detections by score, IoU thresholds)."""
    curves = np.full((hits.shape[1], len(RECALL_POINTS)), np.nan)
    for column in range(hits.shape[1] if num_boxes else 0):
        # Precision peaks at the hits, so they alone shape the curve.
        ranks = np.flatnonzero(hits[counted[:, column], column]) + 1
        found = np.arange(1, len(ranks) + 1)
        envelope = np.maximum.accumulate((found / ranks)[::-1])[::-1]
        curves[column] = np.append(envelope, 0)[np.searchsorted(found / num_boxes, RECALL_POINTS)]
    return curves


def _best_threshold(scores: np.ndarray, labels: np.ndarray, hits: np.ndarray, totals: np.ndarray) -> float | None:
    """The threshold with the highest mean F1, for detections in order of falling score. None if there is no hit."""
    if not hits.any():
        return None
    gains = np.zeros(len(scores))
    for label in np.flatnonzero(totals):
        own = np.flatnonzero(labels == label)
        f1 = 2 * np.cumsum(hits[own]) / (np.arange(1, len(own) + 1) + totals[label])
        gains[own] = np.diff(f1, prepend=0)
    next_scores = np.append(scores[1:], -np.inf)
    best = np.argmax(np.where(scores > next_scores, np.cumsum(gains), -1))  # no threshold parts equal scores
    # Halfway to the next score, so that rounding in another runtime does not tip a detection over it.
    return float(scores[best] if best == len(scores) - 1 else (scores[best] + next_scores[best]) / 2)


def _confusion(
    pairs: Pairs, matched: np.ndarray, confident: np.ndarray, labels: np.ndarray, true_labels: np.ndarray, classes: int
) -> np.ndarray:
    """The hits are those behind P and R. What is left is then matched across classes, so each thing counts once."""
    matched = np.where(confident, matched, -1)
    left = confident[pairs.detection] & (matched[pairs.detection] < 0) & ~np.isin(pairs.box, matched)
    mistaken = match(pairs.where(left), len(labels), np.zeros(len(true_labels), bool), IOU_THRESHOLDS[:1])[:, 0]
    matched = np.maximum(matched, mistaken)[confident]
    confusion = np.zeros((classes + 1, classes + 1), np.int64)
    np.add.at(confusion, (np.append(true_labels, classes)[matched], labels[confident]), 1)
    confusion[:classes, classes] = np.bincount(true_labels, minlength=classes) - confusion[:classes].sum(1)
    return confusion
