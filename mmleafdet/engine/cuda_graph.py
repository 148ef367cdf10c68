"""A small network leaves a GPU waiting for Python. A CUDA graph launches a whole pass at once."""

from typing import Any

import torch
from mmdet.models.utils import unpack_gt_instances
from mmengine.dist import get_world_size
from torch import Tensor, nn

from mmleafdet.engine.building import has_own_blocks
from mmleafdet.models.dense_heads import LeafYOLOv8Head

# The graph keeps its activations, and an epoch's last batch needs its own beside them.
_MOST_MEMORY_SHARE = 0.3


def can_be_replayed(model: Any) -> bool:
    """A user's own block may branch on its data, which a graph would freeze."""
    on_one_gpu = next(model.parameters()).is_cuda and get_world_size() == 1
    return on_one_gpu and isinstance(getattr(model, "bbox_head", None), LeafYOLOv8Head) and not has_own_blocks(model)


def replay_in_training(model: Any, shape: tuple[int, ...], dtype: torch.dtype) -> None:
    """Record the network's two passes for batches of this shape. Other shapes, and the loss, run as before."""
    network = nn.Sequential(model.backbone, model.neck, model.bbox_head.head_module)
    before = {name: value.clone() for name, value in model.state_dict().items()}
    pixels = torch.rand(shape, device=next(model.parameters()).device)
    model.train()
    with torch.autocast("cuda", dtype, enabled=dtype != torch.float32, cache_enabled=False):
        if fits := _memory_share(network, pixels) < _MOST_MEMORY_SHARE:
            torch.cuda.make_graphed_callables(network, (pixels,), num_warmup_iters=2, allow_unused_input=True)
    model.load_state_dict(before)  # those passes have moved BatchNorm's statistics
    unrecorded = model.loss

    def loss(inputs: Tensor, samples: list) -> dict[str, Tensor]:
        if not (fits and model.training and inputs.shape == shape):
            return unrecorded(inputs, samples)
        return model.bbox_head.loss_by_feat(*network(inputs), *unpack_gt_instances(samples))

    model.loss = loss


def _memory_share(network: nn.Module, pixels: Tensor) -> float:
    network(pixels)
    return torch.cuda.max_memory_allocated() / (torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved())
