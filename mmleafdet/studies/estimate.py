"""About how long a run will take, from one timed step."""

import json
import time
from typing import Any

import torch
from mmdet.structures import DetDataSample
from mmengine.structures import InstanceData

from mmleafdet.engine import work_dir
from mmleafdet.engine.building import build_model
from mmleafdet.engine.machine import place
from mmleafdet.engine.optimizer import DTYPES
from mmleafdet.engine.planning import Plan
from mmleafdet.studies.planning import Run
from mmleafdet.upstream.full_precision import keep_boxes_in_fp32

_CPU_PIXELS = 2 * 640**2  # more in a batch gain a CPU little


def seconds_an_epoch(plan: Plan, device: torch.device) -> float:
    loader, dtype = plan.config["train_dataloader"], DTYPES[plan.config["optim_wrapper"]["precision"]]
    imgsz, batch = loader["dataset"]["imgsz"], loader["batch_size"]
    side = loader["dataset"]["pipeline"][0].get("side", imgsz)  # of a crop
    photos = batch if device.type == "cuda" else min(batch, max(2, _CPU_PIXELS // side**2))
    model: Any = place(build_model(plan.config, plan.config_path), device)
    keep_boxes_in_fp32(model)
    for _ in range(2):
        start = time.perf_counter()
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            loss = _loss_on_noise(model, photos, side)
        loss.backward()
        torch.get_device_module(device).synchronize()
    splits = plan.dataset.splits
    # A validation photo takes a forward pass for the scores, and one for the loss.
    passes = len(splits["train"]) + len(splits["val"]) / 2 * (imgsz / side) ** 2
    return (time.perf_counter() - start) / photos * passes


def _loss_on_noise(model: Any, photos: int, side: int) -> torch.Tensor:
    def sample() -> DetDataSample:
        truth = InstanceData(bboxes=torch.tensor([[8.0, 8.0, 40.0, 40.0]]), labels=torch.tensor([0]))
        return DetDataSample(gt_instances=truth, metainfo=dict(img_shape=(side, side)))

    pixels = list(torch.randint(256, (photos, 3, side, side), dtype=torch.uint8))
    batch = model.data_preprocessor(dict(inputs=pixels, data_samples=[sample() for _ in pixels]), True)
    return model.parse_losses(model(**batch, mode="loss"))[0]


def epochs_left(run: Run) -> int:
    history = run.folder / work_dir.HISTORY
    done = len(json.loads(history.read_bytes())) if history.exists() else 0
    return 0 if run.is_finished else run.plan.config["train_cfg"]["max_epochs"] - done
