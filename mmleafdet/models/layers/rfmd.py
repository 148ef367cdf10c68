"""The RFMD block, and the C2f made of it.

Zhang et al. 2024, "Detection of Mulberry Leaf Diseases in Natural Environments Based on Improved YOLOv8".
"""

from typing import Any

from mmcv.cnn import ConvModule
from mmyolo.models.layers import CSPLayerWithTwoConv
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.defaults import ACT_CFG, NORM_CFG
from mmleafdet.models.layers.rfca_conv import RFCAConv

MDFA_CFG = dict(type="MDFA")


def build_attention(attention: dict, channels: int) -> nn.Module:
    """Build any registered module whose first argument is a channel count, whatever that argument's name."""
    options = dict(attention)
    name = options.pop("type")
    if (module := MODELS.get(name)) is None:
        raise KeyError(f"{name} is not a registered module. Name the file that registers it in custom_imports.")
    return module(channels, **options)


@MODELS.register_module()
class RFMDBlock(nn.Module):
    """A 3x3 convolution, RFCAConv and an attention, in the place of YOLOv8's bottleneck.

    The convolutions keep the bottleneck's names, so that COCO weights load where they fit.

    Args:
        channels: The width throughout.
        add_identity: Whether the input is added to the result.
        rfca: Options of RFCAConv, or None for the bottleneck's plain second convolution.
        attention: The attention's config, or None for no attention.
    """

    def __init__(
        self,
        channels: int,
        add_identity: bool = True,
        rfca: dict | None = {},  # noqa: B006
        attention: dict | None = MDFA_CFG,
        norm_cfg: dict = NORM_CFG,
        act_cfg: dict = ACT_CFG,
    ) -> None:
        super().__init__()

        def plain() -> ConvModule:
            return ConvModule(channels, channels, 3, padding=1, norm_cfg=norm_cfg, act_cfg=act_cfg)

        self.add_identity = add_identity
        self.conv1 = plain()
        self.conv2 = plain() if rfca is None else RFCAConv(channels, norm_cfg=norm_cfg, **rfca)
        self.attention = nn.Identity() if attention is None else build_attention(attention, channels)

    def forward(self, x: Tensor) -> Tensor:
        out = self.attention(self.conv2(self.conv1(x)))
        return x + out if self.add_identity else out


@MODELS.register_module()
class RFMDC2f(CSPLayerWithTwoConv):
    """YOLOv8's C2f with RFMD blocks. ``block`` holds their ``rfca`` and ``attention``."""

    def __init__(
        self, *args: Any, block: dict | None = None, norm_cfg: dict = NORM_CFG, act_cfg: dict = ACT_CFG, **kwargs: Any
    ) -> None:
        super().__init__(*args, norm_cfg=norm_cfg, act_cfg=act_cfg, **kwargs)
        for index, stock in enumerate(self.blocks):
            self.blocks[index] = RFMDBlock(
                self.mid_channels, stock.add_identity, norm_cfg=norm_cfg, act_cfg=act_cfg, **(block or {})
            )
