import json
import os
import subprocess
import sys

from data_builders import data_command, photo, put, yolo_set


def test_json_has_counts_sizes_problems_and_leaks(tmp_path, capsys):
    yolo_set(tmp_path, {"train/a": 1, "train/b": 2, "valid/c": 1})
    photo(tmp_path / "images/train/healthy.jpg", seed=3)
    put(tmp_path / "labels/train/gone.txt", "0 0.5 0.5 0.1 0.1")
    assert data_command("check", tmp_path, "--json", "--imgsz", 100) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["classes"] == ["rust"]
    assert found["splits"] == {
        "train": {"images": 3, "boxes": 2, "negatives": 1, "per_class": {"rust": 2}},
        "val": {"images": 1, "boxes": 1, "negatives": 0, "per_class": {"rust": 1}},
    }
    assert [found["box_sizes"][key] for key in ("median_px", "small_share")] == [20, 1]
    assert [(one["file"], one["kind"]) for one in found["problems"]] == [("labels/train/gone.txt", "missing_photo")]
    assert found["leaks"] == [["images/train/a.jpg", "images/valid/c.jpg"]]


def test_label_and_pixel_faults_come_in_one_report(tmp_path, capsys):
    root = yolo_set(tmp_path / "in", {"a": 1, "b": 2})
    put(root / "labels/a.txt", "\n3 0.5 0.5 0.1 0.1")
    put(root / "images/b.jpg", (root / "images/b.jpg").read_bytes()[:-300])
    assert data_command("check", root, "--out", tmp_path / "page.html") == 1
    for report in (capsys.readouterr().out, (tmp_path / "page.html").read_text("utf-8")):
        assert all(text in report for text in ("labels/a.txt:2", "class id 3", "images/b.jpg", "truncated", "2 errors"))


def test_a_folder_with_no_labels_still_gets_its_json_and_page(tmp_path, capsys):
    photo(tmp_path / "in/a.jpg")
    assert data_command("check", tmp_path / "in", "--json", "--out", tmp_path / "out") == 1
    assert json.loads(capsys.readouterr().out)["problems"][0]["kind"] == "no_labels"
    assert "no labels as YOLO" in (tmp_path / "out/report.html").read_text("utf-8")


def test_the_page_shows_each_leak_and_keeps_names_as_text(tmp_path, capsys):
    root = yolo_set(tmp_path / "in", {"train/a&b": 1, "train/c": 2, "val/d": 1})
    put(root / "classes.txt", "<b>[red]x</b>")
    assert data_command("check", root, "--out", tmp_path / "out") == 0
    page = (tmp_path / "out/report.html").read_text("utf-8")
    leaks = page[page.index('id="leaks"') : page.index("<h2>Samples")]
    assert (leaks.count("<img"), page.count('src="data:image/jpeg')) == (2, 5)
    assert "images/train/a&amp;b.jpg" in leaks
    assert "&lt;b&gt;[red]x" in page
    assert "<b>[red]" not in page
    assert "<b>[red]x</b>" in capsys.readouterr().out


def test_it_runs_without_torch_and_with_an_ascii_terminal(tmp_path):
    put(yolo_set(tmp_path, {"train/叶": 1, "val/b": 1}) / "classes.txt", "锈病")
    script = "import sys; from mmleafdet.cli.main import main; sys.exit(main() or 'torch' in sys.modules)"
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-c", script, "data", "check", tmp_path], env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"1 of 1 val photo with a twin in train" in done.stdout
