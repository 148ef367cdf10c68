"""The neck of YOLOv8-RFMD."""

from typing import Any

from mmyolo.models.necks import YOLOv8PAFPN
from mmyolo.registry import MODELS
from torch import nn

from mmleafdet.models.layers import ADown, RFMDC2f
from mmleafdet.models.layers.stock import c2f_arguments, conv_arguments


@MODELS.register_module()
class RFMDNeck(YOLOv8PAFPN):
    """YOLOv8's neck with RFMD blocks in every C2f, and ADown on the way up. Its options are ``RFMDBackbone``'s."""

    def __init__(self, block: dict | None = None, adown: bool = True, **kwargs: Any) -> None:
        self.block, self.adown = block, adown
        super().__init__(**kwargs)

    def build_top_down_layer(self, idx: int) -> nn.Module:
        return RFMDC2f(**c2f_arguments(super().build_top_down_layer(idx)), block=self.block)

    def build_bottom_up_layer(self, idx: int) -> nn.Module:
        return RFMDC2f(**c2f_arguments(super().build_bottom_up_layer(idx)), block=self.block)

    def build_downsample_layer(self, idx: int) -> nn.Module:
        stock = super().build_downsample_layer(idx)
        return ADown(**conv_arguments(stock)) if self.adown else stock
