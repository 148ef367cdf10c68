"""Time our evaluator beside MMDetection's CocoMetric, on synthetic boxes: 5,000 photos with 100 detections each.

Each side starts from the detections as a validation loop hands them over, and ends with its scores.
"""

import mmleafdet.register  # noqa: F401  # isort: skip

import contextlib
import io
import time
from pathlib import Path

import numpy as np
import torch
from mmdet.evaluation import CocoMetric
from mmengine.logging import MMLogger

from mmleafdet.data.dataset import Sample
from mmleafdet.engine.metric import to_detections
from mmleafdet.evaluation.evaluator import evaluate

PHOTOS, BOXES, DETECTIONS, CLASSES = 5000, 10, 100, ("a", "b", "c", "d")


def made_up(rng, index):
    corners = rng.uniform(20, 500, (BOXES, 2))
    boxes, labels = np.c_[corners, corners + rng.uniform(30, 100, (BOXES, 2))], rng.integers(len(CLASSES), size=BOXES)
    near = rng.integers(BOXES, size=DETECTIONS)
    found = dict(
        bboxes=boxes[near] + rng.normal(0, 4, (DETECTIONS, 4)), scores=rng.random(DETECTIONS), labels=labels[near]
    )
    result = dict(
        img_id=index,
        ori_shape=(640, 640),
        pred_instances={key: torch.tensor(value) for key, value in found.items()},
        instances=[dict(bbox=box.tolist(), bbox_label=label) for box, label in zip(boxes, labels, strict=True)],
    )
    return Sample(Path(), str(index), (640, 640), boxes, labels), result


def main():
    rng = np.random.default_rng(0)
    samples, results = zip(*(made_up(rng, index) for index in range(PHOTOS)), strict=True)
    MMLogger.get_current_instance().setLevel("ERROR")
    metric = CocoMetric()
    metric.dataset_meta = dict(classes=CLASSES)

    def theirs():
        metric.process({}, results)
        with contextlib.redirect_stdout(io.StringIO()):
            return metric.evaluate(PHOTOS)["coco/bbox_mAP"]

    def ours():
        return evaluate(samples, list(map(to_detections, results)), CLASSES).metrics["map50_95"]

    for name, job in dict(ours=ours, CocoMetric=theirs).items():
        start = time.process_time()
        score = job()
        print(f"{name:12}{time.process_time() - start:6.1f} s of CPU, mAP50:95 {score:.3f}")


if __name__ == "__main__":
    main()
