"""A value is said once, and all that depends on it follows."""

import numpy as np
import pytest
import torch
from mmengine.config import Config

from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import find_config
from mmleafdet.engine.building import resolve_without_data
from mmleafdet.engine.planning import plan_run
from mmleafdet.recipe.anchors import fit_anchors
from mmleafdet.recipe.derived import DataFacts, derive
from mmleafdet.recipe.links import leaves as deep_values
from mmleafdet.recipe.templates import load_template, merge_options

MAIN = ["yolov8n_rfmd", "yolov8s_dm", "yolov5s", "yolov7_tiny", "faster_rcnn_r50", "ssd300", "retinanet_r50"]


def everywhere(config, *keys):
    parts = {key: value for key, value in config.items() if key not in ("recipe", "resolved")}
    return {value for path, value in deep_values(parts) if path[-1] in keys}


def child(tmp_path, text, base="mmleafdet::rfmd/yolov8n_rfmd.py"):
    (tmp_path / "mine.py").write_text(f"_base_ = {base!r}\n{text}\n")
    return tmp_path / "mine.py"


@pytest.mark.parametrize("name", MAIN)
def test_every_model_follows_the_flags_and_the_data(name, leaves, tmp_path):
    options = merge_options(dict(data=str(leaves), epochs=20, imgsz=128, batch=2), {})
    config = plan_run(find_config(name), options, torch.device("cpu"), tmp_path).config
    assert everywhere(config, "num_classes") == {3}
    assert everywhere(config, "imgsz") == {300 if name == "ssd300" else 128}
    assert everywhere(config, "batch_size") == {2}
    assert (everywhere(config, "max_epochs"), everywhere(config, "epochs")) == ({20}, {15})
    assert everywhere(config, "score_thr") == {0.001}
    assert config["model"]["test_cfg"].get("rcnn", config["model"]["test_cfg"])["max_per_img"] == 300
    assert not [value for path, value in deep_values(config) if path[0] != "resolved" and "$" in str(value)]


@pytest.mark.parametrize(("name", "epochs", "batch"), [("yolov8n_rfmd", 400, 8), ("yolov8s_dm", 120, 20)])
def test_the_papers_defaults(name, epochs, batch):
    config = resolve_without_data(find_config(name), {})
    optimizer = config["optim_wrapper"]["optimizer"]
    assert (optimizer["type"], optimizer["lr"], optimizer["momentum"]) == ("SGD", 0.01, 0.937)
    assert (everywhere(config, "max_epochs", "batch_size", "imgsz")) == {epochs, batch, 640}


@pytest.mark.parametrize("key", ["recipe.epochs", "train_cfg.max_epochs"])
def test_flags_override_the_config_and_cfg_options_both(tmp_path, key):
    path = child(tmp_path, "recipe = dict(epochs=8)")
    for flag, cfg_options, expected in [(None, {}, 8), (12, {}, 12), (12, {key: 16}, 16)]:
        config = resolve_without_data(path, merge_options(dict(epochs=flag), cfg_options))
        assert (everywhere(config, "max_epochs"), everywhere(config, "epochs")) == ({expected}, {expected * 3 // 4})


def test_a_deep_key_that_the_user_set_is_kept(tmp_path):
    path = child(tmp_path, "model = dict(bbox_head=dict(loss_bbox=dict(constant=12.8)))")
    config = resolve_without_data(path, {"recipe.imgsz": 320, "optim_wrapper.optimizer.lr": 0.5})
    assert (everywhere(config, "constant"), everywhere(config, "lr")) == ({12.8}, {0.5})


def test_a_resolved_config_follows_new_flags_and_keeps_edits(tmp_path):
    config = resolve_without_data(find_config("yolov8n"), {"recipe.epochs": 8, "optim_wrapper.optimizer.lr": 0.5})
    (tmp_path / "config.py").write_text(Config(config).pretty_text)
    again = resolve_without_data(tmp_path / "config.py", {"recipe.epochs": 40})
    assert [everywhere(again, key) for key in ("max_epochs", "epochs", "lr")] == [{40}, {30}, {0.5}]


def values(photos, most_boxes=0, **changes):
    recipe = load_template(find_config("yolov8n"))["recipe"] | changes
    return derive(recipe, DataFacts(("rust",), photos, np.array([[0.01, 0.04], [0.04, 0.09]]), most_boxes))


def test_a_short_run_warms_up_for_three_epochs_and_steps_every_batch():
    short = values(300, batch=16, epochs=50)
    assert (short["warmup_batches"], short["accumulate"], short["mosaic_epochs"]) == (3 * 19, 1, 40)


def test_the_papers_run_sums_gradients_to_64_photos():
    long = values(2100)
    assert (long["accumulate"], long["step_weight_decay"]) == (8, 0.0005)


def test_what_follows_from_the_boxes():
    crowded = values(300, most_boxes=1000, imgsz=320)
    assert (crowded["mean_box_size"], crowded["max_detections"]) == (12.8, 2000)


@pytest.mark.parametrize("typical_side", [8, 30, 150])
def test_nearly_every_box_is_within_reach_of_an_anchor(typical_side):
    rng = np.random.default_rng(0)
    sizes = typical_side * rng.lognormal(0, 0.6, (500, 1)) * rng.lognormal(0, 0.2, (500, 2))
    ratios = sizes[:, None] / np.reshape(fit_anchors(sizes), (9, 2))
    assert (np.maximum(ratios, 1 / ratios).max(2).min(1) < 2).mean() > 0.95  # YOLOv5 reaches to 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe.epoch": 3}, "recipe.epoch is not a setting"),
        ({"recipe.imgsz": 400}, "such as 384 or 416"),
        ({"recipe.imgsz": 64_000}, "from 64 to 4096"),
        ({"recipe.batch": 0}, "batch is 0"),
        ({"recipe.optimizer": "lion"}, "'sgd', 'adamw' or 'muon'"),
    ],
)
def test_a_wrong_setting_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        resolve_without_data(find_config("yolov8n"), options)
