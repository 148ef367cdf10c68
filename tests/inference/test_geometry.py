"""Suppression, box cover and tiles, against independent answers."""

import numpy as np
import pytest
import torch
import torchvision

from mmleafdet.core.boxes import box_sizes, union_area
from mmleafdet.core.detections import Detections
from mmleafdet.core.nms import Selection
from mmleafdet.inference.tiles import join_tiles, plan_tiles


def random_boxes(rng, count, low=0, high=200, largest=60):
    corners = rng.integers(low, high, (count, 2))
    return np.concatenate([corners, corners + rng.integers(1, largest, (count, 2))], 1).astype(np.float32)


@pytest.mark.parametrize("seed", range(10))
def test_selection_equals_torchvisions(seed):
    rng = np.random.default_rng(seed)
    boxes, scores = random_boxes(rng, 300, -40, 60), rng.random((300, 3), np.float32)
    found = Selection(0.3, 0.4501, 1000)(boxes, scores)
    for label in range(3):
        own = scores[:, label] >= 0.3
        kept = torchvision.ops.nms(torch.tensor(boxes[own]), torch.tensor(scores[own, label]), 0.4501).numpy()
        np.testing.assert_array_equal(found.xyxy[found.labels == label], boxes[own][kept])
    assert (np.diff(found.scores) <= 0).all()


@pytest.mark.parametrize("count", [0, 1, 2, 20, 400])
def test_union_area_equals_the_painted_pixels(count):
    boxes, canvas = random_boxes(np.random.default_rng(count), count, high=500), np.zeros((600, 600), bool)
    for x1, y1, x2, y2 in boxes.astype(int):
        canvas[y1:y2, x1:x2] = True
    assert union_area(boxes) == canvas.sum()


@pytest.mark.parametrize("size", [(50, 50), (100, 100), (101, 30), (181, 999), (1000, 333)])
def test_tiles_cover_the_photo_and_overlap(size):
    tiles, canvas = plan_tiles(size, (100, 100)), np.zeros(size[::-1], bool)
    for x1, y1, x2, y2 in tiles:
        canvas[y1:y2, x1:x2] = True
    assert canvas.all()
    assert tuple(tiles[:, 2:].max(0)) == size
    assert (box_sizes(tiles) == np.minimum(size, 100)).all()
    assert all((np.diff(np.unique(tiles[:, axis])) <= 80).all() for axis in (0, 1))


def seen_in_tiles(tiles, boxes, labels):
    """What a faultless model reports: the part of each lesion that each tile shows."""
    parts = [boxes.clip(np.tile(tile[:2], 2), np.tile(tile[2:], 2)).astype(np.float32) for tile in tiles]
    return [Detections(part, np.full(len(part), 0.9), labels)[(box_sizes(part) > 0).all(1)] for part in parts]


@pytest.mark.parametrize("seed", range(20))
def test_each_lesion_counts_once_with_its_whole_box(seed):
    rng = np.random.default_rng(seed)
    cells = np.array([(x, y, x, y) for x in range(0, 650, 130) for y in range(0, 520, 130)])
    boxes = cells + random_boxes(rng, len(cells), high=10, largest=120)  # up to larger than a tile
    labels, tiles = rng.integers(3, size=len(boxes)), plan_tiles((650, 520), tuple(rng.integers(90, 300, 2)))
    found = join_tiles(tiles, seen_in_tiles(tiles, boxes, labels))
    assert sorted(zip(found.xyxy.tolist(), found.labels, strict=True)) == sorted(
        zip(boxes.tolist(), labels, strict=True)
    )


def test_overlapping_lesions_on_a_seam_stay_two():
    boxes, tiles = np.array([[82, 10, 94, 22], [84, 10, 96, 22]]), plan_tiles((180, 100), (100, 100))
    assert len(join_tiles(tiles, seen_in_tiles(tiles, boxes, np.zeros(2, int)))) == 2


def test_a_piece_in_the_wrong_class_joins_its_lesion():
    tiles = plan_tiles((180, 100), (100, 100))
    piece = Detections(np.array([[96.0, 12, 100, 20]]), np.array([0.9]), np.array([1]))
    whole = Detections(np.array([[95.0, 10, 115, 30]]), np.array([0.6]), np.array([0]))
    found = join_tiles(tiles, [piece, whole])
    assert (found.xyxy.tolist(), found.labels.tolist()) == ([[95, 10, 115, 30]], [0])
