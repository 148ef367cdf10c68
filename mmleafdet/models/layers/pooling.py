"""Averages over a map that are quick in the channels-last layout, and have a deterministic backward pass on CUDA."""

import torch
from torch import Tensor


def _averaging_matrix(length: int, cells: int, like: Tensor) -> Tensor:
    """(cells, length). Cell i is the mean from floor(i * length / cells) up to ceil((i + 1) * length / cells)."""
    cell = torch.arange(cells, device=like.device)[:, None]
    position = torch.arange(length, device=like.device)
    inside = ((position + 1) * cells > cell * length) & (position * cells < (cell + 1) * length)
    return inside.to(like.dtype) / inside.sum(1, keepdim=True)


def _average_along(x: Tensor, dim: int, cells: int) -> Tensor:
    stacked = x.flatten(dim + 1).flatten(0, dim - 1)
    # matmul would fold the batch into a transposed copy, and hand its gradient back in another layout.
    averaged = torch.bmm(_averaging_matrix(x.shape[dim], cells, x).expand(len(stacked), -1, -1), stacked)
    return averaged.view(*x.shape[:dim], cells, *x.shape[dim + 1 :])


def adaptive_average(x: Tensor, height: int, width: int) -> Tensor:
    """``adaptive_avg_pool2d`` of (B, C, H, W), to a smaller or a larger size, as two matrix products."""
    x = x.permute(0, 2, 3, 1)
    # The product along the height is the quicker one, so it takes the larger map.
    for dim, cells in ((1, height), (2, width)) if height < x.shape[1] else ((2, width), (1, height)):
        x = _average_along(x, dim, cells)
    return x.permute(0, 3, 1, 2)


def channel_means(x: Tensor) -> Tensor:
    """From (B, H, W, C) to (B, 1, 1, C), in fp32."""
    return x.mean(1, keepdim=True).float().mean(2, keepdim=True)


def as_row(values: Tensor, x: Tensor) -> Tensor:
    """Repeat (B, 1, 1, C) along a row of ``x``. A row broadcasts in long vectors, which 16 channels do not fill."""
    return values.to(x.dtype).repeat(1, 1, x.shape[2], 1)
