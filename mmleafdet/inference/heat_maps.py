"""Class activation maps: where a layer's channels, weighted in one of three ways, are most active.

Selvaraju et al. 2017, "Grad-CAM"; Muhammad and Yeasin 2020, "Eigen-CAM".
"""

from typing import Any

import cv2
import numpy as np
import torch
from mmdet.structures import DetDataSample
from torch import Tensor

from mmleafdet.core.errors import InputError
from mmleafdet.engine.building import TrainedModel
from mmleafdet.inference.graph import Graph, as_rgb_batch, by_prior, normalised


def heat_map(trained: TrainedModel, photo: np.ndarray, layer: str, method: str, label: int | None = None) -> np.ndarray:
    """A map from 0 to 1, of the size at which the model sees the photo.

    Grad-CAM explains the sum of the scores above the model's threshold, or if there is none the best score; with
    ``label``, only those of that class. A layer with several outputs, as the neck has, gives the sum of their maps.
    """
    card = trained.checkpoint.card()
    letterbox = card.letterbox((photo.shape[1], photo.shape[0]))
    rgb = as_rgb_batch([letterbox.pad(letterbox.fit(photo))], next(trained.model.parameters()).device)
    levels, scores = _run(trained, rgb.requires_grad_(), layer)
    scores = scores if label is None else scores[:, label]
    target = scores[scores >= min(card.score_threshold, scores.max().item())].sum()
    gradients = torch.autograd.grad(target, levels, allow_unused=True, materialize_grads=True)
    maps = (weighted(level[0].detach(), gradient[0], method) for level, gradient in zip(levels, gradients, strict=True))
    total = np.sum([cv2.resize(each.cpu().numpy(), letterbox.input_size) for each in maps], axis=0)
    total = total[: letterbox.fitted_size[1], : letterbox.fitted_size[0]]
    return (total - total.min()) / max(np.ptp(total), np.finfo(np.float32).tiny)


def weighted(activations: Tensor, gradients: Tensor, method: str) -> Tensor:
    """From (C, H, W) to (H, W)."""
    cells = activations.flatten(1).T
    if method == "gradcam":
        weights = gradients.mean((1, 2))
    elif method == "randomcam":
        weights = 2 * torch.rand(len(activations), generator=torch.Generator().manual_seed(0)).to(cells) - 1
    else:
        cells = cells - cells.mean(0)
        weights = torch.linalg.svd(cells, full_matrices=False).Vh[0]
        weights = weights * (cells @ weights).pow(3).sum().sign()  # a component has no sign: let the rare side be hot
    return (cells @ weights).relu().view(activations.shape[1:])


def _run(trained: TrainedModel, rgb: Tensor, layer: str) -> tuple[list[Tensor], Tensor]:
    """The layer's maps, and the score of each candidate box for each class."""
    modules, levels = dict(trained.model.named_modules()), []

    def keep(_module: Any, _inputs: Any, outputs: Any) -> Any:
        several = isinstance(outputs, tuple | list)
        kept = list(outputs) if several else [outputs]
        if all(isinstance(each, Tensor) and each.ndim == 4 and len(each) == 1 for each in kept):
            levels.extend(kept)
            return tuple(map(torch.clone, kept)) if several else outputs.clone()  # the next layer may work in place

    if layer not in modules:
        parent = next(
            name for cut in range(1, layer.count(".") + 3) if (name := ".".join(layer.split(".")[:-cut])) in modules
        )
        known = ", ".join(f"{parent}.{name}".lstrip(".") for name, _ in modules[parent].named_children())
        raise InputError(f"{trained.checkpoint.path}: has no layer {layer}. It has: {known or parent}.")
    with modules[layer].register_forward_hook(keep):
        scores = _class_scores(trained.model, rgb, len(trained.checkpoint.classes))
    if not levels:
        raise InputError(f"{trained.checkpoint.path}: the layer {layer} gives no feature map. Try backbone or neck.")
    return levels, scores


def _class_scores(model: Any, rgb: Tensor, classes: int) -> Tensor:
    head = getattr(model, "bbox_head", None)
    if hasattr(head, "head_module"):
        return Graph(model)(rgb)[1][0]
    samples = [DetDataSample(metainfo=dict(img_shape=rgb.shape[2:]))]
    outputs = model(normalised(rgb, model.data_preprocessor), samples, mode="tensor")[0]
    logits = outputs[0] if head is None else by_prior(outputs, head.cls_out_channels)[0]
    return logits.sigmoid() if logits.shape[1] == classes else logits.softmax(1)[:, :classes]
