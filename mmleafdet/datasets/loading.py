"""The transforms that prepare a photo for validation, testing and ``mmdet.apis.inference_detector``."""

from pathlib import Path

from mmcv.transforms import BaseTransform
from mmyolo.registry import TRANSFORMS

from mmleafdet.core.letterbox import Letterbox
from mmleafdet.core.photos import photo_size


@TRANSFORMS.register_module()
class OpenPhoto(BaseTransform):
    """Adds ``ori_shape``, and leaves the decoding to ``LetterboxPhoto``, which knows how small it can be.

    It is a step of its own because ``inference_detector`` replaces the first step when it is given an array.
    """

    def transform(self, results: dict) -> dict:
        if "ori_shape" not in results:
            results["ori_shape"] = photo_size(Path(results["img_path"]))[::-1]
        return results


@TRANSFORMS.register_module()
class LetterboxPhoto(BaseTransform):
    """Fits and pads ``img``, or the file at ``img_path``. Adds ``img_shape`` and ``scale_factor``."""

    def __init__(self, imgsz: int, square: bool = False) -> None:
        self.imgsz, self.square = imgsz, square

    def transform(self, results: dict) -> dict:
        letterbox = Letterbox.plan(results["ori_shape"][::-1], self.imgsz, self.square)
        fitted = letterbox.fit(results["img"]) if "img" in results else letterbox.read(Path(results["img_path"]))
        return results | dict(
            img=letterbox.pad(fitted), img_shape=letterbox.input_size[::-1], scale_factor=letterbox.scale
        )
