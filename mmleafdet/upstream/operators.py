"""mmdet imports ``mmcv._ext``, the compiled operators, which have no wheel for a current PyTorch.

This provides the module from ``torchvision.ops``. A compiled mmcv is left alone.
"""

import importlib.machinery
import importlib.util
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

import torch
import torchvision
from torch import Tensor

NAME = "mmcv._ext"


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    """The indices to keep, best first. ``offset`` is added to each width and height."""
    boxes = boxes.float()  # torchvision has no bf16 kernel
    return torchvision.ops.nms(boxes + boxes.new_tensor([0, 0, offset, offset]), scores.float(), iou_threshold)


def _focal_loss(logits: Tensor, labels: Tensor, class_weights: Tensor, gamma: float, alpha: float) -> Tensor:
    """The loss, (N, C), for (N,) labels among which C means background."""
    targets = labels[:, None] == torch.arange(logits.shape[1], device=logits.device)
    loss = torchvision.ops.sigmoid_focal_loss(logits, targets.to(logits.dtype), alpha, gamma)
    return loss * class_weights[labels, None] if class_weights.numel() else loss


def sigmoid_focal_loss_forward(logits: Tensor, labels: Tensor, weights: Tensor, out: Tensor, **options: float) -> None:
    out.copy_(_focal_loss(logits, labels, weights, **options))


def sigmoid_focal_loss_backward(logits: Tensor, labels: Tensor, weights: Tensor, out: Tensor, **options: float) -> None:
    with torch.enable_grad():
        logits = logits.detach().requires_grad_()
        (gradient,) = torch.autograd.grad(_focal_loss(logits, labels, weights, **options).sum(), logits)
    out.copy_(gradient)


class _Operators(ModuleType):
    """mmcv checks at import that every operator exists, so a missing one can only fail when it is called."""

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("__"):
            raise AttributeError(name)

        def missing(*args: Any, **kwargs: Any) -> NoReturn:
            mend = "Set use_torchvision=True on the RoIAlign layer" if name == "roi_align_forward" else "Do without it"
            raise NotImplementedError(f"The operator {name} is not in mmcv-lite. {mend}, or compile mmcv 2.0.1.")

        return missing


def install() -> None:
    if importlib.util.find_spec(NAME):
        return
    module = _Operators(NAME)
    module.__spec__ = importlib.machinery.ModuleSpec(NAME, loader=None)
    for operator in (nms, sigmoid_focal_loss_forward, sigmoid_focal_loss_backward):
        setattr(module, operator.__name__, operator)
    sys.modules[NAME] = module
