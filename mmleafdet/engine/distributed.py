"""Several processes on PyTorch's own engine: NCCL on GPUs, and gloo on CPUs, which MMEngine's set-up cannot do."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.dist import all_gather_object, get_world_size
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from torch import nn

from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.engine.machine import pick_device

_VARIABLES = {
    "pytorch": ("RANK", "WORLD_SIZE", "LOCAL_RANK", "MASTER_ADDR"),
    "slurm": ("SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", "MASTER_ADDR"),
}


@contextmanager
def launched(launcher: str, device_name: str | None) -> Iterator[torch.device]:
    """Join the other processes that the launcher has started, and give this one's device."""
    device = pick_device(device_name)
    if launcher == "none":
        yield device
        return
    if missing := [name for name in _VARIABLES[launcher] if name not in os.environ]:
        raise InputError(
            f"--launcher {launcher}: {missing[0]} is not set. Start it by a script such as tools/dist_train.sh."
        )
    rank, world_size, local_rank = (int(os.environ[name]) for name in _VARIABLES[launcher][:3])
    if device.type == "cuda":
        device = pick_device(str(local_rank))
        torch.cuda.set_device(device)
    torch.distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", rank=rank, world_size=world_size)
    try:
        yield device
    finally:
        torch.distributed.destroy_process_group()


def in_step(model: nn.Module) -> nn.Module:
    """Keep the model the same in every process."""
    if get_world_size() == 1:
        return model
    if (device := next(model.parameters()).device).type == "cuda":
        return MMDistributedDataParallel(nn.SyncBatchNorm.convert_sync_batchnorm(model), device_ids=[device])
    return MMDistributedDataParallel(revert_sync_batchnorm(model))  # a YOLO has switched by itself, which needs GPUs


def gather_in_order(found: dict[int, Detections]) -> list[Detections]:
    """Every process's detections by photo. A photo that was repeated, to even out their shares, counts once."""
    everyone = {index: each for share in all_gather_object(found) for index, each in share.items()}
    return [everyone[index] for index in range(len(everyone))]
