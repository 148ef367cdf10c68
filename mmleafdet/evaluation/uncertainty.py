"""How far a difference in mAP would move with other seeds and other test photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.stats

from mmleafdet.data.dataset import Sample
from mmleafdet.evaluation.evaluator import RECALL_POINTS, Ranked

RESAMPLES = 400
_CELLS_AT_ONCE = 2**23


def resampling_weights(photos: int) -> np.ndarray:
    """(RESAMPLES, photos): how often each photo is drawn. Every run gets the same draws, so that they pair."""
    return np.random.RandomState(0).multinomial(photos, np.full(photos, 1 / photos), RESAMPLES)  # its stream is frozen


def weighted_maps(ranked: Ranked, samples: Sequence[Sample], num_classes: int, weights: np.ndarray) -> np.ndarray:
    """(R, IoU thresholds): the mAP of splits that hold each photo as often as a row of ``weights`` says."""
    totals = weights @ np.array([np.bincount(sample.labels, minlength=num_classes) for sample in samples])
    sums = np.zeros((len(weights), ranked.hits.shape[1]))
    for label in range(num_classes):
        photos, hits = ranked.photos[ranked.labels == label], ranked.hits[ranked.labels == label]
        step = max(1, _CELLS_AT_ONCE // max(1, len(photos)))
        for rows in (slice(start, start + step) for start in range(0, len(weights), step)):
            counts = weights[rows][:, photos]
            claimed = counts.cumsum(1).clip(min=1)
            for column, is_hit in enumerate(hits.T):
                found = counts[:, is_hit].cumsum(1)
                envelope = np.maximum.accumulate((found / claimed[:, is_hit])[:, ::-1], axis=1)[:, ::-1]
                reached = np.searchsorted(RECALL_POINTS, found / totals[rows, label, None].clip(min=1), side="right")
                sums[rows, column] += (envelope * np.diff(reached, axis=1, prepend=0)).sum(1) / len(RECALL_POINTS)
    return sums / (totals > 0).sum(1, keepdims=True).clip(min=1)


def resampled_maps(ranked: Ranked, samples: Sequence[Sample], num_classes: int) -> dict[str, list[float]]:
    """``map50`` and ``map50_95`` on each resample of the photos, as a result keeps them."""
    maps = weighted_maps(ranked, samples, num_classes, resampling_weights(len(samples)))
    return dict(map50=maps[:, 0].round(4).tolist(), map50_95=maps.mean(1).round(4).tolist())


@dataclass(frozen=True)
class Difference:
    """A row's mean score less the baseline's, with a 95% interval, which with one seed each covers the photos alone."""

    value: float
    low: float
    high: float
    covers_seeds: bool

    @property
    def is_real(self) -> bool:
        return self.covers_seeds and (self.low > 0 or self.high < 0)


def difference(row: np.ndarray, baseline: np.ndarray) -> Difference:
    """Each is (seeds, 1 + resamples): a run's score on the split, then on each resample of it.

    The variance is that of the paired resamples plus that of each mean over seeds, with Welch's degrees of freedom.
    A side with one seed is taken to spread as the other does.
    """
    gaps = row.mean(0) - baseline.mean(0)
    spreads = [(side[:, 0].var(ddof=1), len(side)) for side in (row, baseline) if len(side) > 1]
    by_seeds = [(spread * (1 / seeds + (len(spreads) == 1)), seeds - 1) for spread, seeds in spreads]
    variance = gaps[1:].var(ddof=1) + sum(part for part, _ in by_seeds)
    shakiness = sum(part**2 / freedom for part, freedom in by_seeds)
    reach = scipy.stats.t.ppf(0.975, variance**2 / shakiness if shakiness else np.inf) * np.sqrt(variance)
    return Difference(float(gaps[0]), float(gaps[0] - reach), float(gaps[0] + reach), bool(spreads))
