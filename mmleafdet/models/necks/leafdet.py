"""The neck of leafdet."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from mmyolo.models.layers import CSPLayerWithTwoConv
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.defaults import ACT_CFG, NORM_CFG

_STRIDES = (4, 8, 16, 32)


@MODELS.register_module()
class LeafNeck(nn.Module):
    """YOLOv8's path down and up again, over just the levels that are wanted.

    It takes the backbone's four stages, and gives a map for each of ``strides``, with that stage's channels.

    Args:
        channels: Of the stages, by stride.
        strides: A run of 4, 8, 16 and 32.
    """

    def __init__(self, channels: Sequence[int], strides: Sequence[int]) -> None:
        super().__init__()
        self.strides, width = list(strides), dict(zip(_STRIDES, channels, strict=True))
        self.way_down = [stride for stride in (16, 8, 4) if stride >= strides[0]]
        style = dict(norm_cfg=NORM_CFG, act_cfg=ACT_CFG)

        def merge(stride: int, other: int) -> nn.Module:
            return CSPLayerWithTwoConv(width[stride] + width[other], width[stride], add_identity=False, **style)

        def shrink(stride: int) -> nn.Module:
            return ConvModule(width[stride], width[stride], 3, stride=2, padding=1, **style)

        # Named by stride, so that weights carry over to a model with other levels.
        self.down = nn.ModuleDict({str(stride): merge(stride, 2 * stride) for stride in self.way_down})
        self.shrink = nn.ModuleDict({str(stride): shrink(stride // 2) for stride in strides[1:]})
        self.up = nn.ModuleDict({str(stride): merge(stride, stride // 2) for stride in strides[1:]})

    def forward(self, stages: Sequence[Tensor]) -> tuple[Tensor, ...]:
        maps = dict(zip(_STRIDES, stages, strict=True))
        for stride in self.way_down:
            coarser = F.interpolate(maps[2 * stride], scale_factor=2.0)
            maps[stride] = self.down[str(stride)](torch.cat([coarser, maps[stride]], dim=1))
        for stride in self.strides[1:]:
            finer = self.shrink[str(stride)](maps[stride // 2])
            maps[stride] = self.up[str(stride)](torch.cat([finer, maps[stride]], dim=1))
        return tuple(maps[stride] for stride in self.strides)
