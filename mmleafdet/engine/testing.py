"""Scoring a checkpoint on one split, and writing the results."""

import itertools
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.files import write_atomically, write_json
from mmleafdet.data.dataset import Dataset, Sample
from mmleafdet.data.load import load_dataset, locate
from mmleafdet.engine import work_dir
from mmleafdet.engine.building import load_trained
from mmleafdet.engine.checkpoint import Checkpoint, load_checkpoint
from mmleafdet.engine.detecting import detect
from mmleafdet.engine.machine import describe_device, tune_process
from mmleafdet.evaluation.cost import measure_cost
from mmleafdet.evaluation.evaluator import evaluate
from mmleafdet.evaluation.results_file import write_results
from mmleafdet.evaluation.splits import choose_split
from mmleafdet.recipe.derived import most_boxes
from mmleafdet.recipe.links import value_at
from mmleafdet.reports.annotated import write_annotated
from mmleafdet.reports.plots import plot_confusion, plot_pr_curves

METRICS, PREDICTIONS = "metrics.json", "predictions.json"


@dataclass(frozen=True)
class Outputs:
    """Where a test writes. Without a ``folder``, it takes a new one beside the checkpoint."""

    folder: Path | None = None
    show_dir: Path | None = None
    pickle_file: Path | None = None
    overwrite: bool = False


def run_test(
    model_path: Path,
    device: torch.device,
    outputs: Outputs,
    config_path: Path | None,
    options: Mapping[str, Any],
    split: str | None = None,
    tta: bool = False,
) -> tuple[dict[str, Any], Path]:
    """The content of ``metrics.json``, and the folder that it is in."""
    tune_process(device)
    checkpoint = load_checkpoint(model_path)
    source = locate(options.get("recipe.data") or _own_data(checkpoint))
    dataset = _with_saved_split(load_dataset(source).with_classes(checkpoint.classes), checkpoint)
    split = choose_split(dataset, split)
    samples, classes = dataset.splits[split], checkpoint.classes
    folder = _claim(outputs, model_path.parent / split, dataset.root)
    trained = load_trained(checkpoint, device, config_path, options, most_boxes(dataset))

    detections = detect(trained, samples, tta)
    evaluation = evaluate(samples, detections, classes, checkpoint.score_threshold)
    imgsz = trained.config["test_dataloader"]["dataset"]["imgsz"]
    metrics = evaluation.metrics | measure_cost(trained.model, imgsz)
    metrics |= dict(
        threshold_source="chosen on the validation split in training",
        confusion=evaluation.confusion.tolist(),
        format_version=1,
        model=str(model_path),
        data=source,
        split=split,
        photos=len(samples),
        imgsz=imgsz,
        tta=tta,
        device=describe_device(device),
    )
    write_results(folder / PREDICTIONS, samples, detections, classes)
    write_json(folder / METRICS, metrics)
    plot_pr_curves(evaluation.pr_curves, folder / "pr_curves.png")
    plot_confusion(evaluation.confusion, classes, folder / "confusion_matrix.png")
    if outputs.pickle_file:
        write_atomically(outputs.pickle_file, pickle.dumps(_as_mmdet_results(samples, detections)))
    if outputs.show_dir:
        confident = [found.above(checkpoint.score_threshold) for found in detections]
        write_annotated(outputs.show_dir, samples, confident, classes)
    return metrics, folder


def _own_data(checkpoint: Checkpoint) -> str:
    source = str(value_at(checkpoint.config, ["recipe", "data"]))
    if source != "demo" and not Path(source).exists():
        raise InputError(f"{checkpoint.path}: was trained on {source}, which is not there. Name the data with --data.")
    return source


def _with_saved_split(dataset: Dataset, checkpoint: Checkpoint) -> Dataset:
    """If the run split its data itself and this is that data, wherever it lies now, split it in the same way."""
    saved = checkpoint.origin["split"]
    if not saved or {sample.name for sample in dataset.samples()}.isdisjoint(itertools.chain(*saved.values())):
        return dataset
    return dataset.with_membership(saved)


def _claim(outputs: Outputs, default: Path, dataset_root: Path) -> Path:
    """The folder for the results, once it is certain that nothing will be overwritten unasked."""
    numbered = (default.with_name(f"{default.name}_{number}") for number in itertools.count(2))
    free = (path for path in itertools.chain([default], numbered) if outputs.overwrite or not path.exists())
    folder = outputs.folder or next(free)
    for path in filter(None, (folder, outputs.show_dir, outputs.pickle_file)):
        work_dir.refuse_inside(path, dataset_root)
    for path in filter(None, (folder / METRICS, folder / PREDICTIONS, outputs.show_dir, outputs.pickle_file)):
        if not outputs.overwrite and (path.is_file() or any(path.glob("*"))):
            raise InputError(
                f"{path}: holds earlier results. Choose another --work-dir, --show-dir or --out, or pass --overwrite."
            )
    return folder


def _as_mmdet_results(samples: Sequence[Sample], detections: Sequence[Detections]) -> list[dict]:
    return [
        dict(
            img_id=index if sample.image_id is None else sample.image_id,
            img_path=str(sample.path),
            ori_shape=sample.size[::-1],
            pred_instances=dict(
                bboxes=torch.tensor(found.xyxy, dtype=torch.float32),
                scores=torch.tensor(found.scores),
                labels=torch.tensor(found.labels),
            ),
        )
        for index, (sample, found) in enumerate(zip(samples, detections, strict=True))
    ]
