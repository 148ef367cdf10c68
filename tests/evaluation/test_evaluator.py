"""The evaluator, against hand-worked cases and pycocotools."""

import contextlib
import io
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from mmleafdet.core.detections import Detections
from mmleafdet.data.dataset import Sample
from mmleafdet.evaluation.evaluator import evaluate

CLASSES = ("rust", "mildew", "spot")


def squares(*places, side=20):
    return np.array([[50 * place, 0, 50 * place + side, side] for place in places], float).reshape(-1, 4)


def photo(xyxy, labels=0):
    return Sample(Path("a.jpg"), "a.jpg", (10_000, 1000), xyxy, np.broadcast_to(labels, len(xyxy)).astype(np.int64))


def found(xyxy, scores=0.9, labels=0):
    return Detections(xyxy, np.broadcast_to(scores, len(xyxy)), np.broadcast_to(labels, len(xyxy)).astype(np.int64))


def test_150_lesions_in_one_photo_all_count():
    boxes = squares(*range(150))
    metrics = evaluate([photo(boxes)], [found(boxes)], CLASSES).metrics
    assert [metrics[key] for key in ("map50", "map50_95", "map_small", "precision", "recall")] == [1.0] * 5


def test_one_of_two_boxes_follows_cocos_rule():
    assert evaluate([photo(squares(0, 1))], [found(squares(0))], CLASSES).metrics["map50"] == pytest.approx(51 / 101)


def test_precision_and_recall_at_a_threshold():
    detections = found(squares(0, 1, 2, 7, 8, 3), [0.9, 0.8, 0.7, 0.6, 0.5, 0.1])
    metrics = evaluate([photo(squares(0, 1, 2, 3))], [detections], CLASSES, 0.5).metrics
    assert [metrics[key] for key in ("precision", "recall", "f1")] == pytest.approx([0.6, 0.75, 2 / 3])
    assert metrics["score_threshold"] == 0.5


def test_nothing_detected_scores_zero_and_what_is_absent_is_null():
    metrics = evaluate([photo(squares(0, side=40))], [found(squares())], CLASSES).metrics
    assert [metrics[key] for key in ("precision", "recall", "f1", "map50", "map50_95")] == [0.0] * 5
    assert metrics["map_small"] is None
    assert set(metrics["per_class"]["mildew"].values()) == {None}


def test_a_class_with_no_box_is_left_out_of_the_mean():
    metrics = evaluate([photo(squares(0))], [found(squares(0, 5), labels=[0, 1])], CLASSES).metrics
    assert (metrics["map50"], metrics["per_class"]["mildew"]["map50"]) == (1.0, None)


def test_a_wrong_class_is_one_count():
    confusion = evaluate([photo(squares(0))], [found(squares(0), labels=1)], CLASSES, 0.5).confusion
    assert (confusion[0, 1], confusion.sum()) == (1, 1)


def test_a_box_found_twice_is_a_hit_and_a_false_alarm():
    evaluation = evaluate([photo(squares(0))], [found(squares(0, 0))], CLASSES, 0.5)
    assert (evaluation.confusion[0, 0], evaluation.confusion[-1, 0], evaluation.confusion.sum()) == (1, 1, 2)
    assert evaluation.metrics["precision"] == 0.5


def random_split(seed):
    """Crowded boxes of all sizes, with tied scores, wrong classes, and photos with nothing."""
    rng = np.random.default_rng(seed)
    samples, detections = [], []
    for count in [6, *rng.integers(0, 12, 5)]:
        corners = rng.integers(0, 60, (count, 2))
        boxes = np.hstack([corners, corners + rng.integers(12, 60, (count, 2))]).astype(float)
        labels = rng.integers(0, 3, count)
        picks = rng.integers(0, max(count, 1), rng.integers(0, 3 * count + 1))
        guesses = np.vstack([boxes[picks] + rng.integers(-4, 5, (len(picks), 4)), squares(0, 1, side=35)])
        guessed = np.where(rng.random(len(guesses)) < 0.8, [*labels[picks], 0, 1], 2)
        samples.append(photo(boxes, labels))
        detections.append(found(guesses, rng.integers(1, 30, len(guesses)) / 30, guessed))
    return samples, detections


def coco_precision(samples, detections):
    """(IoU thresholds, recall points, classes, sizes), and -1 where undefined."""

    def entries(photos):
        for image, each in enumerate(photos, 1):
            for row, (x1, y1, x2, y2) in enumerate(each.xyxy.tolist()):
                score = dict(score=each.scores[row]) if isinstance(each, Detections) else dict(iscrowd=0)
                box = dict(bbox=[x1, y1, x2 - x1, y2 - y1], area=(x2 - x1) * (y2 - y1))
                yield dict(image_id=image, category_id=int(each.labels[row]), **box, **score)

    truth = COCO()
    truth.dataset = dict(
        info={},
        images=[dict(id=image + 1) for image in range(len(samples))],
        categories=[dict(id=label) for label in range(3)],
        annotations=[dict(entry, id=number) for number, entry in enumerate(entries(samples), 1)],
    )
    with contextlib.redirect_stdout(io.StringIO()):
        truth.createIndex()
        scorer = COCOeval(truth, truth.loadRes(list(entries(detections))), "bbox")
        scorer.evaluate()
        scorer.accumulate()
    return scorer.eval["precision"][..., -1]


@pytest.mark.parametrize("seed", range(30))
def test_it_agrees_with_pycocotools(seed):
    samples, detections = random_split(seed)
    precision = coco_precision(samples, detections)
    metrics = evaluate(samples, detections, CLASSES).metrics
    for key, values in dict(
        map50=precision[:1, ..., 0], map50_95=precision[..., 0], map_small=precision[..., 1]
    ).items():
        by_class = [None if value < 0 else value for value in values.mean((0, 1))]
        assert [metrics["per_class"][name][key] for name in CLASSES] == pytest.approx(by_class)
        assert metrics[key] == (pytest.approx(values[values >= 0].mean()) if (values >= 0).any() else None)


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_has_a_better_f1_than_the_chosen_one(seed):
    samples, detections = random_split(seed)
    chosen = evaluate(samples, detections, CLASSES)
    every_f1 = [evaluate(samples, detections, CLASSES, step / 30).metrics["f1"] for step in range(1, 30)]
    assert chosen.metrics["f1"] == pytest.approx(max(every_f1))
    threshold = chosen.metrics["score_threshold"]
    assert chosen.confusion[:-1].sum() == sum(len(sample.labels) for sample in samples)
    assert chosen.confusion[:, :-1].sum() == sum(len(each.above(threshold)) for each in detections)
