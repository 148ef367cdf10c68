"""The evaluator as an MMEngine metric."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric
from mmyolo.registry import METRICS

from mmleafdet.core.detections import Detections
from mmleafdet.data.manifest import read_manifest
from mmleafdet.engine.distributed import gather_in_order
from mmleafdet.evaluation.evaluator import evaluate


def to_detections(data_sample: Mapping[str, Any]) -> Detections:
    """From a predicted ``DetDataSample`` as a dict. Boxes are clipped to the photo, and those outside it dropped."""
    xyxy, scores, labels = (data_sample["pred_instances"][key].cpu().numpy() for key in ("bboxes", "scores", "labels"))
    return Detections(xyxy, scores, labels.astype(np.int64)).within(data_sample["ori_shape"][::-1])


@METRICS.register_module()
class LeafMetric(BaseMetric):
    """Scores one split of a run's manifest. It gives the means, less those that are undefined."""

    default_prefix = ""

    def __init__(self, ann_file: str, split: str) -> None:
        super().__init__()
        self.results: list[tuple[int, Detections]] = []
        dataset = read_manifest(Path(ann_file))
        self.classes, self.samples = dataset.classes, dataset.splits[split]

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        self.results += [(sample["img_id"], to_detections(sample)) for sample in data_samples]

    def evaluate(self, size: int) -> dict[str, float]:
        """MMEngine drops the repeats among several processes' results by their place, which our batching changes."""
        results, self.results = self.results, []
        return self.compute_metrics(results)

    def compute_metrics(self, results: list) -> dict[str, float]:
        metrics = evaluate(self.samples, gather_in_order(dict(results)), self.classes).metrics
        return {key: value for key, value in metrics.items() if isinstance(value, float)}
