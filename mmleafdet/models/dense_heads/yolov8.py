"""MMYOLO's YOLOv8 head, with its weights and their names, and a loss that suits small lesions."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.dist import get_world_size
from mmengine.structures import InstanceData
from mmyolo.models.dense_heads import YOLOv8Head, YOLOv8HeadModule
from mmyolo.registry import MODELS
from torch import Tensor, nn

from mmleafdet.models.losses import NWDLoss


@MODELS.register_module()
class LeafYOLOv8HeadModule(YOLOv8HeadModule):
    """Decodes box sides in fp32 under autocast too, and in training leaves the decoding to the loss."""

    def forward_single(self, x: Tensor, cls_pred: nn.Module, reg_pred: nn.Module) -> tuple[Tensor, Tensor]:
        """Class logits, (B, classes, H, W), and the sides in strides, (B, 4, H, W), or in training their logits."""
        sides = reg_pred(x)
        return cls_pred(x), sides if self.training else self.expected_sides(sides)

    def expected_sides(self, logits: Tensor) -> Tensor:
        """From (N, 4 * reg_max, ...) logits over the bins to (N, 4, ...) distances in strides."""
        bins = self.proj.view(-1, *[1] * (logits.ndim - 2))
        return (logits.float().unflatten(1, (4, self.reg_max)).softmax(2) * bins).sum(2)


def _by_point(maps: Sequence[Tensor]) -> Tensor:
    """From (B, C, H, W) maps, one a level, to (B, points, C)."""
    return torch.cat([level.flatten(2).transpose(1, 2) for level in maps], dim=1)


@MODELS.register_module()
class LeafYOLOv8Head(YOLOv8Head):
    """YOLOv8's three losses, with the box terms computed on the positives alone and on boxes in pixels.

    ``train_cfg.assigner`` is a ``LesionAssigner``, and ``head_module`` a ``LeafYOLOv8HeadModule``.
    """

    def loss_by_feat(
        self,
        cls_scores: Sequence[Tensor],
        side_logits: Sequence[Tensor],
        batch_gt_instances: Sequence[InstanceData],
        *unused: Any,
    ) -> dict[str, Tensor]:
        logits, sides = _by_point(cls_scores).float(), _by_point(side_logits)
        sizes = [level.shape[2:] for level in cls_scores]
        priors = torch.cat(self.prior_generator.grid_priors(sizes, device=logits.device, with_stride=True))
        boxes = torch.cat([truth.bboxes for truth in batch_gt_instances])
        labels = torch.cat([truth.labels for truth in batch_gt_instances])
        counts = torch.tensor([len(truth) for truth in batch_gt_instances])
        photos = torch.repeat_interleave(counts).to(labels.device, non_blocking=True)

        with torch.no_grad():
            every_box = self.decode(_by_point([self.head_module.expected_sides(x) for x in side_logits]), priors)
        photo, point, box, quality = self.assigner(every_box, logits, priors[:, :2], boxes, labels, photos)

        targets = torch.zeros_like(logits).index_put_((photo, point, labels[box]), quality)
        sides, priors, boxes = sides[photo, point].float(), priors[point], boxes[box]
        losses = dict(
            loss_cls=self.loss_cls(logits, targets).sum(),
            loss_bbox=self._box_loss(sides, priors, boxes, quality),
            loss_dfl=self._distribution_loss(sides, priors, boxes, quality),
        )
        # As in every YOLO, the loss is a sum over the photos of all processes, and not a mean.
        scale = len(logits) * get_world_size() / quality.sum().clamp(min=1)
        return {name: loss * scale for name, loss in losses.items()}

    @staticmethod
    def decode(sides: Tensor, priors: Tensor) -> Tensor:
        """Boxes in pixels, from (..., 4) distances in strides and priors of x, y, stride, stride."""
        centres, strides = priors[:, :2], priors[:, 2:]
        return torch.cat([centres - sides[..., :2] * strides, centres + sides[..., 2:] * strides], dim=-1)

    def _box_loss(self, side_logits: Tensor, priors: Tensor, boxes: Tensor, quality: Tensor) -> Tensor:
        predicted = self.decode(self.head_module.expected_sides(side_logits), priors)
        if isinstance(self.loss_bbox, NWDLoss):
            return self.loss_bbox(predicted, boxes, quality, strides=priors[:, 2])
        return self.loss_bbox(predicted, boxes, weight=quality[:, None])

    def _distribution_loss(self, side_logits: Tensor, priors: Tensor, boxes: Tensor, quality: Tensor) -> Tensor:
        bins = self.head_module.reg_max
        sides = torch.cat([priors[:, :2] - boxes[:, :2], boxes[:, 2:] - priors[:, :2]], dim=1) / priors[:, 2:3]
        sides = sides.clamp(0, bins - 1.01).flatten()
        return self.loss_dfl(
            side_logits.reshape(-1, bins), sides, quality.repeat_interleave(4), reduction_override="sum"
        )
