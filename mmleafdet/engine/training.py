"""Carrying out a planned run."""

from contextlib import nullcontext
from typing import Any

import torch
from mmengine.config import Config
from mmengine.dist import barrier, is_main_process
from mmengine.runner import set_random_seed
from torch import nn

from mmleafdet.core.errors import InputError
from mmleafdet.core.files import readable, write_json, write_readable
from mmleafdet.data.manifest import write_manifest
from mmleafdet.engine import work_dir
from mmleafdet.engine.building import build_model
from mmleafdet.engine.checkpoint import save_checkpoint
from mmleafdet.engine.machine import place, tune_process
from mmleafdet.engine.planning import Plan
from mmleafdet.engine.pretrained import load_start_weights
from mmleafdet.engine.runner import LeafRunner
from mmleafdet.engine.summary import summarise
from mmleafdet.reports.plots import plot_history
from mmleafdet.reports.score_table import titled_lines


def train(plan: Plan, device: torch.device) -> dict[str, Any]:
    """Train to the last epoch, and return the best epoch's record."""
    tune_process(device)
    model, start = _starting_model(plan)
    summary = titled_lines(summarise(plan, model, device, start))
    barrier()  # every process has found the folder free
    with work_dir.locked(plan.folder) if is_main_process() else nullcontext():
        if is_main_process():
            print(summary, end="\n\n", flush=True)
            _write_setup(plan, model, summary)
        barrier()
        runner = _built_runner(plan, place(model, device))
        runner.logger.info(f"Summary:\n{readable(summary)}")
        runner.message_hub.update_info("origin", plan.origin)
        loop: Any = runner.train_loop
        loop.resumed = plan.resumed and plan.resumed.training
        try:
            runner.train()
        except FloatingPointError as error:
            raise InputError(
                f"Training stopped in epoch {len(loop.history) + 1}: {error}. The checkpoints in {plan.folder} are "
                "from before that. Lower the rate with --cfg-options recipe.lr=..., or try --no-amp."
            ) from error
        if is_main_process():
            plot_history(loop.history, plan.folder / work_dir.CURVES)
    return loop.best_record()


def _built_runner(plan: Plan, model: nn.Module) -> LeafRunner:
    try:
        runner = LeafRunner(model, plan.config)
        _ = runner.train_loop, runner.val_loop  # they build the pipelines
    except (TypeError, KeyError, ValueError, AssertionError) as error:
        if is_main_process() and not plan.resumed:  # nothing was trained, so the mended command may start here
            work_dir.clear(plan.folder)
        raise InputError(
            f"{plan.config_path}: a hook, loader or pipeline step cannot be built. {type(error).__name__}: {error}"
        ) from error
    return runner


def _starting_model(plan: Plan) -> tuple[nn.Module, str]:
    set_random_seed(plan.config["randomness"]["seed"])
    model: Any = build_model(plan.config, plan.config_path)
    if plan.resumed and plan.resumed.training:
        model.load_state_dict(plan.resumed.training["weights"])
        return model, f"resumed from {plan.resumed.path}, after epoch {len(plan.resumed.training['history'])}"
    model.init_weights()
    return model, load_start_weights(model, plan.config["recipe"], plan.dataset.classes)


def _write_setup(plan: Plan, model: nn.Module, summary: str) -> None:
    folder = plan.folder
    if not (plan.resumed and plan.resumed.path.parent.resolve() == folder.resolve()):
        work_dir.clear(folder)
        # It comes first, so that a run which has written anything can be resumed.
        weights = dict(model.state_dict())
        state = plan.resumed.training if plan.resumed else dict(history=[], weights=weights)
        shown = plan.resumed.weights if plan.resumed else weights
        save_checkpoint(folder / work_dir.LAST, shown, plan.config, plan.origin, {}, state)
        write_readable(folder / work_dir.SUMMARY, f"{summary}\n")
    write_manifest(plan.dataset, folder / work_dir.MANIFEST)
    if plan.prepared.left_out:
        write_json(folder / work_dir.LEFT_OUT, plan.prepared.left_out)
    write_readable(folder / work_dir.CONFIG, Config(plan.config).pretty_text)
