"""An ONNX export in ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from mmleafdet.core.card import CARD_KEY, ModelCard
from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.nms import Selection
from mmleafdet.inference.runtime import Network


class OnnxRuntime:
    """On the CPU, or with ``device`` "cuda" and the onnxruntime-gpu package on a GPU."""

    def __init__(self, path: Path, device: str | None = None) -> None:
        has_cuda = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
        kind, _, index = (device or ("cuda" if has_cuda else "cpu")).partition(":")
        if kind != "cpu" and not (kind == "cuda" and has_cuda):
            raise InputError(f"--device {device}: ONNX Runtime sees no such device. CUDA needs onnxruntime-gpu.")
        provider = "CPUExecutionProvider" if kind == "cpu" else ("CUDAExecutionProvider", dict(device_id=index or 0))
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # or it starves the decoding threads
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, [provider])
        except Exception as error:  # its errors share no base
            raise InputError(f"{path}: is damaged, or no ONNX model. Copy or export it again.") from error
        self.card = ModelCard.from_json(self._session.get_modelmeta().custom_metadata_map.get(CARD_KEY), path)
        self.name, self.device = f"ONNX Runtime {self.card.precision}", kind.upper()

    def open(self, many: bool) -> Network:
        return Network(self._run)

    def outputs(self, pixels: np.ndarray) -> list[np.ndarray]:
        """The boxes and the scores of one input."""
        inputs = {self._session.get_inputs()[0].name: cv2.dnn.blobFromImage(pixels, swapRB=True)}
        return [output[0] for output in self._session.run(None, inputs)]

    def _run(self, inputs: Sequence[np.ndarray], selection: Selection) -> list[Detections]:
        return [selection(*self.outputs(pixels)) for pixels in inputs]
