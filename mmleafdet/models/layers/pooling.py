"""Averages over a (B, C, H, W) map, and products and sums with what they give.

These primitives differ between training and export. PyTorch is quickest, above all in the backward pass, on a
B x H x W x C view of a channels-last map. A runtime would carry out each such view as a copy.
"""

from collections.abc import Callable

import torch
from torch import Tensor


def mean_along(x: Tensor, dim: int) -> Tensor:
    """The mean over the height (2) or the width (3), which stays as an axis of 1."""
    if torch.onnx.is_in_onnx_export():
        return x.mean(dim, keepdim=True)
    # The backward pass of a mean would divide the whole map.
    return (x.permute(0, 2, 3, 1).sum(dim - 1, keepdim=True) / x.shape[dim]).permute(0, 3, 1, 2)


def channel_means(x: Tensor) -> Tensor:
    """(B, C, 1, 1), in fp32."""
    if torch.onnx.is_in_onnx_export():
        return x.mean((2, 3), keepdim=True)
    return mean_along(mean_along(x, 2).float(), 3)


def times(x: Tensor, factors: Tensor) -> Tensor:
    """``factors`` has one value for each channel, or for each channel and row or column."""
    return _broadcast(torch.mul, x, factors)


def plus(x: Tensor, terms: Tensor) -> Tensor:
    return _broadcast(torch.add, x, terms)


def _broadcast(operation: Callable[[Tensor, Tensor], Tensor], x: Tensor, small: Tensor) -> Tensor:
    if torch.onnx.is_in_onnx_export():
        return operation(x, small)
    small = small.to(x.dtype).permute(0, 2, 3, 1)
    if small.shape[1:3] == (1, 1):  # a whole row broadcasts in long vectors, which 16 channels do not fill
        small = small.expand(-1, -1, x.shape[3], -1)
    return operation(x.permute(0, 2, 3, 1), small.contiguous()).permute(0, 3, 1, 2)


def adaptive_average(x: Tensor, height: int, width: int) -> Tensor:
    """``adaptive_avg_pool2d``, to a smaller or a larger size. As matrix products it exports, and is deterministic."""
    # The product along the height is the quicker one, so it takes the larger map.
    for dim, cells in ((2, height), (3, width)) if height < x.shape[2] else ((3, width), (2, height)):
        x = _average_along(x, dim, cells)
    return x


def _averaging_matrix(length: int, cells: int, like: Tensor) -> Tensor:
    """(cells, length). Cell i is the mean from floor(i * length / cells) up to ceil((i + 1) * length / cells)."""
    cell = torch.arange(cells, device=like.device)[:, None]
    position = torch.arange(length, device=like.device)
    inside = (((position + 1) * cells > cell * length) & (position * cells < (cell + 1) * length)).to(
        torch.promote_types(like.dtype, torch.float32)
    )
    return (inside / inside.sum(1, keepdim=True)).to(like.dtype)


def _average_along(x: Tensor, dim: int, cells: int) -> Tensor:
    matrix = _averaging_matrix(x.shape[dim], cells, x)
    if torch.onnx.is_in_onnx_export():
        return matrix @ x if dim == 2 else x @ matrix.transpose(0, 1)
    x = x.permute(0, 2, 3, 1)
    stacked = x.flatten(dim).flatten(0, dim - 2)
    # matmul would fold the batch into a transposed copy, and hand its gradient back in another layout.
    averaged = torch.bmm(matrix.expand(len(stacked), -1, -1), stacked)
    return averaged.view(*x.shape[: dim - 1], cells, *x.shape[dim:]).permute(0, 3, 1, 2)
