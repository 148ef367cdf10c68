"""The head of leafdet."""

from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmyolo.registry import MODELS
from torch import nn

from mmleafdet.models.dense_heads.yolov8 import LeafYOLOv8HeadModule


@MODELS.register_module()
class SlimHeadModule(LeafYOLOv8HeadModule):
    """YOLOv8's two branches a level, with ``depth`` convolutions each, of at most ``width`` channels."""

    def __init__(self, depth: int = 1, width: int = 64, **kwargs: Any) -> None:
        self.depth, self.width = depth, width
        super().__init__(**kwargs)

    def _init_layers(self) -> None:
        self.cls_preds = nn.ModuleList(self._branch(channels, self.num_classes) for channels in self.in_channels)
        self.reg_preds = nn.ModuleList(self._branch(channels, 4 * self.reg_max) for channels in self.in_channels)
        self.register_buffer("proj", torch.arange(self.reg_max, dtype=torch.float), persistent=False)

    def _branch(self, channels: int, outputs: int) -> nn.Module:
        width, style = min(channels, self.width), dict(norm_cfg=self.norm_cfg, act_cfg=self.act_cfg)
        inputs = [channels] + [width] * (self.depth - 1)
        return nn.Sequential(
            *(ConvModule(each, width, 3, padding=1, **style) for each in inputs), nn.Conv2d(width, outputs, 1)
        )
