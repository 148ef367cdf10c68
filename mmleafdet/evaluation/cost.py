"""What a model costs: parameters, operations, bytes and time."""

import io
from collections.abc import Callable
from typing import Any

import torch
from mmdet.structures import DetDataSample
from torch import Tensor, nn

from mmleafdet.core.timing import latency
from mmleafdet.data.problems import counted


def rounded_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Weights as they are kept for use, in fp16. BatchNorm's variances can overflow that, and stay."""
    return {
        name: value.half() if value.is_floating_point() and "running_" not in name else value.clone()
        for name, value in weights.items()
    }


def storable_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: value.cpu() for name, value in rounded_weights(weights).items()}


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{device}, {torch.cuda.get_device_name(device)}"
    return f"CPU, {torch.backends.cpu.get_cpu_capability()}, {counted(torch.get_num_threads(), 'thread')}"


def count_parameters(model: nn.Module) -> int:
    return sum(parameter.numel() for parameter in model.parameters())


def count_flops(model: nn.Module, forward: Callable[[], Any]) -> int:
    """Twice the multiply-adds of the convolution and linear layers that ``forward`` runs, as they are defined."""
    counts = []

    def count(layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        positions = inputs[0] if getattr(layer, "transposed", False) else output
        counts.append(2 * positions.numel() * layer.get_parameter("weight")[0].numel())

    layers = [layer for layer in model.modules() if isinstance(layer, nn.modules.conv._ConvNd | nn.Linear)]
    hooks = [layer.register_forward_hook(count) for layer in layers]
    forward()
    for hook in hooks:
        hook.remove()
    return sum(counts)


def _forward_on(model: nn.Module, input_size: tuple[int, int]) -> Callable[[], None]:
    device, shape = next(model.parameters()).device, input_size[::-1]
    inputs = torch.rand(1, *shape, 3, generator=torch.Generator().manual_seed(0)).permute(0, 3, 1, 2).to(device)
    samples = [DetDataSample(metainfo=dict(img_shape=shape))]

    @torch.no_grad()
    def forward() -> None:
        model(inputs, samples, mode="tensor")
        torch.get_device_module(device).synchronize()

    return forward


def measure_size(model: nn.Module, input_size: tuple[int, int]) -> dict[str, Any]:
    """``params``, and ``gflops`` on an input of this (width, height). The model must be in evaluation mode."""
    return dict(params=count_parameters(model), gflops=count_flops(model, _forward_on(model, input_size)) / 1e9)


def measure_cost(model: nn.Module, imgsz: int) -> dict[str, Any]:
    """The cost of the network alone, in fp32, on one square input."""
    stored = io.BytesIO()
    torch.save(storable_weights(model.state_dict()), stored)
    about = dict(imgsz=imgsz, runtime="PyTorch fp32", device=describe_device(next(model.parameters()).device))
    timing = latency(_forward_on(model, (imgsz, imgsz)))
    return measure_size(model, (imgsz, imgsz)) | dict(size_mb=stored.tell() / 2**20) | timing | about
