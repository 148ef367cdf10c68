"""A checkpoint's graph as ONNX, and the check that a runtime computes from it what PyTorch does."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from mmleafdet.core.errors import InputError
from mmleafdet.data.synthetic import draw_leaf
from mmleafdet.engine.building import has_own_blocks
from mmleafdet.inference.graph import to_onnx
from mmleafdet.inference.openvino_runtime import open_graph
from mmleafdet.inference.torch_runtime import TorchRuntime

_BOX_TOLERANCE_PX, _SCORE_TOLERANCE = 0.5, 0.005


def trace(pytorch: TorchRuntime, source: Path, input_size: tuple[int, int] | None = None) -> bytes:
    """The ONNX graph for inputs of one (width, height), or of any."""
    if not pytorch.graph:
        raise InputError(
            f"{source}: a {type(pytorch.model).__name__} cannot be exported or compiled; only the YOLO models can. "
            "`mmleafdet predict` runs it in PyTorch."
        )
    try:
        graph = to_onnx(pytorch.graph, input_size)
        if not input_size and has_own_blocks(pytorch.model):  # a block may have fixed the size that it was traced at
            check_against_pytorch(open_graph(graph, fp32=True).outputs, pytorch, (160, 224), source)
    except RuntimeError as error:
        raise InputError(f"{source}: cannot be turned into a graph. {str(error).strip().splitlines()[0]}") from error
    return graph


def check_against_pytorch(
    outputs: Callable[[np.ndarray], list[np.ndarray]], pytorch: TorchRuntime, size: tuple[int, int], source: Path
) -> str:
    """Compare every box and score on a synthetic leaf of this (width, height), and say how far apart they are."""
    pixels = draw_leaf(np.random.default_rng(0), size)[0]
    pairs = zip(outputs(pixels), pytorch.outputs([pixels]), strict=True)
    boxes, scores = (
        np.abs(ours - theirs[0]).max() if ours.shape == theirs[0].shape else np.inf for ours, theirs in pairs
    )
    gaps = f"boxes differ by up to {boxes:.2g} px and scores by {scores:.2g}"
    if not (boxes <= _BOX_TOLERANCE_PX and scores <= _SCORE_TOLERANCE):
        raise InputError(f"{source}: its graph does not compute what PyTorch does: {gaps}. Nothing was written.")
    return gaps
