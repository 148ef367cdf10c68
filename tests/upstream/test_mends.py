"""Each mend of OpenMMLab, through the upstream code that needs it."""

import contextlib
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from mmcv.ops import RoIAlign, batched_nms, sigmoid_focal_loss
from mmdet.models.losses.focal_loss import py_sigmoid_focal_loss
from mmdet.structures import DetDataSample
from mmengine.config import Config
from mmengine.logging import MessageHub
from mmengine.structures import InstanceData
from mmengine.utils.dl_utils import mmcv_full_available

from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import find_config
from mmleafdet.engine.building import build_model, resolve_without_data
from mmleafdet.engine.checkpoint import read_weights_file
from mmleafdet.upstream.full_precision import keep_boxes_in_fp32
from mmleafdet.upstream.safe_loading import load_weights_only


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_nms(dtype):
    boxes = torch.tensor([[0, 0, 10, 10], [1, 0, 11, 10], [1, 0, 11, 10], [20, 20, 30, 30]], dtype=dtype)
    scores, labels = torch.tensor([0.5, 0.9, 0.4, 0.7], dtype=dtype), torch.tensor([0, 0, 1, 0])
    assert batched_nms(boxes, scores, labels, dict(type="nms", iou_threshold=0.5))[1].tolist() == [1, 3, 2]


def test_the_focal_loss_that_mmdet_calls_on_cuda():
    logits, labels = torch.randn(6, 3, requires_grad=True), torch.tensor([0, 1, 2, 3, 3, 1])
    ours = sigmoid_focal_loss(logits, labels, 2.0, 0.25, None, "none")
    theirs = py_sigmoid_focal_loss(logits, torch.eye(4)[labels, :3], gamma=2.0, alpha=0.25, reduction="none")
    weights = torch.rand(6, 3)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(loss, logits, weights) for loss in (ours, theirs)))


def test_a_missing_operator_is_named():
    with pytest.raises(NotImplementedError, match=r"roi_align_forward.*use_torchvision"):
        RoIAlign(2)(torch.ones(1, 1, 4, 4), torch.tensor([[0.0, 0, 0, 2, 2]]))


@pytest.mark.parametrize(
    ("base", "backbone"),
    [
        ("mmleafdet::rfmd/yolov8n_rfmd.py", "RFMDBackbone"),
        ("mmyolo::yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco.py", "YOLOv8CSPDarknet"),
        ("mmdet::retinanet/retinanet_r50_fpn_1x_coco.py", "ResNet"),
    ],
)
def test_base_configs_from_other_packages(tmp_path, base, backbone):
    (tmp_path / "child.py").write_text(f"_base_ = {base!r}\n")
    assert Config.fromfile(tmp_path / "child.py").model.backbone.type == backbone


@pytest.mark.parametrize("zipped", [True, False])
def test_mmengines_checkpoints_load_weights_only(tmp_path, zipped):
    hub = MessageHub("stock run")
    hub.update_scalar("train/loss", 1.5)
    content = dict(state_dict=dict(weight=torch.ones(2)), message_hub=hub.state_dict(), lr=np.float64(0.1))
    torch.save(content, tmp_path / "stock.pth", _use_new_zipfile_serialization=zipped)
    with pytest.raises(pickle.UnpicklingError):
        torch.load(tmp_path / "stock.pth", weights_only=True)
    assert load_weights_only(tmp_path / "stock.pth")["state_dict"]["weight"].tolist() == [1, 1]


def test_an_unzipped_checkpoint_keeps_its_types_views_and_layouts(tmp_path):
    model = torch.nn.Sequential(torch.nn.Conv2d(2, 3, 2), torch.nn.BatchNorm2d(3))
    table = torch.rand(4, 5)
    saved = model.to(memory_format=torch.channels_last).state_dict()
    saved |= dict(table=table, view=table.T[1:, 2:], half=table.half(), nothing=torch.zeros(0))
    torch.save(saved, path := tmp_path / "old.pth", _use_new_zipfile_serialization=False)
    torch.testing.assert_close(load_weights_only(path), saved, rtol=0, atol=0)
    whole = path.read_bytes()
    for length in range(1, len(whole), 37):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"old\.pth"):
            read_weights_file(path)
    rng = np.random.default_rng(0)
    for place, byte in zip(rng.integers(len(whole), size=500), rng.bytes(500), strict=True):
        path.write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
        with contextlib.suppress(InputError):  # the format has no checksum, so a changed weight passes
            assert isinstance(read_weights_file(path), dict)


@pytest.mark.parametrize("zipped", [True, False])
def test_a_checkpoint_runs_no_code(tmp_path, zipped):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / "written"), "w")

    torch.save(dict(value=Writes()), tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match="could run code"):
        read_weights_file(tmp_path / "a.pth")
    assert not (tmp_path / "written").exists()


def test_mmengine_takes_the_compiled_operators_to_be_absent():
    assert mmcv_full_available() is False


@pytest.mark.parametrize("zipped", [True, False])
def test_getattr_in_a_checkpoint_does_nothing(tmp_path, zipped):
    class Reads:
        def __reduce__(self):
            return getattr, ("text", "upper")

    torch.save(dict(value=Reads()), tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    assert not callable(load_weights_only(tmp_path / "a.pth")["value"])


def head(name):
    path = find_config(name)
    return build_model(resolve_without_data(path, {}), path).bbox_head


def test_ssd_learns_from_a_healthy_leaf():
    shapes = zip((512, 1024, 512, 256, 256, 256), (38, 19, 10, 5, 3, 1), strict=True)
    nothing = InstanceData(bboxes=torch.zeros(0, 4), labels=torch.zeros(0, dtype=torch.long))
    healthy = DetDataSample(gt_instances=nothing, metainfo=dict(img_shape=(300, 300), pad_shape=(300, 300)))
    losses = head("ssd300").loss([torch.randn(1, channels, side, side) for channels, side in shapes], [healthy])
    assert sum(losses["loss_cls"]) > 0


def test_heads_put_out_fp32_under_autocast():
    anchored = head("yolov5n")
    keep_boxes_in_fp32(anchored)
    with torch.autocast("cpu", torch.bfloat16):
        outputs = anchored([torch.randn(1, channels, 2, 2) for channels in (64, 128, 256)])
    assert {level.dtype for part in outputs for level in part} == {torch.float32}


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def test_a_missing_libgl_names_the_mend(tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file', name='cv2')")
    result = python(
        "import sys; from mmleafdet.cli.main import main; sys.exit(main(['train', 'yolov8n']))", cwd=tmp_path
    )
    assert result.returncode == 1
    assert "opencv-python-headless" in result.stderr
    assert "Traceback" not in result.stderr


def test_scoring_and_reports_import_no_torch():
    modules = "cli.score, cli.data, evaluation.evaluator, evaluation.results_file, reports.plots, reports.annotated"
    imports = ", ".join(f"mmleafdet.{name}" for name in modules.split(", "))
    assert python(f"import sys, {imports}; print('torch' in sys.modules)").stdout == "False\n"
