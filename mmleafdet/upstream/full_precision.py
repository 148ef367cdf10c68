"""Under autocast, mmdet computes box coordinates in the precision of the feature maps.

In bf16, coordinates above 256 px are 2 px apart, which is much of a small lesion.
"""

from typing import Any

import torch
from mmdet.models.dense_heads.base_dense_head import BaseDenseHead
from mmdet.models.roi_heads import BaseRoIExtractor, BBoxHead
from torch import nn
from torch.utils._pytree import tree_map_only


def _to_fp32(tensors: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda tensor: tensor.float(), tensors)


def keep_boxes_in_fp32(model: nn.Module) -> None:
    """Cast what each head puts out, and the features whose type the RoI coordinates take."""
    for module in model.modules():
        if isinstance(module, BaseDenseHead | BBoxHead):
            module.register_forward_hook(lambda _module, _inputs, outputs: _to_fp32(outputs))
        elif isinstance(module, BaseRoIExtractor):
            module.register_forward_pre_hook(lambda _module, inputs: _to_fp32(inputs))
