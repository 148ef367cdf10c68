"""The one result type."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Detections:
    """What a model found in one photo.

    Attributes:
        xyxy: (N, 4) boxes in pixels of the upright photo.
        scores: (N,) from 0 to 1.
        labels: (N,) indices into the model's class names.
    """

    xyxy: np.ndarray
    scores: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: np.ndarray | slice) -> "Detections":
        return Detections(self.xyxy[index], self.scores[index], self.labels[index])

    def above(self, score_threshold: float) -> "Detections":
        """Those that score at least ``score_threshold``."""
        return self[self.scores >= score_threshold]
