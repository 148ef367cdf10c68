"""Running a trained model over labelled photos, as validation does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from mmengine.runner import Runner

from mmleafdet.core.detections import Detections
from mmleafdet.core.nms import suppress
from mmleafdet.data.dataset import Sample
from mmleafdet.data.progress import track
from mmleafdet.datasets import LeafDataset
from mmleafdet.engine.building import TrainedModel
from mmleafdet.engine.distributed import gather_in_order
from mmleafdet.engine.metric import to_detections
from mmleafdet.upstream.safe_building import registries_only

_TTA_IOU = 0.6


@torch.no_grad()
def detect(trained: TrainedModel, samples: Sequence[Sample], tta: bool = False) -> list[Detections]:
    """Each photo's detections down to the score floor. With ``tta``, merged with those of its mirror image."""
    model: Any = trained.model
    loader_config = dict(trained.config["test_dataloader"])
    options: Any = {key: value for key, value in loader_config.pop("dataset").items() if key != "type"}
    with registries_only():
        dataset = LeafDataset(**options | dict(samples=samples, cache_gb=0))
        loader = Runner.build_dataloader(dict(loader_config, dataset=dataset), seed=0)
    found = {}
    for batch in track(loader, "Detecting", len(loader)):
        for result in model.test_step(batch):
            found[result.img_id] = to_detections(result.to_dict())
        if tta:
            for pixels, photo in zip(batch["inputs"], batch["data_samples"], strict=True):
                width = round(photo.ori_shape[1] * photo.scale_factor[0])
                pixels[..., :width] = pixels[..., :width].flip(-1)  # the padding stays on the right
            for result in model.test_step(batch):
                mirrored = to_detections(result.to_dict())
                found[result.img_id] = _merge_mirrored(found[result.img_id], mirrored, result.ori_shape[1])
    return gather_in_order(found)


def _merge_mirrored(plain: Detections, mirrored: Detections, width: int) -> Detections:
    turned_back = mirrored.xyxy[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [width, 0, width, 0]
    return suppress(Detections.joined([plain, replace(mirrored, xyxy=turned_back.astype(np.float32))]), _TTA_IOU)
