"""The synthetic demo set: drawn leaves with small lesions of three classes. No photo in it is real."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mmleafdet.core.photos import write_photo
from mmleafdet.data.dataset import SPLITS, Dataset, Sample
from mmleafdet.data.folders import cache_folder, new_folder
from mmleafdet.data.formats import yolo
from mmleafdet.data.progress import track

CLASSES = ("rust", "leaf_spot", "mildew")
VERSION = 1  # Raise it when the drawing changes, so that cached copies are drawn again.

# Each class's rings from the outside in: (radius as a part of the lesion's, BGR colour).
_RINGS = (
    ((1.0, (40, 185, 240)), (0.72, (20, 120, 235)), (0.3, (15, 75, 185))),
    ((1.0, (30, 45, 80)), (0.7, (20, 25, 45)), (0.28, (95, 115, 140))),
    ((1.0, (205, 220, 210)), (0.7, (238, 240, 238))),
)
_GROUNDS = ((70, 95, 120), (105, 125, 140), (45, 70, 50), (150, 140, 125), (110, 110, 105), (60, 105, 95))
_HEALTHY_EVERY = 10


def demo_folder() -> Path:
    """The demo set in the user's cache, drawn on first use."""
    folder = cache_folder() / f"synthetic-leaves-v{VERSION}"
    if not (folder / "data.yaml").exists():
        try:
            with new_folder(folder) as partial:
                draw_dataset(partial)
        except OSError:
            if not (folder / "data.yaml").exists():  # If it does, another process was quicker.
                raise
    return folder


