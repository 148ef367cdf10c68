"""``mmleafdet compare``: which runs it reuses, and what its tables say."""

import csv
import io
import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import torch

from mmleafdet.core.errors import InputError
from mmleafdet.reports.study_rows import Row
from mmleafdet.reports.study_tables import as_latex, as_markdown, make_tables
from mmleafdet.studies import worker
from mmleafdet.studies.planning import plan_study
from mmleafdet.studies.running import own_share
from mmleafdet.studies.study import find_study, shipped_studies

CPU = torch.device("cpu")


def test_a_study_goes_on_past_a_failure_and_resumes(command, leaves, tmp_path):
    (tmp_path / "broken.py").write_text(
        "_base_ = 'mmleafdet::baselines/yolov8n.py'\nmodel = dict(neck=dict(wrong=1))\n"
    )
    (tmp_path / "mine.yml").write_text(
        "recipe: {epochs: 9, imgsz: 64, batch: 4, amp: false, weight_decay: 5e-4}\nconfigs: [yolov8n]\n"
    )
    out = tmp_path / "out"
    flags = ["--data", leaves, "--out", out, "--epochs", 2, "--seeds", 5]
    command("compare", tmp_path / "broken.py", "yolov8n", *flags, "--imgsz", 64, "--batch", 4, "--no-amp", fails=True)
    with (out / "table.csv").open(encoding="utf-8") as file:
        rows = [(row["model"], row["seeds"], row["failed"], row["params"]) for row in csv.DictReader(file)]
    assert rows == [("broken", "0", "1", ""), ("yolov8n", "1", "0", "3011417")]
    assert "wrong" in (out / "report.html").read_text(encoding="utf-8")
    assert len(list((out / "figures").iterdir())) == 12

    (run,) = out.glob("runs/yolov8n-*/seed_5")
    result, written = json.loads((run / "result.json").read_text()), (run / "best.pth").stat().st_mtime_ns
    assert len(result["history"]["val_loss"]) == 2
    assert "done" in command("compare", tmp_path / "mine.yml", *flags, "--plan")
    (run / "result.json").unlink()  # as if killed after training
    command("compare", tmp_path / "mine.yml", *flags)
    assert json.loads((run / "result.json").read_text())["history"] == result["history"]
    assert (run / "best.pth").stat().st_mtime_ns == written


def test_while_choosing_the_test_split_stays_unseen(command, leaves, tmp_path, monkeypatch):
    def in_this_process(line, input, **_):
        monkeypatch.setattr("sys.stdin", io.BytesIO(input))
        return subprocess.CompletedProcess(line, worker.main())

    monkeypatch.setattr("mmleafdet.studies.running.subprocess", SimpleNamespace(run=in_this_process))
    monkeypatch.setattr("mmleafdet.reports.study_page.study_figures", lambda *_: [])
    flags = ["leafdet_n", "--data", leaves, "--out", tmp_path, "--epochs", 1, "--imgsz", 64, "--seeds", 0]
    command("compare", *flags, "--split", "val")
    (run,) = tmp_path.glob("runs/*/seed_0")
    assert json.loads((run / "result_val.json").read_text())["metrics"]["split"] == "val"
    assert "validation split" in (tmp_path / "table.md").read_text(encoding="utf-8")
    assert not list(run.glob("test*"))
    written = (run / "best.pth").stat().st_mtime_ns
    command("compare", *flags)
    assert json.loads((run / "result.json").read_text())["metrics"]["split"] == "test"
    assert (run / "best.pth").stat().st_mtime_ns == written


def test_only_the_same_run_has_the_same_folder(leaves, tmp_path, monkeypatch):
    def folder(data=leaves, seed=0, **options):
        options = {f"recipe.{key}": value for key, value in (options | dict(data=str(data))).items()}
        return plan_study(find_study(["yolov8n"]), [seed], options, tmp_path / "out", CPU)[0][0].folder

    first, copy = folder(), shutil.copytree(leaves, tmp_path / "copy")
    assert folder(copy, workers=3) == first
    others = [folder(seed=1), folder(epochs=7), folder(amp=False)]
    with next(copy.rglob("*.jpg")).open("ab") as photo:
        photo.write(b"edited")
    others.append(folder(copy))
    monkeypatch.setattr("mmleafdet.studies.planning.__version__", "9")
    assert len({first, *others, folder()}) == 6


@pytest.mark.parametrize("name", shipped_studies())
def test_each_shipped_study_gives_its_rows_one_recipe(name, leaves, tmp_path):
    runs = plan_study(find_study([name]), [0], {"recipe.data": str(leaves), "recipe.epochs": 3}, tmp_path, CPU)[0]
    assert {(run.plan.config["recipe"]["epochs"], run.plan.config["recipe"]["batch"]) for run in runs} == {
        (3, 8 if name.startswith("rfmd") else 20)
    }


@pytest.mark.parametrize("text", ["", "configs: []", "configs: [yolov8n]\nepochs: 3", "configs: [a", "configs: [nope]"])
def test_a_wrong_study_is_refused(text, tmp_path):
    (tmp_path / "study.yml").write_text(text)
    with pytest.raises(InputError):
        find_study([str(tmp_path / "study.yml")])


def test_a_slurm_array_shares_out_every_run_once(monkeypatch):
    shares = []
    for task in (1, 3, 5):
        for name, value in dict(ID=task, MIN=1, COUNT=3, STEP=2).items():
            monkeypatch.setenv(f"SLURM_ARRAY_TASK_{name}", str(value))
        shares.append(own_share(range(7)))
    assert shares == [[0, 3, 6], [1, 4], [2, 5]]


def test_tables():
    def row(name, scores, pretrained=None):
        results = [dict(metrics=dict(map50=x), resampled=dict(map50=[x, x]), pretrained=pretrained) for x in scores]
        return Row(name, [0, 1, 2], dict(enumerate(results)))

    rows = [row("base", [0.5, 0.51, 0.52]), row("a_b%", [0.6, 0.61, 0.62], "coco"), row("<b>x|y</b>", [0.52])]
    tables = make_tables(rows, ["$5"])
    # 2.776 is Student's t for 4 degrees of freedom, and the standard error is sqrt(2 / 3) points.
    assert tables[0].groups["From pretrained weights"] == [
        ["a_b%", "3", "-", "-", "61.0 ± 1.0", "-", "+10.0 (+7.7 to +12.3) *", "-"]
    ]
    assert tables[0].groups["From scratch"][1][1::5] == ["1 of 3", "+1.0 (-4.0 to +6.0)"]
    assert r"| \<b\>x\|y\</b\> |" in as_markdown("", tables, [])
    assert r"a\_b\% & 3" in as_latex("", tables, [])
    assert r"\$5: AP50" in as_latex("", tables, [])
