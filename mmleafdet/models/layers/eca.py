"""Efficient channel attention.

Wang et al. 2020, "ECA-Net: Efficient Channel Attention for Deep Convolutional Neural Networks".
"""

from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.channel_conv import ChannelConv
from mmleafdet.models.layers.pooling import channel_means, times


@MODELS.register_module()
class ECA(nn.Module):
    """Gates each channel of (B, c, H, W) by its own mean and its neighbours'."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = ChannelConv(channels, offset=1)

    def forward(self, x: Tensor) -> Tensor:
        return times(x, self.conv(channel_means(x).to(x.dtype)).sigmoid())
