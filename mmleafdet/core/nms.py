"""From a score for every box and class to detections, by the rule that validation follows."""

from dataclasses import dataclass

import cv2
import numpy as np

from mmleafdet.core.boxes import xyxy_to_xywh
from mmleafdet.core.detections import Detections

SCORE_FLOOR = 0.001
CANDIDATES_PER_DETECTION = 10


def detection_cap(most_boxes: int) -> int:
    """The most detections to score in a photo, for data with up to ``most_boxes`` in one."""
    return max(300, 2 * most_boxes)


@dataclass(frozen=True)
class Selection:
    """Keeps what scores at least ``score_threshold``, and overlaps no better box of its class by over ``nms_iou``."""

    score_threshold: float
    nms_iou: float
    max_detections: int

    def __call__(self, xyxy: np.ndarray, scores: np.ndarray) -> Detections:
        """From (N, 4) boxes and their (N, classes) scores. The best detection comes first."""
        rows, labels = np.nonzero(scores >= self.score_threshold)
        candidates = Detections(xyxy[rows], scores[rows, labels], labels)
        best = np.argsort(-candidates.scores, kind="stable")[: CANDIDATES_PER_DETECTION * self.max_detections]
        return suppress(candidates[best], self.nms_iou)[: self.max_detections]


def suppress(found: Detections, nms_iou: float) -> Detections:
    """Non-maximum suppression within each class. The best detection comes first."""
    kept = [np.zeros(0, int)]
    # OpenCV's batched form tells classes apart by an offset, which boxes that reach past the origin defeat.
    for label in np.unique(found.labels):
        own = np.flatnonzero(found.labels == label)
        xywh = xyxy_to_xywh(found.xyxy[own].astype(np.float64))
        kept.append(own[np.array(cv2.dnn.NMSBoxes(xywh, found.scores[own], 0, nms_iou), np.int64)])  # type: ignore[arg-type]
    found = found[np.concatenate(kept)]
    return found[np.argsort(-found.scores, kind="stable")]
