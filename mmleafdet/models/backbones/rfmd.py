"""The backbone of YOLOv8-RFMD."""

from typing import Any

from mmyolo.models.backbones import YOLOv8CSPDarknet
from mmyolo.registry import MODELS
from torch import nn

from mmleafdet.models.layers import ADown, RFMDC2f
from mmleafdet.models.layers.stock import c2f_arguments, conv_arguments


@MODELS.register_module()
class RFMDBackbone(YOLOv8CSPDarknet):
    """YOLOv8's backbone with RFMD blocks in every C2f, and ADown before P3, P4 and P5.

    Args:
        block: Options of ``RFMDBlock``.
        adown: False keeps the strided convolutions.
    """

    def __init__(self, block: dict | None = None, adown: bool = True, **kwargs: Any) -> None:
        self.block, self.adown = block, adown
        super().__init__(**kwargs)

    def build_stage_layer(self, stage_idx: int, setting: list) -> list[nn.Module]:
        down, c2f, *pyramid = super().build_stage_layer(stage_idx, setting)
        if self.adown and stage_idx > 0:
            down = ADown(**conv_arguments(down))
        return [down, RFMDC2f(**c2f_arguments(c2f), block=self.block), *pyramid]
