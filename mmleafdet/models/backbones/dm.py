"""The backbone of DM-YOLOv8."""

from typing import Any

from mmyolo.models.backbones import YOLOv8CSPDarknet
from mmyolo.registry import MODELS
from torch import nn

from mmleafdet.models.layers import ADC2f
from mmleafdet.models.layers.stock import c2f_arguments


@MODELS.register_module()
class DMBackbone(YOLOv8CSPDarknet):
    """YOLOv8's backbone with AD-C2f in the given stages, from 1 to 4. Reconstruction: in the last one."""

    def __init__(self, ad_c2f_stages: tuple[int, ...] = (4,), gate_ratio: int = 16, **kwargs: Any) -> None:
        self.ad_c2f_stages, self.gate_ratio = ad_c2f_stages, gate_ratio
        super().__init__(**kwargs)

    def build_stage_layer(self, stage_idx: int, setting: list) -> list[nn.Module]:
        down, c2f, *pyramid = super().build_stage_layer(stage_idx, setting)
        if stage_idx + 1 in self.ad_c2f_stages:
            c2f = ADC2f(**c2f_arguments(c2f), gate_ratio=self.gate_ratio)
        return [down, c2f, *pyramid]
