"""Photos and videos with their detections drawn on."""

import os
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import read_photo, write_photo
from mmleafdet.data.dataset import Sample
from mmleafdet.data.export import UniqueStems, writable_name
from mmleafdet.data.progress import map_in_threads
from mmleafdet.reports.drawing import draw_boxes


def annotate(photo: np.ndarray, found: Detections, classes: Sequence[str]) -> np.ndarray:
    return draw_boxes(photo, found.xyxy, found.labels, classes, found.scores)


def write_annotated(
    folder: Path, samples: Sequence[Sample], detections: Sequence[Detections], classes: Sequence[str]
) -> None:
    """Each photo keeps its name, and those of its folders that it does not share with all the others."""
    shared, stems = os.path.commonpath([sample.path.parent for sample in samples]), UniqueStems()
    names = [stems.claim(writable_name(sample.path.relative_to(shared).as_posix())) for sample in samples]

    def write(index: int) -> None:
        write_photo(folder / names[index], annotate(read_photo(samples[index].path), detections[index], classes))

    list(map_in_threads(write, range(len(samples)), "Drawing"))


class VideoFile:
    """An MPEG-4 file that is written frame by frame."""

    def __init__(self, path: Path, fps: float, size: tuple[int, int]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self._size = path, size
        self._writer = cv2.VideoWriter(os.fsencode(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, size)  # type: ignore[call-overload]
        if not self._writer.isOpened():
            raise InputError(f"{path}: cannot be written. Choose another --out, or pass --no-images.")

    def add(self, frame: np.ndarray) -> None:
        self._writer.write(frame if frame.shape[1::-1] == self._size else cv2.resize(frame, self._size))

    def close(self) -> None:
        self._writer.release()
