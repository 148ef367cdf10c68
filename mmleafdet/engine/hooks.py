"""The hooks that steer a run and save it."""

from pathlib import Path
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmyolo.registry import HOOKS

from mmleafdet.core.files import write_json
from mmleafdet.engine import work_dir
from mmleafdet.engine.checkpoint import save_checkpoint


@HOOKS.register_module()
class ScheduleHook(Hook):
    """Sets the learning rate, momentum and accumulation from the batch's number alone, so it has no state to save.

    The rate falls in a line to ``final_share`` of its start. Over ``warmup_batches`` it rises from 0 (for biases, moves
    from ``warmup_bias_lr``), SGD's momentum from ``warmup_momentum``, and the accumulation from 1.
    """

    priority = "HIGHEST"  # before the rate is logged

    def __init__(
        self,
        warmup_batches: int,
        accumulate: int = 1,
        final_share: float = 0.01,
        warmup_bias_lr: float = 0.0,
        warmup_momentum: float = 0.8,
    ) -> None:
        self.warmup_batches, self.accumulate, self.final_share = warmup_batches, accumulate, final_share
        self.warmup_bias_lr, self.warmup_momentum = warmup_bias_lr, warmup_momentum

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        warmth = min(1.0, (runner.iter + 1) / max(1, self.warmup_batches))
        share = 1 - (1 - self.final_share) * runner.iter / runner.max_iters

        def warming(start: float, end: float) -> float:
            return start + warmth * (end - start)

        wrapper: Any = runner.optim_wrapper
        for group in wrapper.param_groups:
            start = self.warmup_bias_lr if group.get("kind") == "biases" else 0.0
            group["lr"] = warming(start, share * group.setdefault("initial_lr", group["lr"]))
            if "momentum" in group:
                group["momentum"] = warming(self.warmup_momentum, group.setdefault("full_momentum", group["momentum"]))
        # An epoch ends on a step, so that a checkpoint holds no half-summed gradient.
        last = self.end_of_epoch(runner.train_dataloader, batch_idx)
        wrapper.accumulate = 1 if last else round(warming(1, self.accumulate))


@HOOKS.register_module()
class LeafCheckpointHook(Hook):
    """Writes ``last.pth`` after each epoch, ``best.pth`` after the best one, and ``history.json``."""

    priority = "LOW"

    @master_only
    def after_epoch_scored(self, runner: Runner) -> None:
        loop: Any = runner.train_loop
        folder, latest = Path(runner.work_dir), loop.history[-1]
        content = (loop.average.weights, runner.cfg.to_dict(), runner.message_hub.get_info("origin", {}), latest)
        # last.pth comes last: a run that is killed in between does the epoch again.
        if latest is loop.best_record():
            save_checkpoint(folder / work_dir.BEST, *content)
        write_json(folder / work_dir.HISTORY, loop.history)
        save_checkpoint(folder / work_dir.LAST, *content, training=loop.state_dict())
