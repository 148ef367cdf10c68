"""The neck of DM-YOLOv8."""

from collections.abc import Sequence
from typing import Any

import torch
from mmyolo.models.layers import CSPLayerWithTwoConv
from mmyolo.models.necks import YOLOv8PAFPN
from mmyolo.models.utils import make_divisible
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers import C2fe, MultiCat
from mmleafdet.models.layers.stock import c2f_arguments


@MODELS.register_module()
class DMNeck(YOLOv8PAFPN):
    """YOLOv8's neck over three levels. Reconstruction: both new blocks sit in its first top-down step.

    Args:
        multicat: Whether that step joins P3, P4 and P5, and not P4 and P5 alone.
        c2fe: Whether its C2f is a C2fe.
        context: Options of C2fe's ``Block2d``.
    """

    def __init__(self, multicat: bool = True, c2fe: bool = True, context: dict | None = None, **kwargs: Any) -> None:
        self.with_multicat, self.with_c2fe, self.context = multicat, c2fe, context
        super().__init__(**kwargs)
        self.multicat = MultiCat()

    def build_top_down_layer(self, idx: int) -> nn.Module:
        stock = super().build_top_down_layer(idx)
        if idx != 2:
            return stock
        arguments = c2f_arguments(stock)
        if self.with_multicat:
            arguments["in_channels"] += make_divisible(self.in_channels[0], self.widen_factor)
        return C2fe(**arguments, context=self.context) if self.with_c2fe else CSPLayerWithTwoConv(**arguments)

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        p3, p4, p5 = inputs
        up, down = self.upsample_layers, self.downsample_layers
        joined = self.multicat(p3, p4, p5) if self.with_multicat else torch.cat([up[0](p5), p4], dim=1)
        middle = self.top_down_layers[0](joined)
        out3 = self.top_down_layers[1](torch.cat([up[1](middle), p3], dim=1))
        out4 = self.bottom_up_layers[0](torch.cat([down[0](out3), middle], dim=1))
        out5 = self.bottom_up_layers[1](torch.cat([down[1](out4), p5], dim=1))
        return out3, out4, out5
