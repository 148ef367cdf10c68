"""A picture to look at, and the detections in it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mmleafdet.core.detections import Detections
from mmleafdet.core.photos import read_photo


@dataclass(frozen=True, eq=False)
class Picture:
    """A photo on disk, an array, or a video's frame.

    Attributes:
        source: Its path, or its stream's URL without the password.
        name: Its path from the folder that was named, for the files that are made of it.
        frame: Its number in the video, from 0. None for a photo.
        fps: Its video's rate.
        error: Why it cannot be read.
    """

    source: str
    name: str
    path: Path | None = None
    pixels: np.ndarray | None = field(default=None, repr=False)
    frame: int | None = None
    fps: float | None = None
    error: str | None = None

    def read(self, longest_side: int | None = None) -> np.ndarray:
        """The upright picture in BGR. With ``longest_side`` it may come back shrunk, but never to less than that."""
        if self.pixels is not None:
            return self.pixels
        if self.path is None or self.frame is not None:
            raise ValueError(f"{self.source}: a frame's pixels are not kept in a list of results. Use `stream`.")
        return read_photo(self.path, longest_side)


@dataclass(frozen=True, eq=False)
class Prediction(Detections):
    """The detections in one picture, best first.

    Attributes:
        size: Width and height of the upright picture.
    """

    picture: Picture
    size: tuple[int, int]
    classes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """The class of each detection."""
        return [self.classes[label] for label in self.labels]

    @property
    def error(self) -> str | None:
        """Why the picture could not be read. It then has no detections, and is not a healthy leaf."""
        return self.picture.error

    def to_supervision(self) -> Any:
        """A ``supervision.Detections``. That package is not installed with this one."""
        import supervision

        data: Any = dict(class_name=np.array(self.names, str))
        return supervision.Detections(self.xyxy, confidence=self.scores, class_id=self.labels, data=data)

    def to_data_sample(self) -> Any:
        """An MMDetection ``DetDataSample``. This imports torch."""
        import mmleafdet.upstream  # noqa: F401  # isort: skip
        from mmdet.structures import DetDataSample
        from mmengine.structures import InstanceData

        return DetDataSample(
            metainfo=dict(img_path=self.picture.source, ori_shape=self.size[::-1]),
            pred_instances=InstanceData(**self.as_tensors()),
        )
