"""MMEngine's runner, on the chosen device and with its log in a file."""

import copy
import logging
import multiprocessing
import platform
import sys
import uuid
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dataset import pseudo_collate
from mmengine.dist import get_world_size, is_main_process
from mmengine.logging import MMLogger
from mmengine.runner import Runner
from torch import nn

from mmleafdet import __version__
from mmleafdet.engine import work_dir
from mmleafdet.engine.distributed import in_step
from mmleafdet.engine.terminal import TerminalHook

_RUNNER_KEYS = (
    "work_dir",
    "train_dataloader",
    "val_dataloader",
    "train_cfg",
    "val_cfg",
    "val_evaluator",
    "optim_wrapper",
    "param_scheduler",
    "default_hooks",
    "custom_hooks",
    "default_scope",
    "env_cfg",
    "log_processor",
    "log_level",
    "visualizer",
    "randomness",
)


def _stacking_collate(samples: Sequence[dict]) -> dict:
    """Photos of one shape travel to the device as one tensor, and are normalised there at once."""
    batch = pseudo_collate(samples)
    if len({pixels.shape for pixels in batch["inputs"]}) == 1:
        batch["inputs"] = torch.stack(batch["inputs"])
    return batch


def _loader_start_method() -> str:
    """The platform's own, where MMEngine would always fork, which is unsafe on macOS."""
    if multiprocessing.get_start_method() == "forkserver":  # it would need room in /dev/shm for the whole photo cache
        multiprocessing.set_start_method("fork", force=True)
    return multiprocessing.get_start_method()


class LeafRunner(Runner):
    """Trains a model that is already built, initialised and on its device."""

    def __init__(self, model: nn.Module, config: dict) -> None:
        # The runner formats its config several times, and yapf takes a second for each.
        cfg = Config(config, format_python_code=False)
        arguments = Config(copy.deepcopy(config))
        arguments.train_dataloader.batch_size //= get_world_size()
        for loader in (arguments.train_dataloader, arguments.val_dataloader):
            loader.setdefault("collate_fn", _stacking_collate)
        arguments.env_cfg.mp_cfg.setdefault("mp_start_method", _loader_start_method())
        super().__init__(model, cfg=cfg, **{key: arguments[key] for key in _RUNNER_KEYS if key in config})

    def build_logger(self, log_level: int | str = "INFO", log_file: str | None = None, **kwargs: Any) -> MMLogger:
        logger = MMLogger.get_instance(f"run {uuid.uuid4()}", log_level=log_level)
        path = Path(self.work_dir) / work_dir.LOG
        logger.handlers = [logging.FileHandler(path, encoding="utf-8") if is_main_process() else logging.NullHandler()]
        logger.handlers[0].setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        return logger

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        return in_step(model)

    def _log_env(self, env_cfg: dict) -> None:
        """MMEngine's report looks for a C compiler, and complains on the terminal if there is none."""
        self.logger.info(
            f"mmleafdet {__version__}, torch {torch.__version__}, Python {sys.version}, {platform.platform()}"
        )

    def dump_config(self) -> None:
        """``train`` has written it."""

    def _init_model_weights(self) -> None:
        """``train`` has done it, before it touched the work dir."""

    def train(self) -> nn.Module:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *details, **more: self.logger.warning(message)
            try:
                return super().train()
            finally:
                for hook in self.hooks:
                    if isinstance(hook, TerminalHook):
                        hook.close()
