"""The normalised Wasserstein distance as a box loss.

Wang et al. 2021, "A Normalized Gaussian Wasserstein Distance for Tiny Object Detection".
"""

import torch
from mmyolo.models.losses import bbox_overlaps
from mmyolo.registry import MODELS
from torch import Tensor, nn


def nwd_loss(predicted: Tensor, target: Tensor, constant: float | Tensor) -> Tensor:
    """``1 - exp(-W / constant)``, (N,), for pairs of (N, 4) boxes as ``x1, y1, x2, y2`` in the constant's unit."""
    shift = predicted.float() - target.float()
    centre, half_size = (shift[:, 2:] + shift[:, :2]) / 2, (shift[:, 2:] - shift[:, :2]) / 2
    # The norm's gradient at zero is zero, where that of a square root would be infinite.
    return 1 - torch.exp(-torch.linalg.vector_norm(torch.cat([centre, half_size], dim=1), dim=1) / constant)


@MODELS.register_module()
class NWDLoss(nn.Module):
    """The weighted sum of ``nwd_loss`` over the positives.

    Args:
        constant: C. The mulberry paper gives neither it nor its unit.
        unit: Of C: "pixel" as in the NWD paper, or "stride" as in the public YOLO ports.
        ciou_share: How much CIoU loss is mixed in, from 0 to 1. The ports use 0.5.
    """

    def __init__(
        self, constant: float = 12.8, unit: str = "pixel", ciou_share: float = 0.0, loss_weight: float = 1.0
    ) -> None:
        super().__init__()
        if unit not in ("pixel", "stride"):
            raise ValueError(f"unit must be 'pixel' or 'stride', not {unit!r}")
        if constant <= 0 or not 0 <= ciou_share <= 1:
            raise ValueError(f"constant must be over 0 and ciou_share from 0 to 1, not {constant} and {ciou_share}")
        self.constant, self.unit, self.ciou_share, self.loss_weight = constant, unit, ciou_share, loss_weight

    def forward(self, predicted: Tensor, target: Tensor, weight: Tensor, strides: Tensor) -> Tensor:
        """The boxes, (N, 4), are in pixels. ``weight`` and ``strides`` are (N,)."""
        loss = nwd_loss(predicted, target, self.constant * strides if self.unit == "stride" else self.constant)
        if self.ciou_share:
            loss = loss.lerp(1 - bbox_overlaps(predicted, target, "ciou", "xyxy"), self.ciou_share)
        return self.loss_weight * (loss * weight).sum()
