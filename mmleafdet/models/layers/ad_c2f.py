"""A C2f with gated halves and depthwise separable bottlenecks.

"DM-YOLOv8: Improved Cucumber Disease and Insect Detection Model Based on YOLOV8", 2024.
"""

from typing import Any

import torch
from mmcv.cnn import DepthwiseSeparableConvModule
from mmyolo.models.layers import CSPLayerWithTwoConv
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.defaults import ACT_CFG, NORM_CFG
from mmleafdet.models.layers.se import SE


@MODELS.register_module()
class ADC2f(CSPLayerWithTwoConv):
    """The paper's AD-C2f. Reconstruction: a gate on c channels is max(8, c / ``gate_ratio``) wide."""

    def __init__(
        self, *args: Any, gate_ratio: int = 16, norm_cfg: dict = NORM_CFG, act_cfg: dict = ACT_CFG, **kwargs: Any
    ) -> None:
        super().__init__(*args, norm_cfg=norm_cfg, act_cfg=act_cfg, **kwargs)
        width = self.mid_channels
        self.gates = nn.ModuleList(SE(width, ratio=min(gate_ratio, width / 8)) for _ in range(2))
        for block in self.blocks:
            block.conv1, block.conv2 = (
                DepthwiseSeparableConvModule(width, width, 3, padding=1, norm_cfg=norm_cfg, act_cfg=act_cfg)
                for _ in range(2)
            )

    def forward(self, x: Tensor) -> Tensor:
        parts = [gate(half) for gate, half in zip(self.gates, self.main_conv(x).chunk(2, dim=1), strict=True)]
        for block in self.blocks:
            parts.append(block(parts[-1]))
        return self.final_conv(torch.cat(parts, dim=1))
