"""What the machine offers: the device, its precision, and loader processes."""

import ctypes
import os
import platform
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import torch
from mmengine.model import BaseDataPreprocessor
from torch import nn

from mmleafdet.core.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def pick_device(name: str | None = None) -> torch.device:
    """The named device, such as "cpu", "cuda:1" or "1", or else the best one."""
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    usable = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    full_name = "cuda:0" if name == "cuda" else f"cuda:{name}" if name.isdigit() else name
    if full_name not in usable:
        raise InputError(f"--device {name}: PyTorch sees no such device. It sees: {', '.join(usable)}.")
    return torch.device(full_name)


def has_native_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return torch.cpu._is_avx512_bf16_supported()


def machine_values(recipe: Mapping[str, Any], device: torch.device) -> dict[str, Any]:
    """The values that a config links to for this machine."""
    cuda, native = device.type == "cuda", has_native_bf16(device)
    # Emulated bf16 is many times slower than fp32, so a CPU without it mixes precisions only when told to.
    mixed = (cuda or native) if recipe["amp"] is None else recipe["amp"]
    cores = max(1, (os.process_cpu_count() or 1) // max(1, torch.cuda.device_count() if cuda else 1))
    # On a few cores, a loader process only takes them from the network.
    workers = recipe["workers"] if recipe["workers"] is not None else min(8, cores - 1 if cuda else cores // 8)
    precision = "fp32" if not mixed else "fp16" if cuda and not native else "bf16"
    return dict(precision=precision, workers=workers, keep_workers=workers > 0, pin_memory=cuda)


def place(model: nn.Module, device: torch.device) -> nn.Module:
    """Move a model to the device, in the memory layout that its convolutions are quickest in."""
    for module in model.modules():
        if isinstance(module, nn.SiLU):
            module.inplace = False  # its backward pass needs the input, so autograd would copy that first
        elif isinstance(module, BaseDataPreprocessor):
            module._non_blocking = True  # or each photo's boxes wait for the GPU
    return model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def tune_process(device: torch.device) -> None:
    """Make this process quick and repeatable on the device."""
    if device.type == "cuda":
        torch.cuda.set_device(device)
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        # In that mode torchvision swaps RoIAlign for a Python version, which asks for over 100 GiB.
        vars(import_module("torchvision.ops.roi_align"))["_roi_align"] = torch.ops.torchvision.roi_align
    elif platform.libc_ver()[0] == "glibc":
        # glibc hands each large tensor back to the kernel, which has to zero its pages again in the next step.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
