"""A test of a model on one split: where its results go, and writing them."""

import itertools
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mmleafdet.core.card import ModelCard
from mmleafdet.core.detections import Detections
from mmleafdet.core.errors import InputError
from mmleafdet.core.files import write_atomically, write_json
from mmleafdet.data.dataset import Sample
from mmleafdet.data.folders import refuse_inside
from mmleafdet.evaluation.evaluator import evaluate
from mmleafdet.evaluation.results_file import write_results
from mmleafdet.evaluation.splits import choose_split, data_for_model
from mmleafdet.locations import MODEL_DIR
from mmleafdet.reports.annotated import write_annotated
from mmleafdet.reports.plots import plot_confusion, plot_pr_curves

FORMAT_VERSION = 1
METRICS, PREDICTIONS = "metrics.json", "predictions.json"


@dataclass(frozen=True)
class Request:
    """What to test, and where to write. Without a ``folder``, it takes a new one beside the model."""

    model: Path
    data: str | None = None
    split: str | None = None
    folder: Path | None = None
    show_dir: Path | None = None
    pickle_file: Path | None = None
    overwrite: bool = False


class Trial:
    """Finds the photos, and makes sure that nothing will be overwritten unasked, before the model runs."""

    def __init__(self, request: Request, card: ModelCard) -> None:
        self.request, self.card = request, card
        self.source, self.dataset = data_for_model(card, request.model, request.data)
        self.split = choose_split(self.dataset, request.split)
        self.samples = self.dataset.splits[self.split]
        self.folder = self._claim()

    def _claim(self) -> Path:
        request, beside = self.request, self.request.model.absolute().parent
        default = (Path("work_dirs", request.model.stem) if beside == MODEL_DIR else beside) / self.split
        numbered = (default.with_name(f"{default.name}_{number}") for number in itertools.count(2))
        free = (path for path in itertools.chain([default], numbered) if request.overwrite or not path.exists())
        folder, others = request.folder or next(free), (request.show_dir, request.pickle_file)
        for path in filter(None, (folder, *others)):
            refuse_inside(path, self.dataset.root)
        for path in filter(None, (folder / METRICS, folder / PREDICTIONS, *others)):
            if not request.overwrite and (path.is_file() or any(path.glob("*"))):
                raise InputError(
                    f"{path}: holds earlier results. "
                    "Choose another --work-dir, --show-dir or --out, or pass --overwrite."
                )
        return folder

    def finish(self, detections: Sequence[Detections], about: Mapping[str, Any]) -> dict[str, Any]:
        """Score the detections, write the results, and return the content of ``metrics.json``, with ``about``."""
        request, samples, classes, threshold = self.request, self.samples, self.card.classes, self.card.score_threshold
        evaluation = evaluate(samples, detections, classes, threshold)
        metrics = evaluation.metrics | dict(
            about,
            threshold_source="chosen on the validation split in training",
            confusion=evaluation.confusion.tolist(),
            format_version=FORMAT_VERSION,
            model=str(request.model),
            data=self.source,
            split=self.split,
            photos=len(samples),
        )
        write_results(self.folder / PREDICTIONS, samples, detections, classes)
        plot_pr_curves(evaluation.pr_curves, classes, self.folder / "pr_curves.png")
        plot_confusion(evaluation.confusion, classes, self.folder / "confusion_matrix.png")
        write_json(self.folder / METRICS, metrics)
        if request.pickle_file:
            write_atomically(request.pickle_file, pickle.dumps(_as_mmdet_results(samples, detections)))
        if request.show_dir:
            write_annotated(request.show_dir, samples, [found.above(threshold) for found in detections], classes)
        return metrics


def _as_mmdet_results(samples: Sequence[Sample], detections: Sequence[Detections]) -> list[dict]:
    return [
        dict(
            img_id=index if sample.image_id is None else sample.image_id,
            img_path=str(sample.path),
            ori_shape=sample.size[::-1],
            pred_instances=found.as_tensors(),
        )
        for index, (sample, found) in enumerate(zip(samples, detections, strict=True))
    ]
