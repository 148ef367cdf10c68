"""From the views of all photos to their families of copies."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from mmleafdet.data.progress import track
from mmleafdet.data.twins.neighbours import Neighbours
from mmleafdet.data.twins.overlay import are_twins
from mmleafdet.data.twins.rings import SIDE, ZOOMS, best_turns, describe, ring_waves

_CANDIDATES = 6
# How well a photo's best, second and third candidate must fit by their rings to be laid over it.
_MIN_FITS = (0.7, 0.9, 0.93)


class Views(NamedTuple):
    """Two grey SIDE x SIDE views of a photo, which are one array if it is square.

    Attributes:
        middle: The largest square at its centre. A rotated copy shows the same there.
        whole: All of it, squeezed. A copy that was resized to another shape shows the same there.
    """

    middle: np.ndarray
    whole: np.ndarray


def side_to_decode(size: tuple[int, int]) -> int:
    """The least longer side from which a photo of this (width, height) gives its views."""
    return SIDE * max(size) // min(size)


def views_of(photo: np.ndarray) -> Views:
    grey = cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY)
    height, width = grey.shape
    whole = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    if height == width:
        return Views(whole, whole)
    middle = cv2.getRectSubPix(grey, (min(height, width),) * 2, ((width - 1) / 2, (height - 1) / 2))
    return Views(cv2.resize(middle, (SIDE, SIDE), interpolation=cv2.INTER_AREA), whole)


def find_twins(photos: Sequence[Views]) -> list[tuple[int, int]]:
    """Pairs of indices that join each family of copies: enough to connect it, and not every pair in it."""
    families = _Families(len(photos))
    first_seen: dict[int, int] = {}
    for index, views in enumerate(photos):  # The same file twice needs no search, and a blank one defeats it.
        other = first_seen.setdefault(hash(views.whole.tobytes()), index)
        if other != index and np.array_equal(views.whole, photos[other].whole):
            families.join(other, index)
    if len(photos) > 1:
        is_square = [views.middle is views.whole for views in photos]
        if not all(is_square):
            _search([views.whole for views in photos], [True] * len(photos), 1, families)
        _search([views.middle for views in photos], is_square, ZOOMS, families)
    return families.links


class _Families:
    """Union-find over the photos."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))
        self.links: list[tuple[int, int]] = []

    def head(self, index: int) -> int:
        while (parent := self._parents[index]) != index:
            self._parents[index] = self._parents[parent]
            index = parent
        return index

    def heads(self) -> np.ndarray:
        return np.array([self.head(index) for index in range(len(self._parents))])

    def join(self, first: int, second: int) -> None:
        self._parents[self.head(second)] = self.head(first)
        self.links.append((first, second))


def _search(views: list[np.ndarray], is_whole: list[bool], zooms: int, families: _Families) -> None:
    """Join the photos whose views are twins.

    A photo's nearest neighbours may all be its closest copies. So a family that has grown asks again, for neighbours
    outside itself, until none grows.
    """
    waves = ring_waves(views)
    descriptions = np.concatenate([describe(waves, zoom) for zoom in range(zooms)])
    neighbours = Neighbours(descriptions)
    asking = np.arange(len(views))
    tried: set[tuple[int, int, int]] = set()
    while len(asking):
        heads, known = families.heads(), len(families.links)
        rows, found = neighbours.search(descriptions[asking], heads[asking], np.tile(heads, zooms), _CANDIDATES).T
        candidates = _promising(waves, asking[rows], found)
        for first, second, zoom, angle, mirrored in track(candidates, "Comparing look-alikes"):
            attempt = min(first, second), max(first, second), zoom
            if families.head(first) != families.head(second) and attempt not in tried:
                tried.add(attempt)
                if are_twins(views[first], views[second], zoom, angle, mirrored, is_whole[first] and is_whole[second]):
                    families.join(first, second)
        heads = families.heads()
        asking = np.flatnonzero(np.isin(heads, [heads[first] for first, _ in families.links[known:]]))


def _promising(waves: np.ndarray, firsts: np.ndarray, found: np.ndarray) -> list[tuple[int, int, int, float, bool]]:
    """The candidates to lay over each other, best first, as (first, second, zoom, angle, mirrored)."""
    zooms, seconds = np.divmod(found, len(waves))
    candidates: list[tuple] = []
    for start in range(0, len(firsts), 4096):
        part = slice(start, start + 4096)
        fits, *turns = best_turns(waves[firsts[part]], waves[seconds[part]], zooms[part])
        columns = (fits, firsts[part], seconds[part], zooms[part], *turns)
        candidates += zip(*(column[fits >= _MIN_FITS[0]].tolist() for column in columns), strict=True)
    partners: dict[int, list[int]] = {}
    chosen = []
    for fit, first, second, zoom, angle, mirrored in sorted(candidates, reverse=True):
        earlier = partners.setdefault(first, [])
        if second not in earlier and len(earlier) < len(_MIN_FITS) and fit >= _MIN_FITS[len(earlier)]:
            earlier.append(second)
            chosen.append((first, second, zoom, angle, mirrored))
    return chosen
