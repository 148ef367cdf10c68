"""From a model's file to the runtime that is quickest for it. Each runtime is imported only if it is used."""

import ctypes
import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from mmleafdet import __version__
from mmleafdet.core.card import ModelCard
from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import PHOTO_SUFFIXES
from mmleafdet.inference import cache
from mmleafdet.inference.runtime import Runtime

RUNTIMES = ("auto", "openvino", "onnxruntime", "torch")


@dataclass(frozen=True)
class Loaded:
    """``faster`` makes a runtime that is worth a few seconds of set-up, for more than a handful of photos."""

    card: ModelCard
    runtime: Runtime
    faster: Callable[[], Runtime] | None = None


def find_model(path: Path) -> Path:
    """The model's file. An OpenVINO export may be named by its folder."""
    if path.is_dir() and len(graphs := list(path.glob("*.xml"))) == 1:
        return graphs[0]
    if not path.is_file() or path.suffix.lower() in PHOTO_SUFFIXES:
        raise InputError(
            f"{path}: no such model. The first argument is a checkpoint, an .onnx file, an OpenVINO export, or coffee."
        )
    return path


def is_export(path: Path) -> bool:
    return path.is_dir() or path.suffix in (".onnx", ".xml")


def load_model(path: Path, runtime: str, device: str | None, fp32: bool) -> Loaded:
    possible = {".onnx": RUNTIMES[:3], ".xml": RUNTIMES[:2]}.get(path.suffix, ("auto", "openvino", "torch"))
    if runtime not in possible:
        raise InputError(f"{path}: cannot run in {runtime!r}. Choose one of {', '.join(possible)}, or export it anew.")
    if path.suffix == ".onnx" and (runtime == "onnxruntime" or (runtime == "auto" and find_spec("onnxruntime"))):
        from mmleafdet.inference.onnx_runtime import OnnxRuntime

        session = OnnxRuntime(path, device)
        return Loaded(session.card, session)
    if (is_export(path) or runtime == "openvino") and device not in (None, "cpu"):
        raise InputError(f"--device {device}: OpenVINO runs on the CPU. On a GPU, run a checkpoint in PyTorch.")
    if is_export(path):
        from mmleafdet.inference.openvino_runtime import open_export

        return Loaded(*open_export(path, fp32))
    return _load_checkpoint(path, runtime, device, fp32)


def _load_checkpoint(path: Path, runtime: str, device: str | None, fp32: bool) -> Loaded:
    with path.open("rb") as file:
        key = (hashlib.file_digest(file, "sha256").hexdigest(), __version__)

    def in_openvino(graph: bytes) -> Runtime:
        from mmleafdet.inference.openvino_runtime import open_graph

        return open_graph(graph, fp32)

    on_cpu = runtime == "openvino" or device == "cpu" or (device is None and not _sees_cuda())
    if on_cpu and runtime != "torch" and (card := cache.load(*key, "card")) and (graph := cache.load(*key, "graph")):
        return Loaded(ModelCard.from_json(card.decode(), path), in_openvino(graph))

    if not find_spec("torch"):
        raise InputError(f"{path}: a checkpoint needs PyTorch. Export it where that is installed.")
    from mmleafdet.engine.building import has_own_blocks
    from mmleafdet.inference.torch_runtime import TorchRuntime

    pytorch = TorchRuntime(path, "cpu" if on_cpu else device, fp32)

    def compiled() -> Runtime:
        from mmleafdet.inference.tracing import trace

        try:
            graph = trace(pytorch, path)
        except InputError:
            if runtime == "openvino":
                raise
            return pytorch
        if not has_own_blocks(pytorch.model):  # their code may change while the weights stay the same
            cache.store(graph, *key, "graph")
            cache.store(pytorch.card.to_json().encode(), *key, "card")
        return in_openvino(graph)

    if runtime == "openvino":
        return Loaded(pytorch.card, compiled())
    return Loaded(pytorch.card, pytorch, compiled if on_cpu and runtime == "auto" else None)


def _sees_cuda() -> bool:
    """Asks PyTorch only if there is a driver, since importing it takes seconds."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        import torch
    except OSError, ImportError:
        return False
    return torch.cuda.is_available()
