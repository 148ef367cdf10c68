"""Anchors that fit the training boxes. COCO's are far too large for lesions.

``sizes`` is always (N, 2): each box's width and height in pixels of the model's input.
"""

import numpy as np

_LEAST_SIDE = 4.0


def _sides(sizes: np.ndarray) -> np.ndarray:
    return np.sqrt(sizes.prod(1)).clip(min=_LEAST_SIDE)


def fit_anchors(sizes: np.ndarray) -> list[list[list[float]]]:
    """Three anchors of width and height for each of a YOLO's three levels, smallest first.

    They are evenly spaced in log size over the boxes' range, widened for the augmentation's zoom. Unlike
    k-means, that gives nine different anchors for any number of boxes, and keeps the rare large ones covered.
    """
    small, large = np.quantile(_sides(sizes), [0.1, 0.98])
    sides = np.geomspace(small, max(1.25 * large, 4 * small), 9)
    # The anchors of a level are as tall, as typical and as wide as the boxes are.
    aspects = np.sqrt(np.tile(np.quantile(sizes[:, 0] / sizes[:, 1], [0.5, 0.15, 0.85]), 3))
    return np.stack([sides * aspects, sides / aspects], axis=1).round(1).reshape(3, 3, 2).tolist()


def smallest_anchor(sizes: np.ndarray) -> float:
    """The side of the smallest anchor of a feature pyramid, from 10 px (below that a stride of 8 leaves gaps) to 32."""
    return round(float(np.clip(np.quantile(_sides(sizes), 0.2), 10, 32)), 1)


def ssd_sizes(sizes: np.ndarray, imgsz: int) -> tuple[list[float], list[float]]:
    """The lower and upper anchor side of each of SSD's six levels, from the small boxes up to the whole input."""
    edges = np.geomspace(smallest_anchor(sizes), imgsz, 7).round(1).tolist()
    return edges[:-1], edges[1:]
