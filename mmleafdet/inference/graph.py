"""A YOLO from pixels to boxes and scores: the one network that every runtime runs."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mmleafdet.models.dense_heads import LeafYOLOv8Head

INPUT, OUTPUTS = "photo", ("boxes", "scores")
OPSET = 17


class Graph(nn.Module):
    """From (B, 3, H, W) RGB from 0 to 255, to boxes (B, N, 4) in its pixels and their scores (B, N, classes)."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.eval()

    def forward(self, rgb: Tensor) -> tuple[Tensor, Tensor]:
        head = self.model.bbox_head
        logits, sides, *objectness = self.model(normalised(rgb, self.model.data_preprocessor), mode="tensor")

        boxes = _decode(head, [level.shape[2:] for level in logits], by_prior(sides, 4))
        scores = by_prior(logits, head.num_classes).sigmoid()
        return boxes, scores * by_prior(objectness[0], 1).sigmoid() if objectness else scores


def as_rgb_batch(inputs: Sequence[np.ndarray], device: torch.device) -> Tensor:
    return torch.from_numpy(np.stack(inputs)).to(device).flip(3).permute(0, 3, 1, 2).float()


def normalised(rgb: Tensor, preprocessor: Any) -> Tensor:
    pixels = rgb if preprocessor._channel_conversion else rgb.flip(1)
    return (pixels - preprocessor.mean if preprocessor.mean.count_nonzero().item() else pixels) / preprocessor.std


def _decode(head: Any, sizes: list[torch.Size], sides: Tensor) -> Tensor:
    if isinstance(head, LeafYOLOv8Head):  # OpenVINO 2026.5 miscompiles the stock coder's graph once it is quantised
        return head.decode(
            sides, torch.cat(head.prior_generator.grid_priors(sizes, device=sides.device, with_stride=True))
        )
    priors = head.prior_generator.grid_priors(sizes, device=sides.device)
    strides = [torch.full_like(level[:, 0], step) for level, step in zip(priors, head.featmap_strides, strict=True)]
    return head.bbox_coder.decode(torch.cat(priors)[None], sides, torch.cat(strides))


def by_prior(levels: Sequence[Tensor], width: int) -> Tensor:
    return torch.cat([level.permute(0, 2, 3, 1).reshape(level.shape[0], -1, width) for level in levels], 1).float()


def to_onnx(graph: Graph, input_size: tuple[int, int] | None = None) -> bytes:
    """The graph for one photo of a (width, height), or of any size."""
    width, height = input_size or (96, 64)
    axes = None if input_size else {INPUT: {2: "height", 3: "width"}} | {name: {1: "priors"} for name in OUTPUTS}
    file: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The newer exporter takes several times as long, and a first prediction waits for this.
        torch.onnx.export(
            graph,
            (torch.zeros(1, 3, height, width),),
            file,
            input_names=[INPUT],
            output_names=list(OUTPUTS),
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return file.getvalue()
