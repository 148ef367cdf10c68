"""Two processes on gloo."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / "tools"
SPY = """
import os, pathlib
from mmengine.hooks import Hook
from mmyolo.registry import HOOKS

@HOOKS.register_module()
class Spy(Hook):
    def after_train_iter(self, runner, batch_idx, data_batch, outputs):
        total = sum(value.double().sum().item() for value in runner.model.parameters())
        with pathlib.Path(f"rank_{runner.rank}.txt").open("a") as file:
            print([total, [sample.img_id for sample in data_batch["data_samples"]]], file=file)
"""
# What Slurm does for the script: start a task for each rank, and name the hosts.
SRUN = """#!/usr/bin/env bash
while [ "$1" != bash ]; do shift; done
export SLURM_NTASKS=2 SLURM_STEP_NODELIST=127.0.0.1
SLURM_PROCID=1 SLURM_LOCALID=1 "$@" &
SLURM_PROCID=0 SLURM_LOCALID=0 "$@" && wait $!
"""


@pytest.fixture
def tool(tmp_path):
    def run(name, *arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        environment = os.environ | dict(PYTHON=sys.executable, PORT=port, PATH=f"{tmp_path}:{os.environ['PATH']}")
        line = [TOOLS / name, *map(str, arguments), "--device", "cpu"]
        result = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_training_stays_in_step_and_one_rank_writes(tool, quick_flags, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    (tmp_path / "spied.py").write_text(
        "_base_ = 'mmleafdet::baselines/yolov8n.py'\n"
        "custom_imports = dict(imports=['spy'])\ncustom_hooks = [dict(type='Spy')]\n"
    )
    printed = tool("dist_train.sh", "spied.py", 2, *quick_flags, "--epochs", 2, "--work-dir", "run")
    first, second = (list(map(json.loads, (tmp_path / f"rank_{rank}.txt").read_text().splitlines())) for rank in (0, 1))
    assert [total for total, _ in first] == [total for total, _ in second]
    assert len({total for total, _ in first}) == 4
    assert sorted(photo for _, batch in first[:2] + second[:2] for photo in batch) == list(range(8))
    assert (
        printed.count("Best epoch")
        == printed.count("2/2")
        == (tmp_path / "run/train.log").read_text().count("Summary")
        == 1
    )


def test_two_processes_score_as_one_does(tool, command, overfitted, tmp_path):
    data = tmp_path / "data"  # seven photos of two shapes, which two processes cannot share evenly
    command("data", "convert", overfitted.parent / "data", "--to", "yolo", "--out", data)
    for file in data.rglob("*_0003.*"):
        file.unlink()
    for name, script in dict(srun=SRUN, scontrol='#!/bin/sh\necho "$3"\n').items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    tool("slurm_test.sh", "partition", "job", overfitted / "best.pth", "--data", data, "--work-dir", "two")
    command("test", overfitted / "best.pth", "--data", data, "--work-dir", tmp_path / "one", "--device", "cpu")
    one, two = (json.loads((tmp_path / name / "metrics.json").read_text()) for name in ("one", "two"))
    assert one["photos"] == two["photos"] == 7
    assert one["confusion"] == two["confusion"]
    assert one["map50_95"] == pytest.approx(two["map50_95"], abs=1e-6)
