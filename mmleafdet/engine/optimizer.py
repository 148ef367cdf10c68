"""Parameter groups, and the optimiser step with mixed precision and summed gradients."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.optim import OptimWrapper
from mmyolo.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS, OPTIMIZERS
from torch import Tensor, nn

from mmleafdet.core.errors import InputError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def parameter_groups(model: nn.Module) -> list[dict[str, Any]]:
    """Each trainable parameter once. Only the weights of convolutions and linear layers decay."""
    groups: dict[str, list[nn.Parameter]] = {"weights": [], "scales": [], "biases": []}
    for name, parameter in model.named_parameters():
        owner, _, own_name = name.rpartition(".")
        is_norm = isinstance(model.get_submodule(owner), nn.LayerNorm)
        is_weight = own_name == "weight" and parameter.ndim > 1 and not is_norm
        if parameter.requires_grad:
            groups["weights" if is_weight else "biases" if own_name == "bias" else "scales"].append(parameter)
    no_decay = dict(weight_decay=0.0)
    return [dict(params=group, kind=kind) | ({} if kind == "weights" else no_decay) for kind, group in groups.items()]


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class LeafOptimConstructor:
    """Builds the optimiser over ``parameter_groups``. For Adam and AdamW, ``momentum`` is the first beta.

    MMYOLO's constructor skips parameters that are not named weight or bias, and lets AdamW decay the norms.
    """

    def __init__(self, optim_wrapper_cfg: dict, paramwise_cfg: dict | None = None) -> None:
        if paramwise_cfg:
            raise InputError("optim_wrapper.paramwise_cfg needs constructor='DefaultOptimWrapperConstructor'.")
        self.config = optim_wrapper_cfg

    def __call__(self, model: nn.Module) -> OptimWrapper:
        options = dict(self.config["optimizer"])
        if options["type"] in ("Adam", "AdamW"):
            options = dict(betas=(options.pop("momentum"), 0.999), fused=True) | options
        elif options["type"] == "SGD":
            options = dict(nesterov=True, foreach=True) | options
        optimizer = OPTIMIZERS.build(
            dict(options, params=[group for group in parameter_groups(model) if group["params"]])
        )
        return OPTIM_WRAPPERS.build(dict(self.config, optimizer=optimizer))


@OPTIM_WRAPPERS.register_module()
class LeafOptimWrapper(OptimWrapper):
    """Sums the gradients of ``accumulate`` batches, where MMEngine averages them, and mixes precisions on a CPU too.

    Args:
        precision: "fp32", "bf16" or "fp16", of the forward pass.
    """

    def __init__(
        self, optimizer: torch.optim.Optimizer, precision: str = "fp32", clip_grad: dict | None = None
    ) -> None:
        super().__init__(optimizer, clip_grad=clip_grad)
        self.base_param_settings = None
        self.device_type = optimizer.param_groups[0]["params"][0].device.type
        self.dtype = DTYPES[precision]
        self.scaler = torch.amp.GradScaler(self.device_type, enabled=precision == "fp16")
        self.accumulate = 1  # ScheduleHook ramps it up
        self.pending = 0
        self.steps = 0
        self.to_log: dict[str, Tensor] = {}

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with torch.autocast(self.device_type, self.dtype, enabled=self.dtype != torch.float32):
            yield

    def update_params(self, loss: Tensor, *unused: Any, **unused_options: Any) -> None:
        self.scaler.scale(loss).backward()
        self.pending += 1
        if self.pending >= self.accumulate:
            self.scaler.unscale_(self.optimizer)
            if self.clip_grad_kwargs:
                norm = self.clip_func(self._learning(), **self.clip_grad_kwargs)
                self.to_log = {} if norm is None else {self.grad_name: norm}
            self.scaler.step(self.optimizer)
            self.scaler.update()
            self.zero_grad()
            self.pending, self.steps = 0, self.steps + 1
        elif self.pending == 1 and self.device_type == "cuda":
            self._copy_gradients()

    def _learning(self) -> list[Any]:
        return [each for group in self.param_groups for each in group["params"] if each.grad is not None]

    def _copy_gradients(self) -> None:
        """A CUDA graph hands out its own buffers as gradients, and its next pass would overwrite them."""
        parameters = self._learning()
        for parameter, copy in zip(parameters, torch._foreach_mul([each.grad for each in parameters], 1), strict=True):
            parameter.grad = copy

    def state_dict(self) -> dict:
        return dict(optimizer=self.optimizer.state_dict(), scaler=self.scaler.state_dict(), steps=self.steps)

    def load_state_dict(self, state_dict: dict) -> None:
        self.optimizer.load_state_dict(state_dict["optimizer"])
        self.steps = state_dict["steps"]
        if state_dict["scaler"]:
            self.scaler.load_state_dict(state_dict["scaler"])
