"""Photos decoded and shrunk once, in memory of a bounded size."""

from collections.abc import Sequence

import numpy as np
import torch

from mmleafdet.core.letterbox import Letterbox
from mmleafdet.data.dataset import Sample
from mmleafdet.data.progress import map_in_threads


class PhotoCache:
    """Each photo with its longer side at ``imgsz``. Those past ``max_bytes`` are decoded when they are asked for.

    It is filled anew by every run, so it is never stale.
    """

    def __init__(self, samples: Sequence[Sample], imgsz: int, max_bytes: float) -> None:
        self.paths = [sample.path for sample in samples]
        self.letterboxes = [Letterbox.plan(sample.size, imgsz) for sample in samples]
        self.ends = np.cumsum([0] + [3 * np.prod(letterbox.fitted_size) for letterbox in self.letterboxes])
        self.held = int(np.searchsorted(self.ends, max_bytes, side="right")) - 1
        # One tensor, because loader processes share that however they are started.
        self.pixels = torch.empty(self.ends[self.held], dtype=torch.uint8)
        for index, photo in enumerate(map_in_threads(self._read, range(self.held), "Decoding photos")):
            self._slot(index)[:] = photo

    def __getitem__(self, index: int) -> np.ndarray:
        """The fitted photo, read-only."""
        photo = self._slot(index) if index < self.held else self._read(index)
        photo.flags.writeable = False
        return photo

    def _read(self, index: int) -> np.ndarray:
        return self.letterboxes[index].read(self.paths[index])

    def _slot(self, index: int) -> np.ndarray:
        width, height = self.letterboxes[index].fitted_size
        return self.pixels.numpy()[self.ends[index] : self.ends[index + 1]].reshape(height, width, 3)
