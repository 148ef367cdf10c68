"""The last word on a pair: lay one view on the other, and compare their fine texture.

Outlines alone prove nothing, since leaves of one crop on one backdrop share them. So contrast is evened out first,
and faint veins and grain count as much as edges do. The thresholds lie between what copies and look-alike leaves
score on real coffee and rice photos.
"""

from typing import NamedTuple

import cv2
import numpy as np

from mmleafdet.data.twins.rings import SIDE, ZOOM_STEP

_MIN_CORRELATION = 0.72
_RICH = 0.63  # With this share of the view in agreement, a part may differ: a caption, or a hand that moved.
_BARE = 0.12  # Under this share, a lone spot or edge would fit any other.
_MIN_EDGES = 0.85
_MAX_MISMATCH = 0.3
_MAX_SHIFT_PX, _MAX_STRETCH = 0.6, 0.06

_CENTRE = np.full(2, (SIDE - 1) / 2)
_SQUARE = np.ones((SIDE, SIDE), np.float32)
_EVERYWHERE = _SQUARE.astype(np.uint8)
_RADII = np.hypot(*(np.indices((SIDE, SIDE)) - _CENTRE[0]))
_MARGIN = 12  # The square inside this margin stays in the picture at any angle.


class Agreement(NamedTuple):
    """How two aligned views compare.

    Attributes:
        correlation: Of the texture, from -1 to 1.
        share: The part of the area that has texture on which both agree.
        edges: The plain correlation of the detail, in which strong edges outweigh all else.
        mismatch: The strongest mark that only one has. About 0 for none, and 0.5 for a clear spot.
    """

    correlation: float
    share: float
    edges: float
    mismatch: float


def are_twins(first: np.ndarray, second: np.ndarray, zoom: int, angle: float, mirrored: bool, whole: bool) -> bool:
    """Whether ``second`` shows ``first``, about as ``best_turns`` found. ``whole``: the views leave nothing out."""
    quarters = angle / (np.pi / 2)
    if zoom == 0 and abs(quarters - round(quarters)) < 0.05:
        turned = np.rot90(first[::-1] if mirrored else first, -round(quarters))
        found = compare(turned, second, _SQUARE)
        # Noise drowns the texture of a plain picture. But edges that meet with no aligning are no accident.
        edges_meet = found.edges >= _MIN_EDGES and found.mismatch < _MAX_MISMATCH
        if (edges_meet or _is_match(found, exact=True)) and (whole or found.share >= _BARE):
            return True
    cos, sin = np.cos(angle), np.sin(angle)
    linear = np.array([[cos, -sin], [sin, cos]]) * [1, -1 if mirrored else 1] / ZOOM_STEP**zoom
    if zoom > 1:  # As blurred as its shrunk copy.
        first = cv2.GaussianBlur(first, (0, 0), 0.35 * np.sqrt(ZOOM_STEP ** (2 * zoom) - 1))
    if (warp := _refine(first, second, linear)) is None:
        return False
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    # The fill around a rotated copy starts at the disc's edge, and bleeds further in when the copy is enlarged.
    disc = np.less(_RADII, SIDE / 2 - 2 - 4 * ZOOM_STEP**zoom).astype(np.float32)
    found = compare(first, cv2.warpAffine(second, warp, (SIDE, SIDE), None, flags, cv2.BORDER_REPLICATE), disc)
    if found.correlation < _MIN_CORRELATION or found.share < _BARE:
        return False
    longest, shortest = np.linalg.svd(warp[:, :2], compute_uv=False)
    shift = np.hypot(*(warp[:, :2] @ _CENTRE + warp[:, 2] - _CENTRE))
    return _is_match(found, exact=shift < _MAX_SHIFT_PX and longest < (1 + _MAX_STRETCH) * shortest)


def compare(first: np.ndarray, second: np.ndarray, area: np.ndarray) -> Agreement:
    """Compare two aligned views where ``area`` is 1."""
    ours, theirs = _detail(first), _detail(second)
    our_energy, their_energy = cv2.blur(ours * ours, (5, 5)), cv2.blur(theirs * theirs, (5, 5))
    # The constants, in grey levels squared, keep rounding noise from counting as texture.
    our_texture, their_texture = area * ours / np.sqrt(our_energy + 0.4), area * theirs / np.sqrt(their_energy + 0.4)
    agreed = float(np.vdot(our_texture, their_texture))
    correlation = agreed / float(np.linalg.norm(our_texture) * np.linalg.norm(their_texture) + 1e-6)
    edges = float(np.vdot(area * ours, theirs) / (np.linalg.norm(area * ours) * np.linalg.norm(area * theirs) + 1e-6))
    if correlation < _MIN_CORRELATION and edges < _MIN_EDGES:
        return Agreement(correlation, 0, edges, 1)
    # What is left of the stronger side once the other, at the best local gain, is taken from it.
    shared = np.maximum(cv2.blur(ours * theirs, (5, 5)), 0)
    stronger, weaker = np.maximum(our_energy, their_energy), np.minimum(our_energy, their_energy)
    left = stronger - shared * shared / (weaker + 0.01)
    unexplained = left / (stronger + 9 + 10 * np.median(left[::4, ::4]))  # Noise leaves some everywhere.
    # Brightening wipes out marks near white.
    unclipped = cv2.dilate(np.maximum(first, second), np.ones((3, 3), np.uint8)) < 250
    return Agreement(correlation, agreed / float(area.sum()), edges, float((unexplained * area * unclipped).max()))


def _is_match(found: Agreement, exact: bool) -> bool:
    """A plain picture has little to go by, so it must fit ``exact``ly, with no mark unexplained."""
    is_clean = exact and found.mismatch < _MAX_MISMATCH
    return found.correlation >= _MIN_CORRELATION and (found.share >= _RICH or is_clean)


def _detail(view: np.ndarray) -> np.ndarray:
    grey = view.astype(np.float32)
    return cv2.GaussianBlur(grey, (3, 3), 0.7) - cv2.GaussianBlur(grey, (7, 7), 1.6)


def _refine(first: np.ndarray, second: np.ndarray, linear: np.ndarray) -> np.ndarray | None:
    """The affine map (2, 3) from the first's pixels to the second's, starting from ``linear`` about the centre."""
    ours, theirs = (cv2.GaussianBlur(view.astype(np.float32), (3, 3), 0) for view in (first, second))
    warp: np.ndarray = np.column_stack([linear, _CENTRE - linear @ (_CENTRE - _MARGIN)]).astype(np.float32)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3)
    try:
        inner = ours[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
        _, warp = cv2.findTransformECC(inner, theirs, warp, cv2.MOTION_AFFINE, criteria, _EVERYWHERE, 1)
    except cv2.error:  # Its way to say that the pictures do not converge.
        return None
    return np.column_stack([warp[:, :2], warp[:, 2] - warp[:, :2].sum(axis=1) * _MARGIN])
