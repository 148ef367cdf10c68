"""The registered dataset, its samplers and its transforms."""

import mmleafdet.upstream  # noqa: F401  # isort: skip

import mmdet.datasets  # noqa: F401
import mmyolo.datasets  # noqa: F401

from mmleafdet.datasets.crops import LeafCrops
from mmleafdet.datasets.leaf_dataset import LeafDataset
from mmleafdet.datasets.loading import LetterboxPhoto, OpenPhoto
from mmleafdet.datasets.mosaic import LeafMosaic
from mmleafdet.datasets.samplers import SameShapeBatchSampler, SeededSampler

__all__ = [
    "LeafCrops",
    "LeafDataset",
    "LeafMosaic",
    "LetterboxPhoto",
    "OpenPhoto",
    "SameShapeBatchSampler",
    "SeededSampler",
]
