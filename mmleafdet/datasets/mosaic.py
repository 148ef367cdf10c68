"""Mosaic augmentation (Bochkovskiy et al. 2020, "YOLOv4") from the photo cache."""

import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.structures.bbox import HorizontalBoxes
from mmyolo.registry import TRANSFORMS

from mmleafdet.core.boxes import box_areas
from mmleafdet.core.letterbox import PAD_VALUE

_LEAST_VISIBLE_SHARE = 0.1


@TRANSFORMS.register_module()
class LeafMosaic(BaseTransform):
    """The first step of training: lays the photo and its boxes on a canvas twice as wide and high as the input.

    For the first ``epochs`` epochs the photo meets three random others at a random point. After that it lies
    alone in the middle, so the steps that follow, and the crop back to ``imgsz``, need no switch.
    """

    def __init__(self, imgsz: int, epochs: int) -> None:
        self.imgsz, self.epochs = imgsz, epochs

    def transform(self, results: dict) -> dict:
        dataset, side = results.pop("dataset"), 2 * self.imgsz
        # Each tile is a photo, and the share of its width and height that lies left of and above the meeting point.
        if results["epoch"] < self.epochs:
            meeting = np.random.randint(side // 4, 3 * side // 4, size=2)
            indices = np.random.permutation([results["img_id"], *np.random.randint(len(dataset), size=3)])
            tiles = list(zip(indices, [(1.0, 1.0), (0.0, 1.0), (1.0, 0.0), (0.0, 0.0)], strict=True))
        else:
            meeting, tiles = np.full(2, self.imgsz), [(results["img_id"], (0.5, 0.5))]

        canvas = np.full((side, side, 3), PAD_VALUE, np.uint8)
        boxes, labels = [], []
        for index, share in tiles:
            photo = results["img"] if index == results["img_id"] else dataset.photos[index]
            corner = meeting - np.multiply(share, photo.shape[1::-1]).astype(int)
            _paste(canvas, photo, *corner)
            whole = dataset.fitted_boxes(index) + np.tile(corner, 2)
            visible = whole.clip(0, side)
            kept = box_areas(visible) > _LEAST_VISIBLE_SHARE * box_areas(whole)
            boxes.append(visible[kept])
            labels.append(dataset.samples[index].labels[kept])
        return results | dict(
            img=canvas,
            img_shape=(side, side),
            gt_bboxes=HorizontalBoxes(np.concatenate(boxes, dtype=np.float32)),
            gt_bboxes_labels=np.concatenate(labels),
            gt_ignore_flags=np.zeros(sum(map(len, labels)), bool),
        )


def _paste(canvas: np.ndarray, photo: np.ndarray, left: int, top: int) -> None:
    """Copy the part of the photo that falls on the canvas."""
    part = photo[max(0, -top) : canvas.shape[0] - top, max(0, -left) : canvas.shape[1] - left]
    left, top = max(0, left), max(0, top)
    canvas[top : top + part.shape[0], left : left + part.shape[1]] = part
