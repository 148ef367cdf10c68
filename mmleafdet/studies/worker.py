"""One run of a study, as a process of its own: train, test, and write the result. It reads its job from stdin."""

import json
import platform
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import mmleafdet.register  # noqa: F401  # isort: skip

import numpy as np

from mmleafdet import __version__
from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.files import write_json, write_readable
from mmleafdet.data.dataset import Sample
from mmleafdet.engine import work_dir
from mmleafdet.engine.machine import pick_device
from mmleafdet.engine.planning import Plan, plan_run
from mmleafdet.engine.testing import test_checkpoint
from mmleafdet.engine.training import train
from mmleafdet.evaluation.evaluator import evaluate
from mmleafdet.evaluation.results_file import read_results
from mmleafdet.evaluation.uncertainty import resampled_maps
from mmleafdet.reports.study_rows import RESULT_VERSION, shown_photos
from mmleafdet.reports.test_results import PREDICTIONS, Request
from mmleafdet.studies.planning import FAILURE, RESULTS


def carry_out(
    config: Path, options: dict[str, Any], folder: Path, device_name: str, fingerprint: str, split: str
) -> None:
    device, resume = pick_device(device_name), (folder / work_dir.LAST).exists()
    plan = plan_run(config, options, device, folder, resume, overwrite=not resume)
    if plan.origin["fingerprint"] != fingerprint:
        raise InputError(f"{plan.dataset.root}: has changed since the study began. Run the command again.")
    train(plan, device)
    with work_dir.locked(folder):
        scored = split if split in plan.dataset.splits else "val"
        request = Request(folder / work_dir.BEST, split=scored, folder=folder / split, overwrite=True)
        tested = test_checkpoint(request, device, None, {})
        assert tested
        write_json(folder / RESULTS[split], _result(plan, *tested), indent=None)


def _result(plan: Plan, metrics: dict[str, Any], test_folder: Path) -> dict[str, Any]:
    """All that the study's tables and figures need of the run. docs/reproducing.md has the format."""
    dataset, recipe = plan.dataset, plan.config["recipe"]
    samples = dataset.splits[metrics["split"]]
    detections = read_results(test_folder / PREDICTIONS, dataset, metrics["split"])
    evaluation = evaluate(samples, detections, dataset.classes, metrics["score_threshold"])
    history = json.loads((plan.folder / work_dir.HISTORY).read_bytes())
    curves = {key: [row.get(key) for row in history] for key in ("loss", "val_loss", "map50", "map50_95", "seconds")}
    optimizer, start = plan.config["optim_wrapper"]["optimizer"], recipe["pretrained"] or recipe["imagenet_backbone"]
    return dict(
        format_version=RESULT_VERSION,
        metrics={key: value for key, value in metrics.items() if key not in ("model", "data")},
        recipe=f"{len(history)} epochs, {metrics['imgsz']} px, batch {recipe['batch']}, "
        f"{optimizer['type']} at {optimizer['lr']:g}, {plan.config['optim_wrapper']['precision']}",
        pretrained=None if start in (None, "none") else Path(start).name,
        versions=dict(mmleafdet=__version__, python=platform.python_version())
        | {name: metadata.version(name) for name in ("torch", "mmyolo", "mmdet")},
        machine=f"{metrics['device']}, {platform.system()} {platform.machine()}",
        history={key: [value and round(value, 4) for value in values] for key, values in curves.items()},
        pr_curve=np.mean(list(evaluation.pr_curves.values()) or [np.zeros(1)], axis=0).round(4).tolist(),
        resampled=resampled_maps(evaluation.ranked, samples, len(dataset.classes)),
        shown=_shown(samples, [found.above(metrics["score_threshold"]) for found in detections]),
    )


def _shown(samples: Sequence[Sample], detections: Sequence[Detections]) -> list[list[list[float]]]:
    tables = (
        np.c_[found.xyxy, found.scores, found.labels] for found in map(detections.__getitem__, shown_photos(samples))
    )
    return [table.round(3).tolist() for table in tables]


def main() -> int:
    job = json.load(sys.stdin)
    folder, sys.path[:] = Path(job["folder"]), job["path"]
    try:
        list(map(import_module, job["imports"]))
        carry_out(Path(job["config"]), job["options"], folder, job["device"], job["fingerprint"], job["split"])
    except KeyboardInterrupt:
        return 130
    except Exception as error:  # whatever it is, the study goes on
        if not isinstance(error, InputError):
            traceback.print_exc()
        cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        write_readable(folder / FAILURE, cause)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
