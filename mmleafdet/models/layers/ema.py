"""Efficient multi-scale attention.

Ouyang et al. 2023, "Efficient Multi-Scale Attention Module with Cross-Spatial Learning".

The paper folds the channel groups into the batch, which leaves maps of as few as two channels. Here the
groups stay side by side, and what they share is applied as a block-diagonal weight.
"""

import torch
import torch.nn.functional as F
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.pooling import as_row, channel_means


class _SharedConv(nn.Conv2d):
    """One convolution, applied to every group of channels."""

    def __init__(self, group_channels: int, kernel_size: int) -> None:
        super().__init__(group_channels, group_channels, kernel_size, padding="same")

    def forward(self, x: Tensor) -> Tensor:
        groups = x.shape[1] // self.in_channels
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
        self.strip_conv = _SharedConv(channels // groups, 1)
        self.local_conv = _SharedConv(channels // groups, 3)
        self.norm = nn.InstanceNorm2d(channels // groups, affine=True)  # its parameters; forward applies them
        same_group = torch.eye(groups).kron(torch.ones(channels // groups, channels // groups))
        self.same_group: Tensor
        self.register_buffer("same_group", same_group, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        local = self.local_conv(x).permute(0, 2, 3, 1)
        x = x.permute(0, 2, 3, 1)
        strip = torch.cat([x.mean(2), x.mean(1)], dim=1).transpose(1, 2)[..., None]
        rows, columns = self.strip_conv(strip).sigmoid()[..., 0].transpose(1, 2).split(x.shape[1:3], dim=1)
        gated = x * rows[:, :, None] * columns[:, None]

        centred = gated + as_row(-channel_means(gated), x)
        scale = (channel_means(centred.square()) + self.norm.eps).rsqrt() * self.norm.weight.repeat(self.groups)
        normed = torch.addcmul(as_row(self.norm.bias.repeat(1, 1, 1, self.groups), x), centred, as_row(scale, x))

        # Each branch is weighted by the softmax of the other's means. Those of a normed map are the norm's biases.
        from_normed = self.norm.bias.softmax(0).repeat(1, 1, 1, self.groups)
        from_local = channel_means(local).unflatten(3, (self.groups, -1)).softmax(4).flatten(3)
        weighted = torch.addcmul(local * as_row(from_normed, x), normed, as_row(from_local, x))
        return (x * (weighted @ self.same_group).sigmoid()).permute(0, 3, 1, 2)
