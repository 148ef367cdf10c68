"""A graph in OpenVINO on the CPU, in bf16 where the processor has it."""

import hashlib
import io
import platform
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import openvino as ov

from mmleafdet.core.card import CARD_KEY, ModelCard
from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.nms import Selection
from mmleafdet.inference import cache
from mmleafdet.inference.openvino_rewrites import with_quicker_operators
from mmleafdet.inference.runtime import Network

Shape = tuple[int, ...]
# One for the life of the process. The CPU plugin sets a signal stack in its own memory and goes with its last core,
# after which the next signal, such as a child's end, would crash the process.
CORE = ov.Core()
# A graph that is compiled for one shape is quicker than one for any shape, but takes this many inputs to pay off.
_INPUTS_TO_PAY_OFF = 50
_MOST_SHAPES = 8
_CARD_PATH = ["framework", CARD_KEY]  # where OpenVINO puts an ONNX file's metadata


class OpenVinoRuntime:
    """``read`` gives a fresh copy of the graph, and ``digest`` names its content."""

    def __init__(self, read: Callable[[], ov.Model], digest: str, fp32: bool, int8: bool = False) -> None:
        self._read, self._digest, self._int8 = read, digest, int8
        # On ARM the default is fp16, whose range the attention's squares could exceed.
        has_bf16 = "BF16" in CORE.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        self._precision = "bf16" if has_bf16 and not fp32 else "f32"
        self.name = f"OpenVINO {'int8' if int8 else self._precision.replace('f32', 'fp32')}"
        self.device = CORE.get_property("CPU", "FULL_DEVICE_NAME").strip()
        self._seen: Counter[Shape] = Counter()
        self._compiled: dict[tuple[Shape | None, bool], _Compiled] = {}
        self._lock = threading.Lock()

    def open(self, many: bool) -> Network:
        cores = CORE.get_property("CPU", "RANGE_FOR_STREAMS")[1]
        return Network(partial(self._run, many), threads=min(cores, 16) if many else 1)

    def outputs(self, pixels: np.ndarray, many: bool = False) -> list[np.ndarray]:
        """The boxes and the scores of one input."""
        with self._lock:
            self._seen[pixels.shape] += 1
            is_common = self._seen[pixels.shape] > _INPUTS_TO_PAY_OFF and len(self._compiled) < _MOST_SHAPES
            is_fixed = (pixels.shape, many) in self._compiled or pixels.shape == next(iter(self._seen)) or is_common
            key = (pixels.shape if is_fixed else None, many)
            if key not in self._compiled:
                self._compiled[key] = _Compiled(self._compile(*key))
                # OpenVINO's bindings set themselves up in the first call, and two such calls at once can deadlock.
                return self._compiled[key](pixels)
        return self._compiled[key](pixels)

    def _run(self, many: bool, inputs: Sequence[np.ndarray], selection: Selection) -> list[Detections]:
        return [selection(*self.outputs(pixels, many)) for pixels in inputs]

    def _compile(self, shape: Shape | None, many: bool) -> ov.CompiledModel:
        config = dict(PERFORMANCE_HINT="THROUGHPUT" if many else "LATENCY", INFERENCE_PRECISION_HINT=self._precision)
        machine = (platform.machine(), self.device, CORE.get_property("CPU", "OPTIMIZATION_CAPABILITIES"))
        key = (self._digest, shape, config, ov.__version__, machine)
        if saved := cache.load(*key):
            return CORE.import_model(saved, "CPU", config)
        model = self._read()
        if shape and not self._int8:  # an INT8 model has its shape, and folding would undo its weights' quantisation
            model.reshape([1, 3, *shape[:2]])
            with_quicker_operators(model)
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().model().set_layout(ov.Layout("NCHW"))
        compiled = CORE.compile_model(steps.build(), "CPU", config)
        compiled.export_model(saving := io.BytesIO())
        cache.store(saving.getvalue(), *key)
        return compiled


class _Compiled:
    """A compiled model that any number of threads may call."""

    def __init__(self, model: ov.CompiledModel) -> None:
        self._model = model
        self._idle: list[ov.InferRequest] = []

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        try:
            request = self._idle.pop()
        except IndexError:
            request = self._model.create_infer_request()
        outputs = request.infer([cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)[None]], share_inputs=True)
        self._idle.append(request)
        return [output[0] for output in outputs.values()]


def open_graph(graph: bytes, fp32: bool) -> OpenVinoRuntime:
    """An ONNX graph of ours."""
    return OpenVinoRuntime(lambda: CORE.read_model(graph), hashlib.sha256(graph).hexdigest(), fp32)


def open_export(path: Path, fp32: bool) -> tuple[ModelCard, OpenVinoRuntime]:
    """An .xml file with its .bin file beside it, or an .onnx file."""
    graph, weights = path.read_bytes(), path.with_suffix(".bin").read_bytes() if path.suffix == ".xml" else b""

    def read() -> ov.Model:
        try:
            return CORE.read_model(graph, weights)
        except RuntimeError as error:
            raise InputError(f"{path}: is damaged, or no model. Copy or export it again.") from error

    model = read()
    text = model.get_rt_info(_CARD_PATH).astype(str) if model.has_rt_info(_CARD_PATH) else None
    card = ModelCard.from_json(text, path)
    return card, OpenVinoRuntime(read, hashlib.sha256(graph + weights).hexdigest(), fp32, card.precision == "int8")


def save_export(model: ov.Model, card: ModelCard, path: Path) -> None:
    model.set_rt_info(card.to_json(), _CARD_PATH)
    try:
        ov.save_model(model, path, compress_to_fp16=False)
    except RuntimeError as error:
        raise InputError(f"{path}: cannot be written ({error}). Check that its disk has room.") from error
