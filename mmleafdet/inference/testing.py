"""Scoring a model through the predictor: an export, or a checkpoint in a chosen runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.nms import SCORE_FLOOR, detection_cap
from mmleafdet.core.timing import latency
from mmleafdet.data.dataset import Sample
from mmleafdet.data.progress import track
from mmleafdet.inference.detector import Detector
from mmleafdet.reports.test_results import Request, Trial


def detect_for_scoring(detector: Detector, samples: Sequence[Sample], most_boxes: int) -> list[Detections]:
    """Each photo's detections, under the evaluator's score floor and cap. It leaves the detector set to those."""
    detector.score_threshold, detector.max_detections = SCORE_FLOOR, detection_cap(most_boxes)
    results = list(track(detector.stream([sample.path for sample in samples]), "Detecting", len(samples)))
    if unread := next((found for found in results if found.error), None):
        raise InputError(f"{unread.picture.source}: {unread.error}")
    return [*results]


def measure_cost(detector: Detector) -> dict[str, Any]:
    """What ``info`` gives, for one input of the model's own shape, or else a square one."""
    card, path = detector.card, detector.path
    width, height = card.input_size or (card.imgsz, card.imgsz)
    network = detector.runtime.open(many=False)
    pixels = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)
    files = [path, path.with_suffix(".bin")] if path.suffix == ".xml" else [path]
    return latency(lambda: network.run([pixels], card.selection(1.0, 1))) | dict(
        params=card.params,
        gflops=card.gflops,
        size_mb=sum(file.stat().st_size for file in files) / 2**20,
        imgsz=width if width == height else [height, width],
        runtime=detector.runtime.name,
        device=detector.runtime.device,
    )


def test_detector(request: Request, detector: Detector) -> tuple[dict[str, Any], Path]:
    """The content of ``metrics.json``, and the folder that it is in."""
    trial = Trial(request, detector.card)
    detections = detect_for_scoring(detector, trial.samples, trial.dataset.most_boxes())
    return trial.finish(detections, measure_cost(detector) | dict(tta=False)), trial.folder