def draw_dataset(folder: Path, counts: Sequence[int] = (160, 24, 24), size: int = 320, seed: int = 0) -> Path:
    """Write a YOLO dataset, and return its folder.

    Args:
        counts: Photos for train, val and test. A split with 0 is left out.
        size: The photos' width in pixels. They are square or 4:3, and lesions are about 5% to 11% of it.
    """
    folder = Path(folder)
    splits: dict[str, list[Sample]] = {}
    photos = [(part, number) for part, count in enumerate(counts) for number in range(count)]
    for part, number in track(photos, "Drawing synthetic leaves"):
        rng = np.random.default_rng([seed, part, number])
        shape = (size, size * 3 // 4 if number % 3 == 2 else size)
        photo, xyxy, labels = draw_leaf(rng, shape, healthy=number % _HEALTHY_EVERY == _HEALTHY_EVERY - 1)
        name = f"images/{SPLITS[part]}/{SPLITS[part]}_{number:04}.jpg"
        write_photo(folder / name, photo)
        splits.setdefault(SPLITS[part], []).append(Sample(folder / name, name, shape, xyxy, labels))
    yolo.write(Dataset(folder, CLASSES, splits), folder)
    return folder


def draw_leaf(
    rng: np.random.Generator, size: tuple[int, int], healthy: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One picture of (width, height) ``size``, with its boxes (N, 4) and labels (N,)."""
    width, height = size
    photo: np.ndarray = np.empty((height, width, 3), np.uint8)
    photo[:] = np.array(_GROUNDS[rng.integers(len(_GROUNDS))]) + rng.integers(-15, 16, 3)
    for _ in range(rng.integers(3, 7)):  # Foliage behind, out of focus.
        _paint_leaf(photo, rng, rng.uniform(0, size), width * rng.uniform(0.2, 0.4), rng.uniform(0.45, 0.8))
    photo = cv2.GaussianBlur(photo, (0, 0), width / 130)
    blade = _paint_leaf(photo, rng, rng.uniform(0.44, 0.56, 2) * size, width * rng.uniform(0.46, 0.56), 1.0)

    room = cv2.distanceTransform(np.pad(blade[1:-1, 1:-1], 1), cv2.DIST_L2, 3)
    boxes, labels = [], []
    first = int(rng.integers(len(CLASSES)))
    for turn in range(0 if healthy else rng.integers(5, 11)):
        radius = max(2.0, width * rng.uniform(0.026, 0.052))
        if len(free := np.flatnonzero(room > 1.25 * radius)) == 0:
            continue
        y, x = divmod(int(rng.choice(free)), width)
        labels.append((first + turn) % len(CLASSES))
        boxes.append(_paint_lesion(photo, rng, (x, y), radius, labels[-1]))
        cv2.circle(room, (x, y), round(1.25 * radius + 0.06 * width), 0, cv2.FILLED)

    light = 1 + (0.08 * _clouds(rng, size, 4) + 0.04 * _clouds(rng, size, 16) + 0.025 * _clouds(rng, size, 96))
    photo = cv2.convertScaleAbs(photo * (light * np.float32(rng.uniform(0.9, 1.08)))[..., None])
    return photo, np.array(boxes, np.float64).reshape(-1, 4), np.array(labels, np.int64)


def _paint_leaf(
    photo: np.ndarray, rng: np.random.Generator, centre: np.ndarray, half_length: float, brightness: float
) -> np.ndarray:
    """Paint a toothed, veined leaf, and return its blade as an H x W mask."""
    angle, bend, breadth = rng.uniform(0, 2 * np.pi), rng.uniform(-0.14, 0.14), rng.uniform(0.5, 0.66)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])

    def place(along: np.ndarray, across: np.ndarray | float) -> np.ndarray:
        """Pixels for points that run from the base (0) to the tip (1), and from one edge (-1) to the other (1)."""
        half_width = breadth * np.sin(np.pi * along.clip(0, 1) ** 0.8).clip(0) ** 0.85
        points = np.stack([2 * along - 1, across * half_width + bend * np.sin(np.pi * along)], axis=1)
        return np.rint(points @ turn * half_length + centre).astype(np.int32)

    along = np.linspace(0, 1, 121)
    teeth = 1 + rng.uniform(0.01, 0.05) * (np.arange(len(along)) % 5 / 4)
    outline = np.concatenate([place(along, teeth), place(along, -teeth)[::-1]])
    green = np.array([rng.uniform(35, 70), rng.uniform(120, 160), rng.uniform(45, 90)]) * brightness
    vein, thickness = (green * 1.15 + 18 * brightness).tolist(), max(1, round(half_length / 130))
    cv2.fillPoly(photo, [outline + round(half_length / 40)], (green * 0.3).tolist(), cv2.LINE_AA)
    cv2.fillPoly(photo, [outline], green.tolist(), cv2.LINE_AA)
    cv2.fillPoly(photo, [np.concatenate([outline[: len(along)], place(along, 0)[::-1]])], (green * 0.9).tolist())
    reach = np.linspace(0, 0.92, 8)
    starts = np.linspace(0.04, 0.74, rng.integers(6, 10))
    ribs = [
        place(start + rng.uniform(0, 0.03) + 0.2 * reach**1.4, side * reach) for start in starts for side in (-1, 1)
    ]
    cv2.polylines(photo, ribs, False, vein, thickness, cv2.LINE_AA)
    cv2.polylines(photo, [place(np.linspace(-0.12, 0.97, 30), 0)], False, vein, 2 * thickness, cv2.LINE_AA)
    return cv2.fillPoly(np.zeros(photo.shape[:2], np.uint8), [outline], 1)


def _paint_lesion(
    photo: np.ndarray, rng: np.random.Generator, centre: tuple[int, int], radius: float, label: int
) -> list[int]:
    """Paint an uneven, ringed spot, and return its box."""
    angles = np.linspace(0, 2 * np.pi, 28, endpoint=False)
    ripples = [rng.uniform(0, 0.16 / waves) * np.sin(waves * angles + rng.uniform(0, 7)) for waves in (2, 3, 5)]
    wobble = 1 + np.sum(ripples, axis=0)
    edge = np.stack([np.cos(angles), np.sin(angles)], axis=1) * (radius * wobble)[:, None] * rng.uniform(0.88, 1.08, 2)
    tint = rng.uniform(-10, 10, 3)
    for part, colour in _RINGS[label]:
        cv2.fillPoly(photo, [np.rint(edge * part + centre).astype(np.int32)], (colour + tint).tolist(), cv2.LINE_AA)
    x, y, width, height = cv2.boundingRect(np.rint(edge + centre).astype(np.int32))
    return [x, y, x + width, y + height]


def _clouds(rng: np.random.Generator, size: tuple[int, int], cells: int) -> np.ndarray:
    """Smooth noise, H x W, with a spread of about 1."""
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), size, interpolation=cv2.INTER_CUBIC)
