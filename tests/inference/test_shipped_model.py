"""The trained model that comes with the package."""

import json
import re
import shutil

import numpy as np
import pytest
import torch

from mmleafdet.core.shipped import model_path
from mmleafdet.inference import Detector
from mmleafdet.locations import MODEL_DIR

COFFEE = MODEL_DIR / "coffee.pth"


def test_it_finds_rust_and_leaves_a_healthy_leaf_alone(coffee_leaf):
    spots = [(700, 420), (1300, 600)]
    healthy, sick = Detector("coffee", runtime="torch", device="cpu")([coffee_leaf([]), coffee_leaf(spots)])
    assert len(healthy) == 0
    assert sick.names == ["rust", "rust"]
    np.testing.assert_allclose(sorted(sick.xyxy.reshape(-1, 2, 2).mean(1).tolist()), spots, atol=10)


def test_it_is_small_and_names_no_computer():
    assert COFFEE.stat().st_size < 7_000_000
    assert not re.findall(r'"(?:/|[A-Z]:\\)[^"]*', json.dumps(torch.load(COFFEE, weights_only=True)["meta"]))


@pytest.mark.parametrize(
    ("make", "is_shipped"), [(lambda path: path.mkdir(), True), (lambda path: shutil.copy(COFFEE, path), False)]
)
def test_a_users_model_of_that_name_wins_but_not_a_dataset(make, is_shipped, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make(tmp_path / "coffee")
    assert (model_path("coffee") == COFFEE) == is_shipped


def test_a_run_starts_from_it_with_the_classes_matched_by_name(command, leaves, tmp_path):
    shutil.copytree(leaves, data := tmp_path / "data")
    (data / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [rust, scab, miner]\n")
    flags = ["--data", data, "--epochs", 1, "--imgsz", 64, "--work-dir", tmp_path / "run", "--pretrained", "coffee"]
    command("train", "leafdet_n", *flags, "--cfg-options", "recipe.lr=1e-9", "recipe.strides=[8,16]")
    start, trained = (
        torch.load(path, weights_only=True)["state_dict"]["bbox_head.head_module.cls_preds.0.1.weight"]
        for path in (COFFEE, tmp_path / "run/best.pth")
    )
    torch.testing.assert_close(trained[[0, 2]], start[[1, 0]])  # its own order is miner, rust, phoma
    assert not torch.allclose(trained[1], start[2])
