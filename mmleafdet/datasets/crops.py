"""Training on windows of the photos, so that small lesions keep their pixels and padding costs nothing."""

from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.structures.bbox import HorizontalBoxes
from mmyolo.registry import TRANSFORMS

from mmleafdet.core.boxes import box_areas
from mmleafdet.core.letterbox import PAD_VALUE

_LEAST_VISIBLE_SHARE = 0.25


@TRANSFORMS.register_module()
class LeafCrops(BaseTransform):
    """The first step of training: a square of ``side`` pixels, filled with zoomed, flipped and turned windows.

    Args:
        epochs: Until this epoch, the square is cut into four windows on four photos. After it, it is one window.
        zoom: The most that a window is enlarged or shrunk by.
        on_lesions: The share of windows that are aimed at a lesion, if their photo has one.
        balance: The share of the other three windows that go to a random class, and so favour the rare ones.
        turns: Whether windows are also flipped vertically and turned by quarters.
    """

    def __init__(
        self,
        side: int,
        epochs: int,
        zoom: float = 1.5,
        on_lesions: float = 0.7,
        balance: float = 0.5,
        turns: bool = True,
    ) -> None:
        self.side, self.epochs, self.zoom = side, epochs, zoom
        self.on_lesions, self.balance, self.turns = on_lesions, balance, turns

    def transform(self, results: dict) -> dict:
        dataset, side = results.pop("dataset"), self.side
        cells = np.array([[0, 0, side, side]])
        if results["epoch"] < self.epochs:
            x, y = np.random.randint(side // 4, 3 * side // 4, size=2)
            cells = np.random.permutation([[0, 0, x, y], [x, 0, side, y], [0, y, x, side], [x, y, side, side]])

        canvas = np.empty((side, side, 3), np.uint8)
        boxes, labels = [], []
        for place, (left, top, right, bottom) in enumerate(cells):
            index, label = self._another_photo(dataset) if place else (results["img_id"], None)
            photo = dataset.photos[index] if place else results["img"]
            own_boxes, own_labels = dataset.fitted_boxes(index), dataset.samples[index].labels
            aims = own_boxes if label is None else own_boxes[own_labels == label]
            size = np.array([right - left, bottom - top])
            matrix, shift = self._window(np.array(photo.shape[1::-1]), aims, size)
            canvas[top:bottom, left:right] = _warp(photo, matrix, shift, size)
            whole = np.sort(own_boxes.reshape(-1, 2, 2) @ matrix.T + shift, axis=1)
            visible = whole.clip(0, size).reshape(-1, 4)
            kept = box_areas(visible) > _LEAST_VISIBLE_SHARE * box_areas(whole.reshape(-1, 4))
            boxes.append(visible[kept] + [left, top, left, top])
            labels.append(own_labels[kept])
        return results | dict(
            img=canvas,
            img_shape=(side, side),
            gt_bboxes=HorizontalBoxes(np.concatenate(boxes, dtype=np.float32)),
            gt_bboxes_labels=np.concatenate(labels),
        )

    def _another_photo(self, dataset: Any) -> tuple[int, int | None]:
        """A photo's index, and the class that it was drawn for."""
        if np.random.rand() >= self.balance:
            return np.random.randint(len(dataset)), None
        label = np.random.choice(list(dataset.photos_by_class))
        return np.random.choice(dataset.photos_by_class[label]), label

    def _window(self, photo_size: np.ndarray, aims: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The map ``matrix @ point + shift`` from the photo to a window of this width and height."""
        matrix = np.diag(np.random.choice([-1, 1], 2) if self.turns else [np.random.choice([-1, 1]), 1])
        matrix = np.random.permutation(matrix) if self.turns else matrix
        matrix = matrix * self.zoom ** np.random.uniform(-1, 1)
        if len(aims) and np.random.rand() < self.on_lesions:
            aim = aims[np.random.randint(len(aims))].reshape(2, 2).mean(0)
        else:
            aim = np.random.rand(2) * photo_size
        shift = np.random.uniform(0.1, 0.9, 2) * size - matrix @ aim
        # The window stays on the photo, or the photo in the window, whichever is the smaller.
        far_corner = matrix @ photo_size
        limits = np.sort([-np.minimum(far_corner, 0), size - np.maximum(far_corner, 0)], axis=0)
        return matrix, shift.clip(*limits)


def _warp(photo: np.ndarray, matrix: np.ndarray, shift: np.ndarray, size: np.ndarray) -> np.ndarray:
    by_centres = np.c_[matrix, shift + (matrix.sum(1) - 1) / 2]  # OpenCV counts from the middle of the first pixel
    return cv2.warpAffine(photo, by_centres, size.tolist(), borderValue=(PAD_VALUE,) * 3)
