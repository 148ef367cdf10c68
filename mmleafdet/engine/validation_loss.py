"""The training loss on the validation photos."""

from typing import Any

import torch
from mmengine.dist import all_gather_object
from mmengine.structures import InstanceData


@torch.no_grad()
def validation_loss(model: Any, loader: Any, train_batch: int) -> float:
    """The mean over the photos, on the scale of a training batch of ``train_batch`` photos."""
    dataset, total, photos = loader.dataset, 0.0, 0
    is_yolo = hasattr(getattr(model, "bbox_head", None), "head_module")
    model.eval()
    if is_yolo:
        model.bbox_head.head_module.training = True  # for its outputs' form; its norms stay as they are
    for batch in loader:
        for sample in batch["data_samples"]:
            boxes, labels = dataset.fitted_boxes(sample.img_id), dataset.samples[sample.img_id].labels
            sample.gt_instances = InstanceData(bboxes=torch.tensor(boxes).float(), labels=torch.tensor(labels))
            del sample.ignored_instances  # empty, but anchor heads would ask for its boxes
        loss = model.parse_losses(model(**model.data_preprocessor(batch), mode="loss"))[0].item()
        # A YOLO's loss is a sum over its photos, and the others' a mean.
        total, photos = total + loss * (train_batch if is_yolo else len(batch["inputs"])), photos + len(batch["inputs"])
    model.eval()
    totals, counts = zip(*all_gather_object((total, photos)), strict=True)
    return sum(totals) / sum(counts)
