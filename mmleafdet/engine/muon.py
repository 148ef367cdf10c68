"""Muon (Jordan et al. 2024, "Muon: An optimizer for hidden layers in neural networks").

Its steps are scaled to AdamW's size, as in Liu et al. 2025, "Muon is Scalable for LLM Training". PyTorch's own Muon
takes no convolutions, and leaves the other parameters to a second optimiser.
"""

from collections import defaultdict
from typing import Any

import torch
from mmyolo.registry import OPTIMIZERS
from torch import Tensor

from mmleafdet.engine.machine import has_native_bf16

_ADAMW_STEP_RMS = 0.2


def orthogonalised(matrices: Tensor) -> Tensor:
    """(N, rows, columns), with every singular value moved to about 1 by five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    x = x.bfloat16() if has_native_bf16(x.device) else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315), x, beta=3.4445)
    return x.to(matrices.dtype)


@OPTIMIZERS.register_module()
class LeafMuon(torch.optim.AdamW):
    """Orthogonalised Nesterov momentum for the groups of kind "weights", and AdamW for the others."""

    def __init__(self, params: Any, lr: float, momentum: float, weight_decay: float) -> None:
        super().__init__(params, lr, betas=(momentum, 0.999), weight_decay=weight_decay, foreach=True)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            if group.get("kind") == "weights":
                self._step_weights(group)
        super().step()

    def _step_weights(self, group: dict[str, Any]) -> None:
        weights, momentum = [weight for weight in group["params"] if weight.grad is not None], group["betas"][0]
        for weight in weights:
            if not self.state[weight]:  # AdamW loads no state that lacks a step
                self.state[weight] = dict(step=torch.tensor(0.0), exp_avg=torch.zeros_like(weight))
        gradients, means = [weight.grad for weight in weights], [self.state[weight]["exp_avg"] for weight in weights]
        torch._foreach_lerp_(means, gradients, 1 - momentum)
        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])

        by_shape = defaultdict(list)
        for weight, direction in zip(weights, torch._foreach_lerp(gradients, means, momentum), strict=True):
            # With the input channels last, a channels-last kernel flattens without a copy.
            by_shape[weight.shape].append((weight.movedim(1, -1), direction.movedim(1, -1)))
            weight.grad = None  # so that AdamW passes it by
        for pairs in by_shape.values():
            targets, directions = zip(*pairs, strict=True)
            steps = orthogonalised(torch.stack(directions).flatten(2))
            size = group["lr"] * _ADAMW_STEP_RMS * max(steps.shape[1:]) ** 0.5
            torch._foreach_add_(targets, steps.reshape(-1, *targets[0].shape).unbind(), alpha=-size)
