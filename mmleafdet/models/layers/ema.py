"""Efficient multi-scale attention.

Ouyang et al. 2023, "Efficient Multi-Scale Attention Module with Cross-Spatial Learning".

The paper folds the channel groups into the batch, which leaves maps of as few as two channels. Here the
groups stay side by side, and what they share is applied as a block-diagonal weight.
"""

import torch
import torch.nn.functional as F
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.pooling import channel_means, mean_along, plus, times


class _SharedConv(nn.Conv2d):
    """One convolution, applied to every group of channels."""

    def __init__(self, group_channels: int, groups: int, kernel_size: int) -> None:
        super().__init__(group_channels, group_channels, kernel_size, padding="same")
        self.copies = groups

    def forward(self, x: Tensor) -> Tensor:
        groups = self.copies
        diagonal = torch.eye(groups, dtype=self.weight.dtype, device=x.device).view(groups, 1, groups, 1, 1, 1)
        weight = (diagonal * self.weight[None, :, None]).flatten(0, 1).flatten(1, 2)
        return F.conv2d(x, weight, self.get_parameter("bias").repeat(groups), padding=self.kernel_size[0] // 2)


@MODELS.register_module()
class EMA(nn.Module):
    """Gates each pixel of (B, c, H, W), once for each of ``groups`` groups of channels."""

    def __init__(self, channels: int, groups: int = 8) -> None:
        super().__init__()
        if channels % groups:
            raise ValueError(f"{groups} groups do not divide {channels} channels")
        self.groups = groups
        self.strip_conv = _SharedConv(channels // groups, groups, 1)
        self.local_conv = _SharedConv(channels // groups, groups, 3)
        self.norm = nn.InstanceNorm2d(channels // groups, affine=True)  # its parameters; forward applies them
        same_group = torch.eye(groups).kron(torch.ones(channels // groups, channels // groups))
        self.same_group: Tensor
        self.register_buffer("same_group", same_group[:, :, None, None], persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        local = self.local_conv(x)
        gated = times(
            times(x, self.strip_conv(mean_along(x, 3)).sigmoid()), self.strip_conv(mean_along(x, 2)).sigmoid()
        )
        centred = plus(gated, -channel_means(gated))
        scale = (channel_means(centred.square()) + self.norm.eps).rsqrt() * self._in_each_group(self.norm.weight)
        normed = plus(times(centred, scale), self._in_each_group(self.norm.bias))

        # Each branch is weighted by the softmax of the other's means. Those of a normed map are the norm's biases.
        from_normed = self._in_each_group(self.norm.bias.softmax(0))
        from_local = channel_means(local).reshape(-1, self.norm.num_features).softmax(1).view_as(scale)
        return x * F.conv2d(times(local, from_normed) + times(normed, from_local), self.same_group).sigmoid()

    def _in_each_group(self, values: Tensor) -> Tensor:
        return values.repeat(self.groups).view(1, -1, 1, 1)
