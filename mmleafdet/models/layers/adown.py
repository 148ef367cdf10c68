"""The downsampling block of YOLOv9.

Wang, Yeh and Liao 2024, "YOLOv9: Learning What You Want to Learn Using Programmable Gradient Information".
"""

import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.defaults import ACT_CFG, NORM_CFG


@MODELS.register_module()
class ADown(nn.Module):
    """Maps (B, in_channels, H, W) to (B, out_channels, H / 2, W / 2)."""

    def __init__(self, in_channels: int, out_channels: int, norm_cfg: dict = NORM_CFG, act_cfg: dict = ACT_CFG) -> None:
        super().__init__()
        halves = (in_channels // 2, out_channels // 2)
        self.strided = ConvModule(*halves, 3, stride=2, padding=1, norm_cfg=norm_cfg, act_cfg=act_cfg)
        self.pooled = ConvModule(*halves, 1, norm_cfg=norm_cfg, act_cfg=act_cfg)

    def forward(self, x: Tensor) -> Tensor:
        first, second = F.avg_pool2d(x, 2, stride=1).chunk(2, dim=1)
        return torch.cat([self.strided(first), self.pooled(F.max_pool2d(second, 3, stride=2, padding=1))], dim=1)
