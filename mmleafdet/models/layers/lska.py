"""Large separable kernel attention.

Lau, Po and Rehman 2024, "Large Separable Kernel Attention: Rethinking the Large Kernel Attention Design in CNN".
"""

from mmyolo.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class LSKA(nn.Module):
    """Gates (B, c, H, W) by four 1-D depthwise convolutions that together see ``size`` x ``size`` pixels."""

    def __init__(self, channels: int, size: int = 7) -> None:
        super().__init__()
        dilation = 2 if size < 23 else 3
        near, far = 2 * dilation - 1, size // dilation
        if size < 7 or far % 2 == 0 or near + (far - 1) * dilation != size:
            raise ValueError(f"size must be one that the paper splits, such as 7, 11, 23 or 35, not {size}")

        def depthwise(kernel: tuple[int, int], dilation: int = 1) -> nn.Conv2d:
            padding = (kernel[0] // 2 * dilation, kernel[1] // 2 * dilation)
            return nn.Conv2d(channels, channels, kernel, padding=padding, dilation=dilation, groups=channels)

        self.gate = nn.Sequential(
            depthwise((1, near)),
            depthwise((near, 1)),
            depthwise((1, far), dilation),
            depthwise((far, 1), dilation),
            nn.Conv2d(channels, channels, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate(x)
