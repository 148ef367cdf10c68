"""What a model costs: parameters, operations, bytes and time."""

import io
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
from mmdet.structures import DetDataSample
from torch import Tensor, nn

_TIMING_SECONDS = 1.0


def storable_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """Weights as they are kept for use: on the CPU, in fp16. BatchNorm's variances can overflow that, and stay."""
    return {
        name: (value.half() if value.is_floating_point() and "running_" not in name else value.clone()).cpu()
        for name, value in weights.items()
    }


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


def _latency_ms(forward: Callable[[], Any], device: torch.device) -> float:
    times: list[float] = []
    while len(times) < 5 or sum(times[2:]) < _TIMING_SECONDS:
        start = time.perf_counter()
        forward()
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[2:])


@torch.no_grad()
def measure_cost(model: nn.Module, imgsz: int) -> dict[str, float]:
    """The cost of the network alone, in fp32, on one square input. The model must be in evaluation mode."""
    device = next(model.parameters()).device
    inputs = torch.rand(1, imgsz, imgsz, 3, generator=torch.Generator().manual_seed(0)).permute(0, 3, 1, 2).to(device)
    samples = [DetDataSample(metainfo=dict(img_shape=(imgsz, imgsz)))]

    def forward() -> Any:
        return model(inputs, samples, mode="tensor")

    stored = io.BytesIO()
    torch.save(storable_weights(model.state_dict()), stored)
    latency_ms = _latency_ms(forward, device)
    return dict(
        params=count_parameters(model),
        gflops=count_flops(model, forward) / 1e9,
        size_mb=stored.tell() / 2**20,
        latency_ms=latency_ms,
        fps=1000 / latency_ms,
    )
