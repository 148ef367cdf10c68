"""The moving average of a model's weights, which is what gets validated and saved."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from mmleafdet.evaluation.cost import rounded_weights


class WeightAverage:
    """An exponential average over about the last ``share`` of the optimiser steps so far.

    A fixed decay suits one length of run only. This is at most 0.9999, and for the mulberry paper's
    13,000 steps it ends where the usual YOLO ramp does.
    """

    def __init__(self, model: nn.Module, share: float) -> None:
        self.model, self.share = model, share
        self.weights = {name: value.clone() for name, value in model.state_dict().items()}
        live = {name: value for name, value in model.state_dict().items() if value.is_floating_point()}
        self._live, self._averaged = list(live.values()), [self.weights[name] for name in live]

    def update(self, steps: int) -> None:
        torch._foreach_lerp_(self._averaged, self._live, max(1e-4, 1 / (1 + self.share * steps)))

    def load(self, weights: dict[str, Tensor]) -> None:
        for name, value in self.weights.items():
            value.copy_(weights[name])

    @contextmanager
    def in_model(self) -> Iterator[None]:
        """Put the average into the model, rounded as it is saved, so that the saved file gives the same scores."""
        trained = {name: value.clone() for name, value in self.model.state_dict().items()}
        self.model.load_state_dict(rounded_weights(self.weights))
        try:
            yield
        finally:
            self.model.load_state_dict(trained)
