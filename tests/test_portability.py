"""What Windows and macOS bring: no fork, and file names that the locale cannot spell."""

import csv
import os
import shutil
import subprocess
import sys

SCRIPT = """
import multiprocessing, sys
from mmleafdet.cli.main import main

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    data, run, survey = sys.argv[1:]
    flags = ["--epochs", "1", "--imgsz", "64", "--cfg-options", "recipe.workers=1"]
    assert main(["train", "leafdet_n", "--data", data, "--work-dir", run, *flags]) == 0
    assert multiprocessing.get_start_method() == "spawn"
    assert main(["train", run + "/config.py", "--resume", "--work-dir", run]) == 0
    assert main(["test", run + "/best.pth", "--show-dir", run + "/shown"]) == 0
    assert main(["predict", run + "/best.pth", data + "/images/val", "--out", survey]) == 0
"""


def test_spawn_and_chinese_names_under_the_c_locale(leaves, tmp_path):
    data = shutil.copytree(leaves, tmp_path / "桑叶")
    for folder, suffix in (("images", "jpg"), ("labels", "txt")):
        (data / f"{folder}/val/val_0000.{suffix}").rename(data / f"{folder}/val/叶 1.{suffix}")
    splits = "train: images/train\nval: images/val\n"
    (data / "data.yaml").write_text(f"{splits}names: [锈病, 叶斑病, 白粉病]\n", encoding="utf-8")
    (tmp_path / "script.py").write_text(SCRIPT)
    line = [sys.executable, tmp_path / "script.py", data, tmp_path / "训练", tmp_path / "调查"]
    ascii_only = dict(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    done = subprocess.run(line, env=os.environ | ascii_only, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stderr
    with (tmp_path / "调查/summary.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows[-1]["source"].endswith("叶 1.jpg")
    assert list(rows[0])[-3:] == ["锈病", "叶斑病", "白粉病"]
    assert "桑叶" in (tmp_path / "训练/summary.txt").read_text(encoding="utf-8")
