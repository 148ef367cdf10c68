"""What a person sees during training: a bar with the time left, and a row of scores an epoch."""

from typing import Any

from mmengine.dist import is_main_process, master_only
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmyolo.registry import HOOKS
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from mmleafdet.reports.score_table import SCORE_TITLES, percent

_SCORES = ("precision", "recall", "map50", "map50_95")


@HOOKS.register_module()
class TerminalHook(Hook):
    priority = "LOWEST"

    def before_train(self, runner: Runner) -> None:
        columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left")
        self.progress = Progress(*columns, transient=True, refresh_per_second=2, speed_estimate_period=120)
        self.task = self.progress.add_task("", total=runner.max_iters, completed=runner.iter)
        self._print("epoch", "loss", *(SCORE_TITLES[key] for key in _SCORES), "seconds")
        if self.progress.console.is_terminal and is_main_process():
            self.progress.start()

    def after_train_iter(self, runner: Runner, **unused: Any) -> None:  # type: ignore[override]
        self.progress.update(self.task, advance=1, description=f"epoch {runner.epoch + 1}/{runner.max_epochs}")

    def after_epoch_scored(self, runner: Runner) -> None:
        loop: Any = runner.train_loop
        record = loop.history[-1]
        scores = (percent(record.get(key)) for key in _SCORES)
        epoch, mark = f"{runner.epoch}/{runner.max_epochs}", "best" if record is loop.best_record() else ""
        self._print(epoch, f"{record['loss']:.3f}", *scores, f"{record['seconds']:.1f}", mark)

    def after_train(self, runner: Runner) -> None:
        self.close()

    def close(self) -> None:
        """Give the terminal its cursor back."""
        if hasattr(self, "progress") and self.progress.live.is_started:
            self.progress.stop()

    @master_only
    def _print(self, *cells: str) -> None:
        print("".join(f"{cell:>9}" for cell in cells).rstrip(), flush=True)
