"""Reading the sizes off MMYOLO's own layers, so that a replacement follows its width and depth factors."""

from typing import Any

from mmcv.cnn import ConvModule
from mmyolo.models.layers import CSPLayerWithTwoConv


def conv_arguments(conv: ConvModule) -> dict[str, Any]:
    return dict(
        in_channels=conv.in_channels, out_channels=conv.out_channels, norm_cfg=conv.norm_cfg, act_cfg=conv.act_cfg
    )


def c2f_arguments(c2f: CSPLayerWithTwoConv) -> dict[str, Any]:
    return conv_arguments(c2f.main_conv) | dict(
        out_channels=c2f.final_conv.out_channels, num_blocks=len(c2f.blocks), add_identity=c2f.blocks[0].add_identity
    )
