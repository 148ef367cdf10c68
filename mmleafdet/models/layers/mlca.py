"""Mixed local channel attention. Wan et al. 2023, "Mixed local channel attention for object detection"."""

from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.layers.channel_conv import ChannelConv
from mmleafdet.models.layers.pooling import adaptive_average


@MODELS.register_module()
class MLCA(nn.Module):
    """Gates (B, c, H, W) by a blend of ECA on the whole map and ECA on each cell of a coarse grid."""

    def __init__(self, channels: int, grid: int = 5, local_share: float = 0.5) -> None:
        super().__init__()
        self.grid, self.local_share = grid, local_share
        self.global_conv = ChannelConv(channels, offset=1)
        # Reconstruction: as in MDFA, the kernel stops at the end of a cell's channels.
        self.local_conv = ChannelConv(channels, offset=1)

    def forward(self, x: Tensor) -> Tensor:
        cells = adaptive_average(x, self.grid, self.grid)
        global_gate = self.global_conv(cells.mean((2, 3), keepdim=True)).sigmoid()
        gate = (1 - self.local_share) * global_gate + self.local_share * self.local_conv(cells).sigmoid()
        return x * adaptive_average(gate, *x.shape[2:])
