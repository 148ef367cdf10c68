"""Multi-dimension feature attention.

Zhang et al. 2024, "Detection of Mulberry Leaf Diseases in Natural Environments Based on Improved YOLOv8".
"""

import torch
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.channel_conv import ChannelConv
from mmleafdet.models.layers.pooling import adaptive_average, channel_means, plus, times


@MODELS.register_module()
class MDFA(nn.Module):
    """SimAM, then the mean of a global, a local and a pixel gate. Maps (B, c, H, W) to the same shape.

    Args:
        channels: c.
        grid: The side of the local gate's grid. Reconstruction: 5, as in MLCA.
        regulariser: SimAM's lambda.
    """

    def __init__(self, channels: int, grid: int = 5, regulariser: float = 1e-4) -> None:
        super().__init__()
        self.grid = grid
        self.regulariser = regulariser
        self.global_conv = ChannelConv(channels, offset=2)
        self.local_conv = ChannelConv(channels, offset=2)
        self.pixel_conv = ChannelConv(channels, offset=2)

    def forward(self, x: Tensor) -> Tensor:
        x = self._simam(x)
        cells = adaptive_average(x, self.grid, self.grid)
        coarse = self.global_conv(cells.mean((2, 3), keepdim=True)).sigmoid() + self.local_conv(cells).sigmoid()
        # Reconstruction: the third branch gates each pixel, and the three gates are averaged.
        return x * torch.add(adaptive_average(coarse / 3, *x.shape[2:]), self.pixel_conv(x).sigmoid(), alpha=1 / 3)

    def _simam(self, x: Tensor) -> Tensor:
        """Weights each pixel by how far it stands out from its channel."""
        distance = plus(x, -channel_means(x)).square()
        scale = 0.25 / (channel_means(distance) + self.regulariser)
        return x * (times(distance, scale) + 0.5).sigmoid()
