"""The registered dataset: one split of the in-memory form."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.dataset import Compose
from mmyolo.registry import DATASETS

from mmleafdet.data.dataset import Sample
from mmleafdet.data.manifest import read_manifest
from mmleafdet.datasets.photo_cache import PhotoCache
from mmleafdet.datasets.samplers import Draw


@DATASETS.register_module()
class LeafDataset(torch.utils.data.Dataset):
    """Gives its pipeline ``img_id``, ``img_path``, ``ori_shape``, the fitted photo as ``img``, and itself.

    Args:
        ann_file: The manifest that a run writes.
        split: The split of that manifest.
        imgsz: The longer side of a fitted photo.
        cache_gb: The most memory to keep fitted photos in.
        samples: Stands in for the manifest.
        lazy_init: Read nothing yet; ``mmdet.apis.init_detector`` asks only for ``metainfo``.
    """

    def __init__(
        self,
        ann_file: str,
        split: str,
        imgsz: int,
        pipeline: Sequence[dict],
        metainfo: dict,
        cache_gb: float = 0.0,
        samples: Sequence[Sample] | None = None,
        lazy_init: bool = False,
    ) -> None:
        self.metainfo = dict(metainfo)
        self.pipeline = Compose(pipeline)
        if not lazy_init:
            self.samples = read_manifest(Path(ann_file)).splits[split] if samples is None else samples
            self.photos = PhotoCache(self.samples, imgsz, cache_gb * 2**30)

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, key: int | Draw) -> Any:
        index, epoch = (key.position, key.epoch) if isinstance(key, Draw) else (key, 0)
        if isinstance(key, Draw):
            # OpenMMLab's transforms draw from the global generators.
            np.random.seed(key)
            random.seed(np.random.randint(2**31))
        sample = self.samples[index]
        photo = dict(img_id=index, img_path=str(sample.path), ori_shape=sample.size[::-1], img=self.photos[index])
        return self.pipeline(photo | dict(dataset=self, epoch=epoch))

    @cached_property
    def photos_by_class(self) -> dict[int, np.ndarray]:
        """The indices of the photos that show each class, for the classes that have any."""
        found = defaultdict(list)
        for index, sample in enumerate(self.samples):
            for label in np.unique(sample.labels).tolist():
                found[label].append(index)
        return {label: np.array(indices) for label, indices in found.items()}

    def fitted_boxes(self, index: int) -> np.ndarray:
        """(N, 4) boxes in pixels of the fitted photo."""
        return self.samples[index].xyxy * np.tile(self.photos.letterboxes[index].scale, 2)
