"""A checkpoint in PyTorch, with its norms fused into its convolutions, and in half precision on CUDA."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import mmleafdet.register  # noqa: F401  # isort: skip

import numpy as np
import torch
from mmcv.cnn import ConvModule
from mmdet.structures import DetDataSample
from torch import nn

from mmleafdet.core.detections import Detections
from mmleafdet.core.nms import Selection
from mmleafdet.engine.building import load_trained
from mmleafdet.engine.checkpoint import load_checkpoint
from mmleafdet.engine.machine import pick_device, place
from mmleafdet.engine.metric import to_detections
from mmleafdet.evaluation.cost import count_parameters, describe_device
from mmleafdet.inference.graph import Graph, as_rgb_batch
from mmleafdet.inference.runtime import Network
from mmleafdet.upstream.full_precision import keep_boxes_in_fp32

_CUDA_BATCH = 16


class TorchRuntime:
    def __init__(self, path: Path, device: str | None = None, fp32: bool = False) -> None:
        self._device, checkpoint = pick_device(device), load_checkpoint(path)
        model = load_trained(checkpoint, torch.device("cpu")).model
        self.card = replace(checkpoint.card(), params=count_parameters(model))
        self.model: Any = place(_fused(model), self._device)
        self.half = self._device.type == "cuda" and not fp32
        self.graph = Graph(self.model) if self.card.nms_iou else None
        self.name, self.device = f"PyTorch {'fp16' if self.half else 'fp32'}", describe_device(self._device)
        keep_boxes_in_fp32(self.model)

    def open(self, many: bool) -> Network:
        return Network(self._run, batch=_CUDA_BATCH if many and self._device.type == "cuda" else 1)

    @torch.no_grad()
    def outputs(self, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        """A YOLO's boxes and scores, for a batch."""
        assert self.graph
        with torch.autocast(self._device.type, torch.float16, enabled=self.half):
            return [output.cpu().numpy() for output in self.graph(as_rgb_batch(inputs, self._device))]

    def _run(self, inputs: Sequence[np.ndarray], selection: Selection) -> list[Detections]:
        if self.graph:
            return list(map(selection, *self.outputs(inputs), strict=True))
        shape = inputs[0].shape[:2]
        batch = dict(
            inputs=[torch.from_numpy(pixels).permute(2, 0, 1) for pixels in inputs],
            data_samples=[
                DetDataSample(metainfo=dict(img_shape=shape, ori_shape=shape, scale_factor=(1, 1))) for _ in inputs
            ],
        )
        with torch.no_grad(), torch.autocast(self._device.type, torch.float16, enabled=self.half):
            results = self.model.test_step(batch)
        return [to_detections(result.to_dict()).above(selection.score_threshold) for result in results]


def _fused(model: nn.Module) -> nn.Module:
    modules: list[Any] = [module for module in model.modules() if isinstance(module, ConvModule)]
    for module in modules:
        is_plain = type(module.conv) is nn.Conv2d and module.order[:2] == ("conv", "norm")
        if is_plain and isinstance(module.norm, nn.BatchNorm2d):
            module.conv = nn.utils.fuse_conv_bn_eval(module.conv, module.norm)
            module.with_norm = False
    return model
