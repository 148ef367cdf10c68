"""The 1-D convolution along the channels that ECA introduced, and that MLCA and MDFA build on."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class ChannelConv(nn.Conv1d):
    """Slides along the c channels of each cell of a (B, c, H, W) map, with zeros past both ends.

    The kernel size is floor((log2(c) + offset) / 2), made odd.
    """

    def __init__(self, channels: int, offset: int) -> None:
        kernel_size = int((math.log2(channels) + offset) / 2) | 1
        super().__init__(1, 1, kernel_size, padding=kernel_size // 2, bias=False)
        index = torch.arange(channels)
        band = index - index[:, None] + kernel_size // 2 == torch.arange(kernel_size)[:, None, None]
        self.bands: Tensor
        self.register_buffer("bands", band.float(), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        # As a 1x1 convolution with a banded weight it needs no transposes, and every runtime has a tuned kernel.
        weight = (self.bands * self.weight.view(-1, 1, 1)).sum(0)
        return F.conv2d(x, weight[:, :, None, None])
