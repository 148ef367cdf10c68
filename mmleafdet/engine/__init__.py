"""Setting up and running training and testing."""

import mmleafdet.upstream  # noqa: F401  # isort: skip

from mmleafdet.engine.hooks import LeafCheckpointHook, ScheduleHook
from mmleafdet.engine.loop import LeafTrainLoop
from mmleafdet.engine.metric import LeafMetric
from mmleafdet.engine.muon import LeafMuon
from mmleafdet.engine.optimizer import LeafOptimConstructor, LeafOptimWrapper
from mmleafdet.engine.terminal import TerminalHook

__all__ = [
    "LeafCheckpointHook",
    "LeafMetric",
    "LeafMuon",
    "LeafOptimConstructor",
    "LeafOptimWrapper",
    "LeafTrainLoop",
    "ScheduleHook",
    "TerminalHook",
]
