"""The registered networks and their parts."""

import mmleafdet.upstream  # isort: skip

import mmdet.models  # noqa: F401
import mmyolo.models  # noqa: F401

import mmleafdet.upstream.ssd_head  # noqa: F401
from mmleafdet.models import backbones, dense_heads, layers, losses, necks, task_modules

__all__ = ["backbones", "dense_heads", "layers", "losses", "necks", "task_modules"]
