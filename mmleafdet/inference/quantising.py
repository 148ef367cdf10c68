"""INT8 after training, by NNCF."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from mmleafdet.core.card import ModelCard
from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import Sample
from mmleafdet.inference.graph import INPUT

CALIBRATION_PHOTOS = 128
# By the names of their nodes: the gates lose accuracy and gain no speed, and decoding needs every bit.
_KEPT_IN_FLOAT = [
    r".*/(attention|context|gates\.\d+)/.*",
    r".*/conv2/(?!conv/|activate|bn/).*",  # RFCAConv, but not the plain convolution in its place
    r".*/(cls_preds|reg_preds)\.\d\.2/.*",
    r"^(/model)?(/head_module)?/[^/]*$",
]


def quantise(model: Any, card: ModelCard, samples: Sequence[Sample]) -> Any:
    """An ONNX or OpenVINO model in INT8, calibrated on photos spread evenly over ``samples``."""
    try:
        import nncf
    except ImportError as error:
        raise InputError("--int8 needs NNCF. Run: pip install nncf") from error

    def as_input(sample: Sample) -> dict[str, np.ndarray]:
        letterbox = card.letterbox(sample.size)
        return {INPUT: cv2.dnn.blobFromImage(letterbox.pad(letterbox.read(sample.path)), swapRB=True)}

    chosen = [samples[i] for i in np.linspace(0, len(samples) - 1, min(len(samples), CALIBRATION_PHOTOS)).astype(int)]
    nncf.set_log_level(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        return nncf.quantize(
            model,
            nncf.Dataset(chosen, as_input),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(chosen),
            ignored_scope=nncf.IgnoredScope(patterns=_KEPT_IN_FLOAT, validate=False),
        )
