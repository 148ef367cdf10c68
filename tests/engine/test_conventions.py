"""What a user of OpenMMLab expects, from a project of their own."""

import json
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

ROOT = Path(__file__).parents[2]


def test_the_docs_example_of_an_own_attention(quick_flags, tmp_path):
    def tool(name, *arguments):
        line = [sys.executable, ROOT / "tools" / name, *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, encoding="utf-8")

    page = (ROOT / "docs/adding_a_module.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"`(my_\w+\.py)`[^`]*```python\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(code)
    trained = tool("train.py", "my_rfmd.py", *quick_flags, "--epochs", "1")
    # YOLOv8-RFMD for 3 classes, less MDFA's 126 weights, and with a 7x7 gate of 99 in each of its 10 blocks.
    assert f"{2_676_487 - 126 + 10 * 99:,} parameters" in trained.stdout, trained.stderr
    weights = "work_dirs/my_rfmd/best.pth"
    assert "--import" in tool("test.py", weights).stderr
    assert tool("test.py", weights, "--import", "my_attention").returncode == 0
    assert tool("test.py", "my_rfmd.py", weights).returncode == 0


def test_tensorboard_and_wandb_get_the_scores(quick_flags, command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", wandb := mock.MagicMock())
    (tmp_path / "logged.py").write_text(
        "_base_ = 'mmleafdet::baselines/yolov8n.py'\n"
        "visualizer = dict(vis_backends=[dict(type='TensorboardVisBackend'), dict(type='WandbVisBackend')])\n"
    )
    command("train", tmp_path / "logged.py", *quick_flags, "--epochs", 2, "--work-dir", tmp_path / "run")
    expected = [record["map50"] for record in json.loads((tmp_path / "run/history.json").read_text())]
    events = EventAccumulator(str(next((tmp_path / "run").rglob("events.*")))).Reload()
    assert [event.value for event in events.Scalars("map50")] == pytest.approx(expected)
    assert len(events.Scalars("loss")) == 2
    assert [call.args[0]["map50"] for call in wandb.log.call_args_list if "map50" in call.args[0]] == expected


def test_each_config_is_in_its_folders_readme():
    for config in (ROOT / "configs").rglob("*.py"):
        assert config.name in (config.parent / "README.md").read_text(encoding="utf-8")


def test_the_docs_example_of_an_mmyolo_config(quick_flags, command, tmp_path):
    page = (ROOT / "docs/adding_a_module.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"an MMYOLO config\s+```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "mine.py").write_text(f"{code}max_epochs = 1\nbase_lr = 0.1\n")
    printed = command("train", tmp_path / "mine.py", *quick_flags, "--epochs", 1, "--work-dir", tmp_path / "run")
    assert "lr 0.002" in printed
    assert "PhotoMetricDistortion" in printed
    assert re.findall("Not used +(.*)", printed) == ["the config's base_lr; set recipe.lr"]


def test_a_hook_that_cannot_be_built_leaves_the_folder_free(quick_flags, command, tmp_path):
    train = ["train", "leafdet_n", *quick_flags, "--epochs", 1, "--work-dir", tmp_path]
    assert "LeafCheckpointHook" in command(*train, "--cfg-options", "default_hooks.checkpoint.interval=2", fails=True)
    command(*train)
