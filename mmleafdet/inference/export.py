"""Exporting a checkpoint. The export appears only once it has been checked against PyTorch."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import onnx
import onnxruntime

from mmleafdet.core.card import CARD_KEY, ModelCard
from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import Dataset
from mmleafdet.evaluation.cost import measure_size
from mmleafdet.evaluation.evaluator import evaluate
from mmleafdet.evaluation.splits import data_for_model
from mmleafdet.inference.detector import Detector
from mmleafdet.inference.onnx_runtime import OnnxRuntime
from mmleafdet.inference.openvino_rewrites import with_quicker_operators
from mmleafdet.inference.openvino_runtime import CORE, open_export, save_export
from mmleafdet.inference.quantising import quantise
from mmleafdet.inference.testing import detect_for_scoring
from mmleafdet.inference.torch_runtime import TorchRuntime
from mmleafdet.inference.tracing import check_against_pytorch, trace

MOST_INT8_LOSS = 0.05  # of mAP50:95


@dataclass(frozen=True)
class Export:
    """``imgsz`` is a square's side, or a height and a width. On ``device``, PyTorch scores INT8's peer."""

    model: Path
    format: str
    out: Path
    imgsz: Sequence[int] | None = None
    int8: bool = False
    data: str | None = None
    overwrite: bool = False
    device: str | None = None

    def run(self) -> list[str]:
        """Write the export, and return lines that describe it."""
        files = self._claim()
        pytorch = TorchRuntime(self.model, "cpu")
        sides = list(self.imgsz or [pytorch.card.imgsz])
        card = (
            pytorch.card.resized(sides * 2 if len(sides) == 1 else sides, self.model) if pytorch.graph else pytorch.card
        )
        width, height = size = card.input_size or (0, 0)
        dataset = data_for_model(card, self.model, self.data)[1] if self.int8 and pytorch.graph else None
        graph = _fold_constants(trace(pytorch, self.model, size))
        card = replace(card, gflops=measure_size(pytorch.model, size)["gflops"])
        model = (
            onnx.load_from_string(graph) if self.format == "onnx" else with_quicker_operators(CORE.read_model(graph))
        )

        files[0].parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial", dir=files[0].parent) as folder:
            draft = Path(folder) / files[0].name
            self._save(model, card, draft)
            runtime = OnnxRuntime(draft, "cpu") if self.format == "onnx" else open_export(draft, fp32=True)[1]
            lines = [
                f"Checked against PyTorch in fp32: {check_against_pytorch(runtime.outputs, pytorch, size, self.model)}"
            ]
            if dataset:
                calibration = dataset.splits.get("train") or list(dataset.samples())
                self._save(quantise(model, card, calibration), replace(card, precision="int8"), draft)
                lines.append(self._check_int8(draft, dataset, (height, width)))
            for file in reversed(files):
                (draft.parent / file.name).replace(file)
        return [*lines, f"Exported for inputs {height} px high and {width} wide: {files[0]}"]

    def _claim(self) -> list[Path]:
        """The files of the export."""
        if self.format == "onnx":
            files = [self.out if self.out.suffix == ".onnx" else self.out / "model.onnx"]
        else:
            graph = self.out if self.out.suffix == ".xml" else self.out / "model.xml"
            files = [graph, graph.with_suffix(".bin")]
        if self.out != files[0] and self.out.suffix in (".onnx", ".xml", ".pth"):
            raise InputError(f"--out {self.out}: for {self.format}, name a folder or a {files[0].suffix} file.")
        if not self.overwrite and (there := next(filter(Path.exists, files), None)):
            raise InputError(f"{there}: is there already. Name another --out, or pass --overwrite.")
        return files

    def _save(self, model: Any, card: ModelCard, path: Path) -> None:
        if self.format == "onnx":
            onnx.helper.set_model_props(model, {CARD_KEY: card.to_json()})
            onnx.checker.check_model(model)
            path.write_bytes(model.SerializeToString())
        else:
            save_export(model, card, path)

    def _check_int8(self, draft: Path, dataset: Dataset, imgsz: tuple[int, int]) -> str:
        split = "val" if "val" in dataset.splits else next(iter(dataset.splits))
        samples = dataset.splits[split]
        detectors = Detector(self.model, imgsz=imgsz, runtime="torch", device=self.device, fp32=True), Detector(draft)
        before, after = (
            evaluate(samples, detect_for_scoring(each, samples, dataset.most_boxes()), dataset.classes).metrics[
                "map50_95"
            ]
            or 0
            for each in detectors
        )
        scores = f"mAP50:95 on the {split} split is {100 * after:.1f} in INT8 and {100 * before:.1f} in PyTorch"
        if before - after > MOST_INT8_LOSS:
            raise InputError(f"{self.model}: {scores}. Nothing was written. Export it without --int8.")
        return scores


def _fold_constants(graph: bytes) -> bytes:
    """Compute all that follows from the input's shape alone, which leaves fewer and more common operators."""
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(folder) / "folded.onnx")
        onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        model = onnx.load(options.optimized_model_filepath)
    standard = [entry for entry in model.opset_import if not entry.domain]  # it lists all that it knows
    del model.opset_import[:]
    model.opset_import.extend(standard)
    return model.SerializeToString()
