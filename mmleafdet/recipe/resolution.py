"""The input size and the levels that suit a dataset's boxes."""

import numpy as np

from mmleafdet.core.letterbox import STRIDE

_SMALL_BOX_PX = 11  # about one and a half cells of stride 8
_LEAST_IMGSZ, _MOST_IMGSZ = 320, 1280


def _small_and_large(sizes: np.ndarray) -> tuple[float, float]:
    """The side that a quarter of the (N, 2) boxes are under, and the longer side that one in twenty is over."""
    return float(np.quantile(np.sqrt(sizes.prod(1)), 0.25)), float(np.quantile(sizes.max(1), 0.95))


def fitting_imgsz(box_shares: np.ndarray, photo_side: float, crop: int) -> int:
    """Enough pixels for the small boxes, unless the photos lack them or the large boxes would outgrow a crop."""
    small, large = _small_and_large(box_shares)
    wanted = np.clip(min(_SMALL_BOX_PX / small, crop / large, photo_side), _LEAST_IMGSZ, _MOST_IMGSZ)
    return int(np.ceil(wanted / STRIDE)) * STRIDE


def fitting_strides(sizes: np.ndarray) -> list[int]:
    """For boxes in input pixels: 8 and 16, with 4 if the small ones are under a cell, and 32 if the large need it."""
    small, large = _small_and_large(sizes)
    return [4] * (small < 8) + [8, 16] + [32] * (large > 128)
