"""The loss on the validation photos, which every study asks for."""

import json

import pytest


@pytest.mark.parametrize("config", ["retinanet_r50", "faster_rcnn_r50", "yolov5n"])
def test_anchor_heads_have_one(config, leaves, command, tmp_path):
    flags = ["--data", leaves, "--imgsz", 64, "--batch", 4, "--epochs", 1, "--pretrained", "none", "--no-amp"]
    command("train", config, *flags, "--work-dir", tmp_path, "--cfg-options", "train_cfg.val_loss=True")
    (record,) = json.loads((tmp_path / "history.json").read_text())
    assert record["loss"] / 10 < record["val_loss"] < record["loss"] * 10
