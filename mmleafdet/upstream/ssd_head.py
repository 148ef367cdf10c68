"""mmdet 3.3.0's ``SSDHead`` cannot predict, and learns nothing from a photo with no box."""

from typing import Any

import torch.nn.functional as F
from mmdet.models.dense_heads import SSDHead
from mmyolo.registry import MODELS
from torch import Tensor


@MODELS.register_module()
class MendedSSDHead(SSDHead):
    """``SSDHead``, which also mines ``empty_photo_negatives`` hard negatives from each healthy leaf."""

    loss_cls = None  # predict_by_feat reads it

    def __init__(self, *args: Any, empty_photo_negatives: int = 16, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.empty_photo_negatives = empty_photo_negatives

    def loss_by_feat_single(
        self, cls_score: Tensor, bbox_pred: Tensor, anchor: Tensor, labels: Tensor, *targets: Tensor, avg_factor: int
    ) -> tuple[Tensor, Tensor]:
        loss_cls, loss_bbox = super().loss_by_feat_single(cls_score, bbox_pred, anchor, labels, *targets, avg_factor)
        if (labels == self.num_classes).all():
            hardest = F.cross_entropy(cls_score, labels, reduction="none").topk(self.empty_photo_negatives).values
            loss_cls = loss_cls + hardest.sum() / avg_factor
        return loss_cls, loss_bbox
