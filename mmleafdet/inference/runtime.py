"""What every way of running a model offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mmleafdet.core.detections import Detections
from mmleafdet.core.nms import Selection


@dataclass(frozen=True)
class Network:
    """A model that is ready to run.

    Attributes:
        run: From up to ``batch`` letterboxed BGR inputs of one shape to the detections in each, in its pixels.
        threads: How many threads should call ``run`` at once.
    """

    run: Callable[[Sequence[np.ndarray], Selection], list[Detections]]
    batch: int = 1
    threads: int = 1


class Runtime(Protocol):
    name: str  # with its precision
    device: str

    def open(self, many: bool) -> Network:
        """Tuned for the time that many inputs take, or else for the time that one takes."""
