"""Cutting a large photo into overlapping tiles, and joining what was found in them."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from mmleafdet.core.boxes import box_areas, pairwise_iou
from mmleafdet.core.detections import Detections
from mmleafdet.data.split import connect

OVERLAP = 0.2
_EDGE = 0.01  # of a tile's side: a box that comes this near to a seam may go on behind it
_AGREEMENT = 0.5


def plan_tiles(size: tuple[int, int], tile_size: tuple[int, int]) -> np.ndarray:
    """(N, 4) tiles of one size that cover a photo, row by row. Neighbours overlap by at least ``OVERLAP``."""

    def spans(length: int, side: int) -> list[tuple[int, int]]:
        spare = max(0, length - side)
        starts = np.linspace(0, spare, math.ceil(spare / max(1, int(side * (1 - OVERLAP)))) + 1).astype(int)
        return [(start, start + min(side, length)) for start in starts]

    return np.array(
        [(x1, y1, x2, y2) for y1, y2 in spans(size[1], tile_size[1]) for x1, x2 in spans(size[0], tile_size[0])]
    )


def join_tiles(tiles: np.ndarray, parts: Sequence[Detections]) -> Detections:
    """One detection for each lesion, from each tile's detections in pixels of the photo. The best comes first.

    A lesion keeps the best box that shows it whole. One that every tile cuts gets the box around its pieces.
    """
    found, starts = Detections.joined(parts), np.cumsum([0, *map(len, parts)])
    cut = [_is_cut(part.xyxy, tile, tiles[-1, 2:]) for part, tile in zip(parts, tiles, strict=True)]
    links = [[index] for index in range(len(found))]
    for pair in _neighbours(tiles):
        shared = np.concatenate([tiles[pair, :2].max(0), tiles[pair, 2:].min(0)])
        links += (_same_lesions(shared, [parts[i] for i in pair], [cut[i] for i in pair]) + starts[pair]).tolist()

    is_cut, xyxy, kept = np.concatenate(cut), found.xyxy.copy(), []
    for members in connect(links):
        kept.append(best := min(members, key=lambda index: (is_cut[index], -found.scores[index])))
        if is_cut[best]:
            xyxy[best] = [*xyxy[members, :2].min(0), *xyxy[members, 2:].max(0)]
    kept.sort(key=lambda index: -found.scores[index])
    return Detections(xyxy, found.scores, found.labels)[np.array(kept, int)]


def _neighbours(tiles: np.ndarray) -> Iterator[list[int]]:
    """Each pair of tiles that overlap."""
    columns = int((tiles[:, 1] == 0).sum())
    for first, down, right in itertools.product(range(len(tiles)), range(3), range(-2, 3)):
        second = first + down * columns + right
        is_on_grid = first < second < len(tiles) and 0 <= first % columns + right < columns
        if is_on_grid and pairwise_iou(tiles[[first]], tiles[[second]]).any():
            yield [first, second]


def _is_cut(xyxy: np.ndarray, tile: np.ndarray, photo_size: np.ndarray) -> np.ndarray:
    is_seam = tile != [0, 0, *photo_size]
    return ((np.abs(xyxy - tile) <= _EDGE * max(tile[2:] - tile[:2])) & is_seam).any(1)


def _same_lesions(shared: np.ndarray, parts: Sequence[Detections], cut: Sequence[np.ndarray]) -> np.ndarray:
    """(M, 2) pairs of two tiles' detections that agree best with each other in the region that both tiles show."""
    boxes = [part.xyxy.clip(np.tile(shared[:2], 2), np.tile(shared[2:], 2)) for part in parts]
    first, second = (np.flatnonzero(box_areas(each) > 0) for each in boxes)
    if not (len(first) and len(second)):
        return np.zeros((0, 2), int)
    iou = pairwise_iou(boxes[0][first], boxes[1][second])
    area, other_area = box_areas(boxes[0][first])[:, None], box_areas(boxes[1][second])
    over_smaller = iou * (area + other_area) / (1 + iou) / np.minimum(area, other_area)
    same_class = parts[0].labels[first, None] == parts[1].labels[second]
    # A piece of a lesion gets a rough box, and may get the wrong class.
    is_piece = cut[0][first, None] | cut[1][second]
    agreement = np.where(np.where(is_piece, over_smaller, iou * same_class) > _AGREEMENT, iou + same_class, 0)
    partner = agreement.argmax(1)
    mutual = (agreement.argmax(0)[partner] == np.arange(len(first))) & agreement.any(1)
    return np.stack([first[mutual], second[partner[mutual]]], axis=1)
