"""Box geometry. A box is ``x1, y1, x2, y2`` in pixels unless its name says otherwise."""

import numpy as np


def box_sizes(xyxy: np.ndarray) -> np.ndarray:
    """Width and height, (..., 2), of boxes (..., 4)."""
    return xyxy[..., 2:] - xyxy[..., :2]


def box_areas(xyxy: np.ndarray) -> np.ndarray:
    return (xyxy[..., 2] - xyxy[..., 0]) * (xyxy[..., 3] - xyxy[..., 1])


def xywh_to_xyxy(xywh: np.ndarray) -> np.ndarray:
    """From COCO's top-left corner, width and height."""
    return np.concatenate([xywh[..., :2], xywh[..., :2] + xywh[..., 2:]], axis=-1)


def xyxy_to_xywh(xyxy: np.ndarray) -> np.ndarray:
    return np.concatenate([xyxy[..., :2], box_sizes(xyxy)], axis=-1)


def pairwise_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The IoU, (N, M), of each of N boxes with each of M. It is 0 where neither box has an area."""
    width = np.minimum(first[:, None, 2], second[:, 2]) - np.maximum(first[:, None, 0], second[:, 0])
    height = np.minimum(first[:, None, 3], second[:, 3]) - np.maximum(first[:, None, 1], second[:, 1])
    overlap = np.maximum(width, 0) * np.maximum(height, 0)
    return overlap / np.maximum(box_areas(first)[:, None] + box_areas(second) - overlap, 1e-12)
