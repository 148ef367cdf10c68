"""Every shipped config builds, has the size that its definition gives, trains and predicts."""

from functools import partial

import pytest
import torch
import yaml
from mmdet.structures import DetDataSample
from mmengine.optim import build_optim_wrapper
from mmengine.structures import InstanceData

from mmleafdet.core.shipped import find_config, shipped_configs
from mmleafdet.engine.building import build_model, resolve_without_data
from mmleafdet.engine.machine import place
from mmleafdet.evaluation.cost import count_flops, count_parameters
from mmleafdet.locations import CONFIG_DIR
from mmleafdet.upstream.full_precision import keep_boxes_in_fp32
from mmleafdet.upstream.safe_building import unregistered_types

# By arithmetic from the definitions, with 4 classes for the mulberry paper's rows and 2 for the cucumber paper's.
PARAMETERS = {
    "yolov8n": 3_011_612,
    "yolov8n_mdfa": 3_011_738,
    "yolov8n_rfca": 3_089_228,
    "yolov8n_rfmd_block": 3_089_354,
    "yolov8n_adown": 2_598_940,
    "yolov8n_nwd": 3_011_612,
    "yolov8n_rfmd": 2_676_682,
    "yolov8s": 11_136_358,
    "yolov8s_c2fe": 11_729_639,
    "yolov8s_adc2f": 10_110_342,
    "yolov8s_multicat": 11_169_126,
    "yolov8s_c2fe_adc2f": 10_703_623,
    "yolov8s_c2fe_multicat": 11_975_975,
    "yolov8s_adc2f_multicat": 10_143_110,
    "yolov8s_dm": 10_949_959,
    "yolov5s": 7_030_417,
    "yolov7_tiny": 6_023_106,
}
GFLOPS = {"yolov8n": 8.09, "yolov8n_mdfa": 8.10, "yolov8n_rfca": 8.34, "yolov8n_adown": 7.40, "yolov8n_rfmd": 7.67}


def build(name, classes=None, **recipe):
    path = find_config(name)
    config = resolve_without_data(path, {f"recipe.{key}": value for key, value in recipe.items()}, classes)
    return build_model(config, path), config


def batch(side):
    """A photo with boxes of every size, and a healthy leaf."""
    boxes = torch.tensor([[10, 5, 16, 11], [20, 30, 36, 44], [8, 8, 40, 36], [2, 4, 62, 60]]) * side / 64
    truths = [InstanceData(bboxes=boxes[:count], labels=torch.tensor([0, 4, 2, 1])[:count]) for count in (4, 0)]
    meta = dict(img_shape=(side, side), ori_shape=(side, side), scale_factor=(1.0, 1.0))
    return dict(
        inputs=list(torch.randint(256, (2, 3, side, side), dtype=torch.uint8)),
        data_samples=[DetDataSample(gt_instances=truth, metainfo=meta) for truth in truths],
    )


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters_and_gflops(name):
    model = build(name)[0].eval()
    assert count_parameters(model) == PARAMETERS[name]
    if name in GFLOPS:
        flops = count_flops(model, lambda: model(torch.zeros(1, 3, 640, 640)))
        assert flops / 1e9 == pytest.approx(GFLOPS[name], abs=0.006)


def step_and_predict(name, **recipe):
    torch.manual_seed(0)
    model, config = build(name, classes=5, imgsz=64, **recipe)
    side = config["test_dataloader"]["dataset"]["imgsz"]
    model.init_weights()
    keep_boxes_in_fp32(place(model, torch.device("cpu")).train())
    wrapper = build_optim_wrapper(model, config["optim_wrapper"])
    trainable = {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}
    grouped = [id(parameter) for group in wrapper.param_groups for parameter in group["params"]]
    assert sorted(grouped) == sorted(map(id, trainable.values()))

    gradients = {}
    for key, parameter in trainable.items():
        parameter.register_hook(partial(gradients.__setitem__, key))
    losses = model.train_step(batch(side), wrapper)
    assert 0 < losses["loss"] < float("inf")
    assert gradients.keys() == trainable.keys()
    assert [name for name, value in gradients.items() if not value.isfinite().all()] == []

    if name == "leafdet_n":  # with no level of stride 32, all its scores start under the floor
        model.bbox_head.test_cfg.score_thr = 1e-6
    with torch.no_grad():
        found = model.eval().test_step(batch(side))[0].pred_instances
    assert found.bboxes.isfinite().all()
    assert 0 < len(found) <= 300
    assert set(found.labels.tolist()) <= set(range(5))


@pytest.mark.parametrize("name", shipped_configs())
def test_every_config_takes_a_step_and_predicts(name):
    step_and_predict(name, amp=False)


@pytest.mark.parametrize("name", shipped_configs())
def test_every_config_is_accepted_from_a_checkpoint(name):
    config = resolve_without_data(find_config(name), {})
    assert unregistered_types([config["model"], config["test_dataloader"]]) == []


@pytest.mark.parametrize(
    "name", ["leafdet_n", "yolov8n_rfmd", "yolov8s_dm", "yolov5n", "yolov7_tiny", "faster_rcnn_r50"]
)
def test_mixed_precision(name):
    step_and_predict(name, amp=True)


@pytest.mark.parametrize("name", ["yolov8n_rfmd", "yolov8s_dm"])
def test_the_papers_models_scale(name):
    medium = dict(deepen_factor=0.67, widen_factor=0.75, last_stage_channels=768)
    model = build(name, **medium)[0]
    assert [len(getattr(model.backbone, f"stage{stage}")[1].blocks) for stage in (1, 2, 3, 4)] == [2, 4, 4, 2]
    assert [level.shape[1] for level in model.eval().extract_feat(torch.zeros(1, 3, 32, 96))] == [192, 384, 576]


def test_block2d_still_starts_at_zero_after_init_weights():
    model = build("yolov8s_dm")[0]
    model.init_weights()
    x = torch.randn(1, 896, 2, 2)
    torch.testing.assert_close(model.neck.top_down_layers[0].context(x), x / 2)


def test_the_model_index_lists_every_config():
    models = yaml.safe_load((CONFIG_DIR.parent / "model-index.yml").read_text())["Models"]
    assert {entry["Name"]: CONFIG_DIR.parent / entry["Config"] for entry in models} == shipped_configs()
