"""What a trained model says of itself to a program that has no PyTorch. docs/deployment.md has its format."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from mmleafdet import __version__
from mmleafdet.core.errors import InputError
from mmleafdet.core.letterbox import Letterbox, check_imgsz
from mmleafdet.core.nms import SCORE_FLOOR, Selection

FORMAT_VERSION = 1
CARD_KEY = "mmleafdet"
_PREPROCESSING = (
    "RGB from 0 to 255, float32, 1x3xHxW. Scale the upright photo to fit, and pad it with 114 on the right and below."
)


@dataclass(frozen=True)
class ModelCard:
    """A model's classes, input and thresholds.

    Attributes:
        imgsz: The longer side that a photo is scaled to, unless ``input_size`` is set.
        input_size: Width and height, for a model that takes one shape only.
        nms_iou: None for a model that selects its own boxes, and so cannot be exported.
        precision: "fp32" or "int8", of an export.
        data: The dataset that it was trained on, as a path.
        split: The photos of each split, if its run split the data itself.
    """

    classes: tuple[str, ...]
    score_threshold: float
    imgsz: int
    input_size: tuple[int, int] | None
    nms_iou: float | None
    precision: str = "fp32"
    params: int | None = None
    gflops: float | None = None
    data: str | None = None
    split: dict[str, list[str]] | None = None

    def letterbox(self, photo_size: tuple[int, int]) -> Letterbox:
        return (
            Letterbox.into(photo_size, self.input_size) if self.input_size else Letterbox.plan(photo_size, self.imgsz)
        )

    def selection(self, score_threshold: float, max_detections: int) -> Selection:
        return Selection(max(score_threshold, SCORE_FLOOR), self.nms_iou or 1.0, max_detections)

    def resized(self, imgsz: int | Sequence[int], source: Path) -> ModelCard:
        """For another longer side, or a fixed height and width."""
        sides = [imgsz] if isinstance(imgsz, int) else list(imgsz)
        if self.input_size:
            width, height = self.input_size
            if sides not in ([max(width, height)], [height, width]):
                raise InputError(f"{source}: takes only {height}x{width} pixels. Leave --imgsz out, or export it anew.")
            return self
        if len(sides) not in (1, 2):
            raise InputError(f"imgsz is {sides}, but must be one number, or a height and a width.")
        for side in sides:
            check_imgsz(side)
        return replace(self, imgsz=max(sides), input_size=(sides[1], sides[0]) if sides[1:] else None)

    def to_json(self) -> str:
        header = dict(format_version=FORMAT_VERSION, mmleafdet_version=__version__, preprocessing=_PREPROCESSING)
        return json.dumps(header | asdict(self))

    @classmethod
    def from_json(cls, text: str | None, source: Path) -> ModelCard:
        if text is None:
            raise InputError(f"{source}: was not written by mmleafdet, so its classes are unknown. Export it again.")
        try:
            values: dict[str, Any] = json.loads(text)
            if values["format_version"] != FORMAT_VERSION:
                raise InputError(
                    f"{source}: has format version {values['format_version']}, and this release reads "
                    f"{FORMAT_VERSION}. Upgrade mmleafdet."
                )
            values |= dict(classes=tuple(values["classes"]), input_size=tuple(values["input_size"] or ()) or None)
            return cls(**{key: values[key] for key in cls.__dataclass_fields__})
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{source}: is damaged ({error!r}). Copy or export it again.") from error
