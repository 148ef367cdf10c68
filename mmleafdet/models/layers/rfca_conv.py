"""Receptive-field coordinate attention convolution.

Zhang et al. 2023, "RFAConv: Innovating Spatial Attention and Standard Convolutional Operation".

The paper spreads each pixel's 3x3 field over a 3H x 3W map, gates that map by row and by column,
and convolves it with stride 3. The same function is computed here without building that map. The
nine taps stay side by side as 9c channels, ordered (tap row, tap column, channel).
"""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.defaults import NORM_CFG
from mmleafdet.models.layers.pooling import mean_along, times

# (3, 9): which taps lie in each row, and in each column, of a field.
_SAME_ROW, _SAME_COLUMN = np.eye(3).repeat(3, 1), np.tile(np.eye(3), 3)


@MODELS.register_module()
class RFCAConv(nn.Module):
    """Maps (B, c, H, W) to the same shape.

    Args:
        channels: c.
        hidden_channels: The width of the strip. Reconstruction: RFAConv's max(8, c // 32) by default,
            where the mulberry paper's text keeps c.
    """

    def __init__(self, channels: int, hidden_channels: int | None = None, norm_cfg: dict = NORM_CFG) -> None:
        super().__init__()
        hidden = hidden_channels or max(8, channels // 32)
        taps = 9 * channels
        # A depthwise convolution with multiplier 9 has no tuned kernel; one on nine copies of the input has.
        self.taps = ConvModule(taps, taps, 3, padding=1, groups=taps, norm_cfg=norm_cfg, act_cfg=dict(type="ReLU"))
        self.squeeze = ConvModule(channels, hidden, 1, bias=True, norm_cfg=norm_cfg, act_cfg=dict(type="HSwish"))
        self.row_gate = nn.Conv2d(hidden, channels, 1)
        self.column_gate = nn.Conv2d(hidden, channels, 1)
        self.merge = nn.Conv2d(taps, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        taps = self.taps(torch.cat([x] * 9, dim=1))
        gates = self._folded_gates if torch.onnx.is_in_onnx_export() else self._gates
        row_gates, column_gates = gates(mean_along(taps, 3), mean_along(taps, 2))
        return self.merge(times(times(taps, row_gates), column_gates))

    def _gates(self, row_means: Tensor, column_means: Tensor) -> tuple[Tensor, Tensor]:
        """From the taps' means along each row, (B, 9c, H, 1), and column, (B, 9c, 1, W), to gates of those shapes."""
        batch, channels, height = row_means.shape[0], self.merge.out_channels, row_means.shape[2]
        # Each is (B, c, 3, length): the paper's strip, with its three taps of a pixel side by side.
        rows = row_means.reshape(batch, 3, 3, channels, -1).mean(2).transpose(1, 2)
        columns = column_means.reshape(batch, 3, 3, channels, -1).mean(1).transpose(1, 2)
        strip = self.squeeze(torch.cat([rows, columns], dim=3))
        rows = self.row_gate(strip[..., :height]).sigmoid().transpose(1, 2)
        columns = self.column_gate(strip[..., height:]).sigmoid().transpose(1, 2)
        return (
            torch.cat([rows] * 3, dim=2).reshape(batch, 9 * channels, -1, 1),
            torch.cat([columns] * 3, dim=1).reshape(batch, 9 * channels, 1, -1),
        )

    def _folded_gates(self, row_means: Tensor, column_means: Tensor) -> tuple[Tensor, Tensor]:
        """``_gates`` for a runtime, in which each reshape is a copy: the mixing of taps goes into the convolutions."""

        def gates(means: Tensor, members: np.ndarray, gate: nn.Conv2d) -> Tensor:
            strip = _spread(means, members / 3, self.squeeze.conv)
            if self.squeeze.with_norm:
                norm = self.squeeze.norm
                values = (norm.running_mean, norm.running_var, norm.weight, norm.bias)
                mean, variance, weight, bias = (torch.cat([each] * 3) for each in values)
                strip = F.batch_norm(strip, mean, variance, weight, bias, eps=norm.eps)
            return _spread(self.squeeze.activate(strip), members.T, gate).sigmoid()

        return gates(row_means, _SAME_ROW, self.row_gate), gates(column_means, _SAME_COLUMN, self.column_gate)


def _spread(x: Tensor, mix: np.ndarray, conv: Any) -> Tensor:
    """Apply a 1x1 convolution to each mix of groups of channels. ``mix`` is (groups out, groups in)."""
    weight = torch.tensor(mix[:, None, :, None], dtype=x.dtype) * conv.weight.reshape(1, conv.out_channels, 1, -1)
    return F.conv2d(x, weight.reshape(len(mix) * conv.out_channels, -1, 1, 1), torch.cat([conv.bias] * len(mix)))
