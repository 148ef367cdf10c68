"""The one predictor, behind ``mmleafdet predict`` and the Python API."""

import itertools
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from mmleafdet.core.errors import InputError
from mmleafdet.core.letterbox import STRIDE
from mmleafdet.core.prediction import Picture, Prediction
from mmleafdet.core.shipped import model_path
from mmleafdet.inference.loading import find_model, load_model
from mmleafdet.inference.pipeline import Pipeline
from mmleafdet.inference.sources import Source, expand, is_single
from mmleafdet.inference.video import Video, newest

# PyTorch finishes this many photos in about the time that it takes to compile the model.
HANDFUL = 64
MAX_DETECTIONS = 3000


class Detector:
    """A trained model, ready to be called on photos.

    Args:
        model: A checkpoint, an ONNX file, an OpenVINO export, or "coffee" for the shipped model.
        score_threshold: By default the model's own, which had the best F1 in validation.
        imgsz: The longer side of the input, or its fixed height and width. By default the model's own.
        tile: Look at each photo in overlapping tiles, whose longer side is this many of its pixels.
        runtime: "auto", "openvino", "onnxruntime" or "torch".
        device: "cpu", "cuda" or "cuda:N". By default the best one.
        fp32: Do not use the half precision that the processor offers.

    Raises:
        InputError: With the file, the cause and the mend.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        score_threshold: float | None = None,
        imgsz: int | Sequence[int] | None = None,
        tile: int | None = None,
        runtime: str = "auto",
        device: str | None = None,
        fp32: bool = False,
    ) -> None:
        if score_threshold is not None and not 0 <= score_threshold <= 1:
            raise InputError(f"The score threshold is {score_threshold}, but must be from 0 to 1.")
        if tile is not None and tile < 2 * STRIDE:
            raise InputError(f"The tile size is {tile}, but must be at least {2 * STRIDE} pixels.")
        self.path = find_model(model_path(model))
        loaded = load_model(self.path, runtime, device, fp32)
        self.card = loaded.card if imgsz is None else loaded.card.resized(imgsz, self.path)
        self.classes, self.tile, self.max_detections = self.card.classes, tile, MAX_DETECTIONS
        self.score_threshold = self.card.score_threshold if score_threshold is None else score_threshold
        self.runtime, self._faster, self._called = loaded.runtime, loaded.faster, False

    def __call__(self, source: Source | Iterable[Source]) -> list[Prediction]:
        """A result for each photo and frame, in order.

        Args:
            source: A path, folder, glob, video, camera index or stream URL; a uint8 BGR array or a PIL image; or many.

        A picture that cannot be read gives a warning and a result with an ``error``, or raises if it is the only one.
        """
        results = [_without_frame(found) for found in self.stream(source)]
        for found in results:
            if found.error and len(results) == 1:
                raise InputError(f"{found.picture.source}: {found.error}")
            if found.error:
                warnings.warn(f"{found.picture.source}: {found.error}", stacklevel=2)
        return results

    def stream(self, source: Source | Iterable[Source]) -> Iterator[Prediction]:
        """The results one at a time, in bounded memory. A live source skips the frames that there is no time for."""
        sources: Any = [source] if is_single(source) else source
        return self.stream_expanded(expand(sources))

    def stream_expanded(self, items: Iterable[Picture | Video]) -> Iterator[Prediction]:
        for is_video, group in itertools.groupby(items, lambda item: isinstance(item, Video)):
            same_kind: Any = group
            yield from (
                itertools.chain.from_iterable(map(self._video, same_kind)) if is_video else self._photos(same_kind)
            )

    def _photos(self, pictures: Iterator[Picture]) -> Iterator[Prediction]:
        first = list(itertools.islice(pictures, HANDFUL + 1 if self._faster else 2))
        pipeline = self._pipeline(len(first) > 1 or bool(self.tile), len(first) <= HANDFUL // (32 if self.tile else 1))
        return pipeline.run(itertools.chain(first, pictures), ahead=len(first) > 1)

    def _video(self, video: Video) -> Iterator[Prediction]:
        capture = video.open()
        live = video.is_live(capture)
        pipeline = self._pipeline(not live or bool(self.tile), is_handful=not capture.isOpened())
        return pipeline.run(newest(video.frames(capture)) if live else video.frames(capture), ahead=not live)

    def _pipeline(self, many: bool, is_handful: bool) -> Pipeline:
        # Whoever calls a second time is likely to go on.
        if self._faster and (self._called or not is_handful):
            self.runtime, self._faster = self._faster(), None
        self._called = True
        selection = self.card.selection(self.score_threshold, self.max_detections)
        return Pipeline(self.card, self.runtime.open(many), selection, self.tile)


def _without_frame(found: Prediction) -> Prediction:
    return found if found.picture.frame is None else replace(found, picture=replace(found.picture, pixels=None))
