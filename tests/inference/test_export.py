"""Exports compute what PyTorch does, carry what they need, and run without torch."""

import io
import json
import os
import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest
import torch
import torch.nn.functional as F
from mmdet.structures import DetDataSample

from mmleafdet.core.photos import read_photo
from mmleafdet.core.shipped import find_config
from mmleafdet.engine.building import build_model, resolve_without_data
from mmleafdet.inference import Detector
from mmleafdet.inference.graph import Graph, to_onnx
from mmleafdet.inference.openvino_rewrites import with_quicker_operators
from mmleafdet.inference.openvino_runtime import open_graph, ov
from mmleafdet.inference.torch_runtime import TorchRuntime
from mmleafdet.models.layers.pooling import adaptive_average, mean_along

COMMON_OPERATORS = {
    *(
        "Add",
        "Sub",
        "Mul",
        "Div",
        "Neg",
        "Pow",
        "Sigmoid",
        "Relu",
        "HardSigmoid",
        "Reciprocal",
        "Softmax",
        "Conv",
        "MatMul",
    ),
    *("AveragePool", "MaxPool", "ReduceMean", "ReduceSum", "Resize", "Pad"),
    *("Concat", "Split", "Slice", "Gather", "Reshape", "Transpose", "Unsqueeze"),
}


def test_the_onnx_file_is_static_and_plain(exported, model, photos):
    graph = onnx.load(exported).graph
    assert [side.dim_value for side in graph.input[0].type.tensor_type.shape.dim] == [1, 3, 128, 128]
    assert {node.domain for node in graph.node} == {""}
    assert {node.op_type for node in graph.node} <= COMMON_OPERATORS
    pixels = cv2.resize(read_photo(photos[0]), (128, 128))
    network = cv2.dnn.readNetFromONNX(str(exported))
    network.setInput(cv2.dnn.blobFromImage(pixels, swapRB=True))
    for theirs, ours in zip(network.forward(["boxes", "scores"]), model.runtime.outputs(pixels), strict=True):
        np.testing.assert_allclose(theirs[0], ours, atol=0.01)


def test_an_openvino_export_of_another_shape_matches_pytorch(command, weights, photos, tmp_path):
    command("export", weights, "--format", "openvino", "--out", tmp_path / "ir", "--imgsz", 96, 160)
    assert "--overwrite" in command("export", weights, "--format", "openvino", "--out", tmp_path / "ir", fails=True)
    odd = [cv2.resize(read_photo(photos[0]), size) for size in ((1000, 333), (200, 300))]
    ours = Detector(tmp_path / "ir", fp32=True, score_threshold=0.01)
    theirs = Detector(weights, runtime="torch", imgsz=(96, 160), score_threshold=0.01)
    for found, expected in zip(ours(odd), theirs(odd), strict=True):
        assert len(found) == len(expected) > 0
        np.testing.assert_allclose(found.xyxy[:5], expected.xyxy[:5], atol=0.1)
    fitting = cv2.resize(read_photo(photos[0]), (320, 192))
    tiled = Detector(tmp_path / "ir", fp32=True, score_threshold=0.01, tile=320)  # one tile, of the export's shape
    np.testing.assert_array_equal(tiled(fitting)[0].xyxy, ours(fitting)[0].xyxy)
    assert json.loads(command("info", tmp_path / "ir", "--json"))["imgsz"] == [96, 160]
    assert "96x160" in command("predict", tmp_path / "ir", photos[0], "--out", tmp_path, "--imgsz", 64, fails=True)


@pytest.mark.parametrize("name", ["yolov8s_dm", "yolov5n", "yolov7_tiny", "yolov8n_rfmd_ema"])
@torch.no_grad()
def test_each_family_gives_mmyolos_own_boxes_at_any_size(name):
    path, shape = find_config(name), (160, 96)
    torch.manual_seed(0)
    model = build_model(resolve_without_data(path, {}), path)
    pixels = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    rgb = torch.tensor(pixels).flip(2).permute(2, 0, 1)[None] / 255
    for module in model.modules():
        module.momentum = 1.0  # so that one pass gives the norms their statistics, and the input reaches the head
    model(rgb, mode="tensor")
    model.eval()
    metas = [DetDataSample(metainfo=dict(ori_shape=(9999, 9999), scale_factor=(1, 1))).metainfo]
    best = model.bbox_head.predict_by_feat(*model(rgb, mode="tensor"), batch_img_metas=metas)[0][:1]
    boxes, scores = open_graph(to_onnx(Graph(model)), fp32=True).outputs(pixels)
    row, label = np.unravel_index(scores.argmax(), scores.shape)
    assert (label, scores.max()) == (best.labels.item(), pytest.approx(best.scores.item(), abs=1e-3))
    np.testing.assert_allclose(boxes[row].clip(0), best.bboxes[0], atol=0.5)


