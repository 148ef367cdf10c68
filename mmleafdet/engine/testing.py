"""Scoring a checkpoint in PyTorch, as validation does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import is_main_process

from mmleafdet.engine.building import load_trained
from mmleafdet.engine.checkpoint import load_checkpoint
from mmleafdet.engine.detecting import detect
from mmleafdet.engine.machine import tune_process
from mmleafdet.evaluation.cost import measure_cost
from mmleafdet.reports.test_results import Request, Trial


def test_checkpoint(
    request: Request, device: torch.device, config_path: Path | None, options: Mapping[str, Any], tta: bool = False
) -> tuple[dict[str, Any], Path] | None:
    """The content of ``metrics.json``, and the folder that it is in. Of several processes, only the first has them."""
    tune_process(device)
    checkpoint = load_checkpoint(request.model)
    trial = Trial(request, checkpoint.card())
    trained = load_trained(checkpoint, device, config_path, options, trial.dataset.most_boxes())
    detections = detect(trained, trial.samples, tta)
    if not is_main_process():
        return None
    imgsz = trained.config["test_dataloader"]["dataset"]["imgsz"]
    return trial.finish(detections, measure_cost(trained.model, imgsz) | dict(tta=tta)), trial.folder
