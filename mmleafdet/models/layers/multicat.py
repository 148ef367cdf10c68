"""Three levels joined at the middle one's size.

"DM-YOLOv8: Improved Cucumber Disease and Insect Detection Model Based on YOLOV8", 2024.
"""

import torch
import torch.nn.functional as F
from mmyolo.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class MultiCat(nn.Module):
    """Concatenates maps of twice, once and half the size H x W. It has no parameters."""

    def forward(self, large: Tensor, middle: Tensor, small: Tensor) -> Tensor:
        shrunk = F.max_pool2d(large, 2) + F.avg_pool2d(large, 2)  # Reconstruction: the two pools are summed.
        return torch.cat([shrunk, middle, F.interpolate(small, scale_factor=2.0)], dim=1)
