"""A C2f behind a global context block (Cao et al. 2019, "GCNet").

"DM-YOLOv8: Improved Cucumber Disease and Insect Detection Model Based on YOLOV8", 2024.
"""

from typing import Any

import torch
from mmcv.cnn import ContextBlock
from mmyolo.models.layers import CSPLayerWithTwoConv
from mmyolo.registry import MODELS
from torch import Tensor, nn


class _ZeroConv(nn.Conv2d):
    """Starts at zero, even after MMYOLO's ``init_weights`` has reset every convolution."""

    def reset_parameters(self) -> None:
        for parameter in self.parameters():
            nn.init.zeros_(parameter)


@MODELS.register_module()
class Block2d(ContextBlock):
    """Scales and shifts each channel of (B, c, H, W) by the context of the whole map.

    Args:
        ratio: The hidden width over c. Reconstruction: a quarter.
        pooling_type: "att" for attention pooling, or "avg".
    """

    def __init__(self, channels: int, ratio: float = 0.25, pooling_type: str = "att") -> None:
        super().__init__(channels, ratio, pooling_type, fusion_types=("channel_add", "channel_mul"))
        for transform in (self.channel_add_conv, self.channel_mul_conv):
            transform[-1] = _ZeroConv(self.planes, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        pixels = x.flatten(2).transpose(1, 2)
        if self.pooling_type == "att":
            context = torch.bmm(self.conv_mask(x).flatten(2).softmax(2), pixels)
        else:
            context = pixels.mean(1, keepdim=True)
        context = context.transpose(1, 2)[..., None]
        return torch.addcmul(self.channel_add_conv(context), x, self.channel_mul_conv(context).sigmoid())


@MODELS.register_module()
class C2fe(CSPLayerWithTwoConv):
    """Reconstruction: ``C2f(Block2d(x))``. ``context`` holds the options of ``Block2d``."""

    def __init__(self, in_channels: int, *args: Any, context: dict | None = None, **kwargs: Any) -> None:
        super().__init__(in_channels, *args, **kwargs)
        self.context = Block2d(in_channels, **(context or {}))

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(self.context(x))
