"""The one result type."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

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

    def __getitem__(self, index: np.ndarray | slice) -> Self:
        return replace(self, xyxy=self.xyxy[index], scores=self.scores[index], labels=self.labels[index])

    def above(self, score_threshold: float) -> Self:
        """Those that score at least ``score_threshold``."""
        return self[self.scores >= score_threshold]

    def within(self, size: tuple[int, int]) -> Self:
        """Clipped to a photo of this (width, height), less those that lie outside it."""
        xyxy = self.xyxy.clip(0, np.tile(size, 2)).astype(self.xyxy.dtype)
        return replace(self, xyxy=xyxy)[(xyxy[:, 2] > xyxy[:, 0]) & (xyxy[:, 3] > xyxy[:, 1])]

    def as_tensors(self) -> dict[str, Any]:
        """Under MMDetection's names. This imports torch."""
        import torch

        boxes, scores, labels = map(torch.tensor, (self.xyxy, self.scores, self.labels))
        return dict(bboxes=boxes.float(), scores=scores, labels=labels)

    @staticmethod
    def joined(parts: Sequence[Detections]) -> Detections:
        return Detections(
            *(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Detections))
        )
