"""Receptive-field coordinate attention convolution.

Zhang et al. 2023, "RFAConv: Innovating Spatial Attention and Standard Convolutional Operation".

The paper spreads each pixel's 3x3 field over a 3H x 3W map, gates that map by row and by column,
and convolves it with stride 3. The same function is computed here without building that map. The
nine taps stay side by side as 9c channels, ordered (tap row, tap column, channel).
"""

import torch
from mmcv.cnn import ConvModule
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.defaults import NORM_CFG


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
        taps = self.taps(torch.cat([x] * 9, dim=1)).permute(0, 2, 3, 1)
        row_gates, column_gates = self._gates(taps.sum(2), taps.sum(1))
        return self.merge((taps * row_gates[:, :, None] * column_gates[:, None]).permute(0, 3, 1, 2))

    def _gates(self, row_sums: Tensor, column_sums: Tensor) -> tuple[Tensor, Tensor]:
        """From the taps' sums along each row, (B, H, 9c), and column, (B, W, 9c), to gates of the same shapes."""
        height, width = row_sums.shape[1], column_sums.shape[1]
        rows = row_sums.unflatten(2, (3, 3, -1)).sum(3) / (3 * width)
        columns = column_sums.unflatten(2, (3, 3, -1)).sum(2) / (3 * height)
        strip = self.squeeze(torch.cat([rows, columns], dim=1).permute(0, 3, 1, 2))
        rows = self.row_gate(strip[:, :, :height]).sigmoid().permute(0, 2, 3, 1)
        columns = self.column_gate(strip[:, :, height:]).sigmoid().permute(0, 2, 3, 1)
        return rows.repeat(1, 1, 1, 3).flatten(2), columns.repeat(1, 1, 3, 1).flatten(2)
