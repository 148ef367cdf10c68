"""Adaptive average pooling that exports to ONNX and has a deterministic backward pass on CUDA."""

import torch
from torch import Tensor


def _averaging_matrix(length: int, cells: int, like: Tensor) -> Tensor:
    """(cells, length). Cell i is the mean from floor(i * length / cells) up to ceil((i + 1) * length / cells)."""
    cell = torch.arange(cells, device=like.device)[:, None]
    position = torch.arange(length, device=like.device)
    inside = ((position + 1) * cells > cell * length) & (position * cells < (cell + 1) * length)
    return inside.to(like.dtype) / inside.sum(1, keepdim=True)


def adaptive_average(x: Tensor, height: int, width: int) -> Tensor:
    """``adaptive_avg_pool2d`` of (B, C, H, W), to a smaller or a larger size, as two matrix products."""
    x = x.permute(0, 2, 3, 1)

    def along_height(x: Tensor) -> Tensor:
        return (_averaging_matrix(x.shape[1], height, x) @ x.flatten(2)).unflatten(2, x.shape[2:])

    def along_width(x: Tensor) -> Tensor:
        return _averaging_matrix(x.shape[2], width, x) @ x

    # The product along the height is the quicker one, so it takes the larger map.
    x = along_width(along_height(x)) if height < x.shape[1] else along_height(along_width(x))
    return x.permute(0, 3, 1, 2)
