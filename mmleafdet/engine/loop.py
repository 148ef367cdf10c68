"""The training loop, and all the state that a resumed run needs."""

import time
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from mmengine.dist import broadcast
from mmengine.runner import EpochBasedTrainLoop
from mmyolo.registry import LOOPS
from torch import nn

from mmleafdet.engine.cuda_graph import can_be_replayed, replay_in_training
from mmleafdet.engine.ema import WeightAverage
from mmleafdet.engine.validation_loss import validation_loss
from mmleafdet.upstream.full_precision import keep_boxes_in_fp32


@LOOPS.register_module()
class LeafTrainLoop(EpochBasedTrainLoop):
    """MMEngine's loop, with a weight average that follows the optimiser's steps and is what gets validated.

    After each epoch and its validation it adds a record to ``history``, and calls ``after_epoch_scored`` on the hooks
    that have it. A record has ``epoch`` (from 1), ``seconds``, ``lr``, the mean of each loss, and the scores. With
    ``val_loss`` it has that too, for the price of another pass over the validation photos. ``cuda_graph``
    lets a GPU replay the network's passes.
    """

    def __init__(
        self, *args: Any, ema_share: float = 0.05, val_loss: bool = False, cuda_graph: bool = True, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.ema_share, self.val_loss, self.cuda_graph = ema_share, val_loss, cuda_graph
        self.model: nn.Module = getattr(self.runner.model, "module", self.runner.model)
        self.history: list[dict[str, Any]] = []
        self.resumed: dict[str, Any] | None = None  # a state_dict, whose weights the model has already

    def run(self) -> nn.Module:
        runner = self.runner
        keep_boxes_in_fp32(self.model)
        self.average = WeightAverage(self.model, self.ema_share)
        if self.resumed and self.resumed["history"]:
            self._load(self.resumed)
        self.resumed = None
        if self.cuda_graph and can_be_replayed(self.model):
            shape = (self.dataloader.batch_size, *self.dataloader.dataset[0]["inputs"].shape)
            replay_in_training(self.model, shape, runner.optim_wrapper.dtype)
        runner.call_hook("before_train")
        while self._epoch < self._max_epochs and not self.stop_training:
            start = time.perf_counter()
            self._losses: dict[str, list[float]] = defaultdict(list)
            self.run_epoch()
            if not torch.stack([value.isfinite().all() for value in self.average.weights.values()]).all():
                raise FloatingPointError("the weights are no longer finite")
            record = {name: float(np.mean(values)) for name, values in self._losses.items()} | self._validate()
            lr = runner.optim_wrapper.param_groups[0]["lr"]
            self.history.append(dict(epoch=self._epoch, seconds=time.perf_counter() - start, lr=lr) | record)
            runner.call_hook("after_epoch_scored")
        runner.call_hook("after_train")
        return runner.model

    def run_iter(self, idx: int, data_batch: Any) -> None:
        runner, wrapper = self.runner, self.runner.optim_wrapper
        if idx == 0:  # some heads sample at random, and the loader has just drawn a seed or not
            torch.manual_seed(int(np.random.default_rng([runner.seed, self._epoch]).integers(2**63)))
        runner.call_hook("before_train_iter", batch_idx=idx, data_batch=data_batch)
        outputs = runner.model.train_step(data_batch, optim_wrapper=wrapper)
        if not wrapper.pending:
            self.average.update(wrapper.steps)
        outputs |= wrapper.to_log
        # All at once: each number that is read from a GPU waits for it.
        outputs = dict(zip(outputs, torch.stack([value.float() for value in outputs.values()]).tolist(), strict=True))
        if not np.isfinite(outputs["loss"]):
            raise FloatingPointError(f"the loss is {outputs['loss']}")
        for name, value in outputs.items():
            if "loss" in name:
                self._losses[name].append(value)
        runner.call_hook("after_train_iter", batch_idx=idx, data_batch=data_batch, outputs=outputs)
        self._iter += 1

    def _validate(self) -> dict[str, float]:
        if self._epoch < self._max_epochs and (self._epoch < self.val_begin or self._epoch % self.val_interval):
            return {}
        for value in self.average.weights.values():  # each process has its own BatchNorm statistics on a CPU
            broadcast(value)
        with self.average.in_model():
            scores = self.runner.val_loop.run()
            return scores | (
                dict(val_loss=validation_loss(self.model, self.runner.val_dataloader, self.dataloader.batch_size))
                if self.val_loss
                else {}
            )

    def best_record(self) -> dict[str, Any] | None:
        """That of the epoch with the highest validation mAP50:95, the latest among equals."""
        scored = [record for record in self.history if "map50_95" in record]
        return max(reversed(scored), key=lambda record: record["map50_95"], default=None)

    def state_dict(self) -> dict[str, Any]:
        return dict(
            history=self.history,
            weights=dict(self.model.state_dict()),
            average=self.average.weights,
            optimizer=self.runner.optim_wrapper.state_dict(),
        )

    def _load(self, state: dict[str, Any]) -> None:
        self.history = state["history"]
        self._epoch = len(self.history)
        self._iter = self._epoch * len(self.dataloader)
        self.average.load(state["average"])
        self.runner.optim_wrapper.load_state_dict(state["optimizer"])