@pytest.mark.parametrize("kind", ["onnx", "openvino"])
def test_int8_is_smaller_and_still_finds_the_lesions(command, weights, exported, tmp_path, kind):
    out = tmp_path / ("model.onnx" if kind == "onnx" else "model.xml")
    assert "in INT8" in command("export", weights, "--format", kind, "--out", out, "--int8")
    command("test", out, "--work-dir", tmp_path / "test")
    metrics = json.loads((tmp_path / "test/metrics.json").read_text())
    assert metrics["map50"] > 0.8
    assert metrics["size_mb"] < 0.7 * exported.stat().st_size / 2**20
    assert "int8" in metrics["runtime"]


def test_an_export_that_differs_from_pytorch_is_not_written(command, weights, tmp_path, monkeypatch):
    outputs = TorchRuntime.outputs
    monkeypatch.setattr(TorchRuntime, "outputs", lambda *arguments: [x + 1 for x in outputs(*arguments)])
    assert "does not compute" in command(
        "export", weights, "--format", "onnx", "--out", tmp_path / "m.onnx", fails=True
    )
    assert not list(tmp_path.iterdir())


def test_a_classic_baseline_predicts_but_does_not_export(command, leaves, photos, tmp_path):
    flags = ["--data", leaves, "--epochs", 1, "--imgsz", 64, "--pretrained", "none", "--no-amp"]
    command("train", "retinanet_r50", *flags, "--work-dir", tmp_path)
    weights = tmp_path / "best.pth"
    assert "only the YOLO models" in command("export", weights, "--format", "onnx", "--out", tmp_path, fails=True)
    command("test", weights, "--data", photos[0].parents[2], "--work-dir", tmp_path / "test")
    best = json.loads((tmp_path / "test/predictions.json").read_text())[0]
    detector = Detector(weights, score_threshold=0)
    assert [detector(photos[0])[0].scores[0] for _ in range(2)] == pytest.approx([best["score"]] * 2, rel=0.01)


def test_damaged_foreign_and_later_files_are_refused(command, exported, photos, tmp_path):
    def refusal(content):
        (tmp_path / "model.onnx").write_bytes(content)
        return command("predict", tmp_path / "model.onnx", photos[0], "--out", tmp_path / "out", fails=True)

    content = exported.read_bytes()
    assert "damaged" in refusal(content[:100_000])
    assert "format version 2" in refusal(content.replace(b'"format_version": 1', b'"format_version": 2'))
    assert "not written by mmleafdet" in refusal(content.replace(b"mmleafdet", b"elsewhere"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("runtime", ["onnxruntime", "openvino"])
def test_an_export_runs_without_torch_and_with_telemetry_off(exported, photos, tmp_path, runtime):
    program = f"""
import os, sys

class Watch:
    def find_spec(self, name, *unused):
        if name == {runtime!r}:
            print("switches", os.environ["OPENVINO_TELEMETRY_OPTOUT"], os.environ["ORT_DISABLE_TELEMETRY"])

sys.meta_path.insert(0, Watch())
from mmleafdet.cli.main import main
main(sys.argv[1:])
print("heavy:", [name for name in ("torch", "matplotlib", "scipy", "mmengine") if name in sys.modules])
"""
    environment = {key: value for key, value in os.environ.items() if "TELEMETRY" not in key}
    arguments = ["predict", exported, photos[0], "--out", tmp_path, "--runtime", runtime]
    result = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, env=environment
    )
    assert "switches 1 1" in result.stdout
    assert "heavy: []" in result.stdout
    assert "Disease in 1 of 1 photo" in result.stdout, result.stderr


@pytest.mark.parametrize("size", [(20, 10), (12, 20)])
def test_quicker_operators_compute_the_same(size):
    class Coarse(torch.nn.Module):
        def forward(self, x):
            return adaptive_average(adaptive_average(x, 5, 5).square(), *x.shape[2:]) + mean_along(x, 3)

    x, file = torch.rand(1, 3, *size), io.BytesIO()
    torch.onnx.export(Coarse(), (x,), file, dynamo=False)
    model = with_quicker_operators(ov.Core().read_model(file.getvalue()))
    kinds = [node.get_type_name() for node in model.get_ops()]
    assert (kinds.count("MatMul"), kinds.count("ReduceMean")) == (2 * (size[0] == 12), 0)
    found = ov.compile_model(model, "CPU", dict(INFERENCE_PRECISION_HINT="f32"))(x.numpy())[0]
    expected = F.adaptive_avg_pool2d(F.adaptive_avg_pool2d(x, 5).square(), size) + x.mean(3, keepdim=True)
    np.testing.assert_allclose(found, expected, atol=1e-6)
