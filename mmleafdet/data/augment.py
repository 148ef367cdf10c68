"""Offline augmentation as the papers do it: changed copies of the training photos, saved beside them."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from mmleafdet.core.letterbox import PAD_VALUE
from mmleafdet.core.photos import orient_boxes, orient_photo, read_photo, write_photo
from mmleafdet.data.dataset import Dataset, Sample
from mmleafdet.data.export import PhotoNames, copy_photos, in_order, writable_name
from mmleafdet.data.load import FORMATS
from mmleafdet.data.progress import map_in_threads

# A change takes a photo, its boxes (N, 4) and a source of chance, and returns the new photo and the same N boxes.
Changed = tuple[np.ndarray, np.ndarray]
Change = Callable[[np.ndarray, np.ndarray, np.random.Generator], Changed]


def rotate(photo: np.ndarray, xyxy: np.ndarray, degrees: float) -> Changed:
    """Rotate anticlockwise, on a canvas that holds all of the photo. A box becomes the box around its corners."""
    height, width = photo.shape[:2]
    linear = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    size = np.ceil((np.abs(linear) @ (width, height)).round(6))
    shift = (size - linear @ (width, height)) / 2
    # Boxes count from a pixel's corner, and OpenCV from its centre.
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    rotated = cv2.warpAffine(photo, matrix, size.astype(int).tolist(), borderValue=(PAD_VALUE,) * 3)
    corners = xyxy[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) @ linear.T + shift
    return rotated, np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1).clip(0, np.tile(size, 2))


def _oriented(*orientations: int) -> Change:
    def change(photo: np.ndarray, xyxy: np.ndarray, rng: np.random.Generator) -> Changed:
        orientation = int(rng.choice(orientations))
        return orient_photo(photo, orientation), orient_boxes(xyxy, (photo.shape[1], photo.shape[0]), orientation)

    return change


def _rotate_a_little(photo: np.ndarray, xyxy: np.ndarray, rng: np.random.Generator) -> Changed:
    return rotate(photo, xyxy, rng.choice((-1, 1)) * rng.uniform(5, 15))


def _change_brightness(photo: np.ndarray, xyxy: np.ndarray, rng: np.random.Generator) -> Changed:
    return cv2.convertScaleAbs(photo, alpha=1 + rng.choice((-1, 1)) * rng.uniform(0.15, 0.35)), xyxy


def _add_noise(photo: np.ndarray, xyxy: np.ndarray, rng: np.random.Generator) -> Changed:
    noise = rng.standard_normal(photo.shape, np.float32)
    noise *= rng.uniform(5, 15)
    return cv2.add(photo, noise, dtype=cv2.CV_8U), xyxy


CHANGES: dict[str, Change] = {
    "hflip": _oriented(2),
    "vflip": _oriented(4),
    "turn": _oriented(3, 6, 8),
    "rotate": _rotate_a_little,
    "brightness": _change_brightness,
    "noise": _add_noise,
}


def export_augmented(dataset: Dataset, folder: Path, label_format: str, changes: Sequence[str], seed: int) -> Dataset:
    """Write the dataset into ``folder``, with one more copy of each training photo for each of ``changes``."""
    names = PhotoNames(label_format)
    copied = copy_photos(dataset, folder, names)

    def claim(sample: Sample, change: str) -> str:
        path = PurePosixPath(writable_name(sample.name))
        return names.claim(str(path.with_stem(f"{path.stem}_{change}")), "train")

    def make_copies(job: tuple[Sample, list[str]]) -> list[Sample]:
        sample, new_names = job
        photo, copies = read_photo(sample.path), []
        rng = np.random.default_rng([seed, zlib.crc32(ascii(sample.name).encode())])
        for change, name in zip(changes, new_names, strict=True):
            changed, xyxy = CHANGES[change](photo, sample.xyxy, rng)
            write_photo(folder / name, changed)
            copies.append(Sample(folder / name, name, (changed.shape[1], changed.shape[0]), xyxy, sample.labels))
        return copies

    jobs = [(sample, [claim(sample, change) for change in changes]) for sample in dataset.splits["train"]]
    made = [copy for copies in map_in_threads(make_copies, jobs, "Augmenting") for copy in copies]
    augmented = replace(copied, splits={**copied.splits, "train": in_order([*copied.splits["train"], *made])})
    FORMATS[label_format].write(augmented, folder)
    return augmented
