"""The order in which photos are trained on and evaluated."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mmengine.dataset import DefaultSampler
from mmyolo.registry import DATA_SAMPLERS
from torch.utils.data import Sampler


class Draw(NamedTuple):
    """All that decides a training sample, so that neither a resume nor the number of workers changes it."""

    seed: int
    epoch: int
    position: int


@DATA_SAMPLERS.register_module()
class SeededSampler(DefaultSampler):
    """MMEngine's shuffle, giving each photo as a ``Draw``."""

    def __iter__(self) -> Iterator[Draw]:  # type: ignore[override]
        return (Draw(self.seed, self.epoch, position) for position in super().__iter__())


@DATA_SAMPLERS.register_module()
class SameShapeBatchSampler(Sampler):
    """Batches only photos of one input shape. Attention pools over the padding, so more of it changes the result."""

    def __init__(self, sampler: DefaultSampler, batch_size: int) -> None:
        self.sampler, self.batch_size = sampler, batch_size
        by_shape = defaultdict(list)
        for index in sampler:
            by_shape[sampler.dataset.photos.letterboxes[index].input_size].append(index)  # type: ignore[attr-defined]
        self.batches = [
            group[start : start + batch_size]
            for group in by_shape.values()
            for start in range(0, len(group), batch_size)
        ]

    def __iter__(self) -> Iterator[list[int]]:
        return iter(self.batches)

    def __len__(self) -> int:
        return len(self.batches)
