"""Squeeze-and-excitation. Hu, Shen and Sun 2018, "Squeeze-and-Excitation Networks"."""

from mmdet.models.layers import SELayer
from mmyolo.registry import MODELS


@MODELS.register_module()
class SE(SELayer):
    """MMDetection's layer, which it does not register. The hidden width is ``channels // ratio``."""
