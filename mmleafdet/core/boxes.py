"""Box geometry. A box is ``x1, y1, x2, y2`` in pixels unless its name says otherwise."""

import numpy as np

_STRIPS_AT_ONCE = 128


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


def union_area(xyxy: np.ndarray) -> float:
    """The area that lies in at least one of the boxes, (N, 4)."""
    xyxy = xyxy[np.argsort(xyxy[:, 1])].astype(np.float64)
    edges, area = np.unique(xyxy[:, ::2]), 0.0
    # Between two neighbouring vertical edges, the boxes are intervals along y. A few strips at a time bound the memory.
    for start in range(0, len(edges) - 1, _STRIPS_AT_ONCE):
        near = edges[start : start + _STRIPS_AT_ONCE + 1]
        x1, y1, x2, y2 = xyxy[(xyxy[:, 0] < near[-1]) & (xyxy[:, 2] > near[0])].T
        ends = np.where((x1 <= near[:-1, None]) & (x2 >= near[1:, None]), y2, -np.inf)
        reached = np.maximum.accumulate(np.pad(ends, ((0, 0), (1, 0)), constant_values=-np.inf), axis=1)[:, :-1]
        area += (ends - np.maximum(y1, reached)).clip(min=0).sum(1) @ np.diff(near)
    return float(area)
