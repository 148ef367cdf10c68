"""Resampled scores against the evaluator, and the interval's coverage on simulated studies."""

from pathlib import Path

import numpy as np
import pytest

from mmleafdet.core.detections import Detections
from mmleafdet.data.dataset import Sample
from mmleafdet.evaluation.evaluator import Ranked, evaluate
from mmleafdet.evaluation.uncertainty import difference, resampling_weights, weighted_maps


def photo_with(labels):
    corners = 100.0 * np.arange(len(labels))[:, None] + [0, 0, 40, 40]
    return Sample(Path("photo.jpg"), "photo.jpg", (9999, 9999), corners, labels)


@pytest.mark.parametrize("seed", range(5))
def test_weights_score_as_repeated_photos_do(seed):
    rng = np.random.default_rng(seed)
    samples = [photo_with(rng.integers(3, size=rng.integers(4))) for _ in range(8)]
    detections = []
    for sample in samples:
        boxes = np.tile(sample.xyxy, (3, 1)) + rng.normal(0, 4, (3 * len(sample.labels), 4))
        detections.append(Detections(boxes, rng.random(len(boxes)), np.tile(sample.labels, 3)))
    weights = resampling_weights(8)[:6]
    found = weighted_maps(evaluate(samples, detections, "abc").ranked, samples, 3, weights)
    for counts, maps in zip(weights, found, strict=True):
        drawn = np.repeat(np.arange(8), counts)
        expected = evaluate([samples[i] for i in drawn], [detections[i] for i in drawn], "abc").metrics
        assert (maps[0], maps.mean()) == pytest.approx((expected["map50"], expected["map50_95"]))


def simulated_scores(rng, photos, skills, seed_spread, seeds, weights):
    """For each model, (seeds, rows of weights) AP50. Photos differ in how hard they are, and for which model."""
    samples = [photo_with(np.zeros(count, int)) for count in rng.integers(1, 8, photos)]
    owner, hardness = np.repeat(np.arange(photos), [len(each.labels) for each in samples]), rng.normal(0, 0.7, photos)
    owners, is_hit = np.tile(owner, 2), np.arange(2 * len(owner)) < len(owner)
    tables = []
    for skill in skills:
        lesions, table = skill - (hardness + rng.normal(0, 0.5, photos))[owner], []
        for _ in range(seeds):
            scores = rng.normal(0, 0.5, len(owners)) + np.append(lesions + rng.normal(0, seed_spread), 0 * lesions)
            order = np.argsort(-scores)
            table.append(
                weighted_maps(Ranked(owners[order], 0 * order, is_hit[order, None]), samples, 1, weights)[:, 0]
            )
        tables.append(np.array(table))
    return tables


@pytest.mark.parametrize(("seed_spread", "baseline_seeds", "row_seeds"), [(0.02, 3, 3), (0.4, 3, 3), (0.4, 3, 1)])
def test_the_interval_covers_the_true_difference(seed_spread, baseline_seeds, row_seeds):
    rng, skills, trials = np.random.default_rng(0), (0.9, 0.6), 200
    population = simulated_scores(rng, 2000, skills, seed_spread, 400, np.ones((1, 2000), int))
    truth = population[0].mean() - population[1].mean()
    weights, covered, by_photos_alone = np.r_[np.ones((1, 40), int), resampling_weights(40)[:60]], 0, 0
    for _ in range(trials):
        row, baseline = simulated_scores(rng, 40, skills, seed_spread, 3, weights)
        gap, naive = difference(row[:row_seeds], baseline[:baseline_seeds]), difference(row[:1], baseline[:1])
        covered += gap.low <= truth <= gap.high
        by_photos_alone += naive.low <= truth <= naive.high
    print(covered / trials, by_photos_alone / trials)
    assert 0.9 <= covered / trials <= 0.995
    assert not naive.is_real
    assert seed_spread < 0.1 or by_photos_alone / trials < 0.8
