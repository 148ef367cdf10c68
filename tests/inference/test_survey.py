"""The files of a survey."""

import csv
import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from mmleafdet.core.photos import read_photo
from mmleafdet.core.prediction import Picture, Prediction
from mmleafdet.data.load import load_dataset
from mmleafdet.reports.survey import Survey, healthy_classes

CLASSES = ("=1+1", "<b>x</b>", "Healthy leaf")


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def made_up(name, *boxes):
    table = np.array(boxes, np.float32).reshape(-1, 5)
    picture = Picture(name, name, pixels=np.zeros((100, 200, 3), np.uint8))
    return Prediction(table[:, :4], np.full(len(table), 0.5), table[:, 4].astype(int), picture, (200, 100), CLASSES)


def survey(folder, predictions):
    about = dict(model="made up", score_threshold=0.5)
    return Survey(folder, CLASSES, about, healthy_classes(CLASSES, [])).write(predictions)


def test_counts_cover_and_order(tmp_path):
    record = survey(
        tmp_path,
        [
            made_up("mild.jpg", (0, 0, 10, 10, 0), (0, 0, 200, 100, 2)),
            made_up("@bad.jpg", (0, 0, 40, 50, 0), (20, 0, 60, 50, 1)),
            made_up("bare.jpg"),
            made_up("well.jpg", (0, 0, 200, 100, 2)),
        ],
    )
    assert (record["photos"], record["diseased_photos"]) == (4, 2)
    summary = [
        (row["source"], row["lesions"], row["box_cover"], row["'=1+1"]) for row in rows(tmp_path / "summary.csv")
    ]
    assert summary == [
        ("mild.jpg", "1", "0.005", "1"),
        ("'@bad.jpg", "2", "0.15", "1"),
        ("bare.jpg", "0", "0.0", "0"),
        ("well.jpg", "0", "0.0", "0"),
    ]
    first = dict(source="mild.jpg", frame="0", score="0.5", x1="0.0", y1="0.0", x2="10.0", y2="10.0")
    assert rows(tmp_path / "detections.csv")[0] == first | {"class": "'=1+1"}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("@bad.jpg") < page.index("mild.jpg")
    assert "well.jpg" not in page
    assert "<b>x</b>" not in page
    assert "50.0%" in page
    assert "25.0%" in page


def test_which_classes_are_healthy():
    names = ["healthy", "Healthy_leaf", "unhealthy", "not healthy", "sano", "rust"]
    assert healthy_classes(names, ["sano"]) == {"healthy", "Healthy_leaf", "sano"}


def test_an_interrupted_survey_keeps_its_rows_and_says_so(tmp_path):
    def interrupted():
        yield from (made_up(f"{index}.jpg") for index in range(40))
        raise KeyboardInterrupt

    record = survey(tmp_path, interrupted())
    assert not record["complete"]
    assert len(rows(tmp_path / "summary.csv")) == record["photos"] > 0
    assert "interrupted" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("label_format", ["yolo", "labelme"])
def test_a_folder_from_a_phone(command, exported, model, photos, tmp_path, label_format):
    field, out = tmp_path / "田", tmp_path / "out"
    (field / "plot").mkdir(parents=True)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "S", 2: (20.0, 30.0, 36.0), 3: "W", 4: (41.0, 15.0, 0.0)})
    Image.open(photos[2]).rotate(90, expand=True).save(field / "a.jpg", exif=exif, quality=95)
    shutil.copy(photos[0], field / "a.jfif")
    shutil.copy(photos[1], field / "plot/a.jpg")
    (field / "b.HEIC").write_bytes(b"\0" * 100)
    assert "b.HEIC" in command("predict", exported, field, "--out", out, "--labels", label_format, fails=True)

    assert [row["height"] for row in rows(out / "summary.csv")] == ["256", "192", "256"]
    assert read_photo(out / "pictures/a_2.jpg").shape == (192, 256, 3)
    assert len(list((out / "pictures").rglob("*.jpg"))) == 3
    (point,) = json.loads((out / "survey.geojson").read_text())["features"]
    assert point["geometry"]["coordinates"] == [-41.25, -20.51]
    labelled = {sample.path.name: sample for sample in load_dataset(out / "labelled").samples()}
    np.testing.assert_allclose(labelled["a_2.jpg"].xyxy, model(field / "a.jpg")[0].xyxy, atol=0.01)
    assert "corrected" in command("predict", exported, field, "--out", out, "--overwrite", fails=True)


def test_videos_whole_and_cut_short(command, exported, photos, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "row.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (256, 256))
    for index in range(30):
        writer.write(read_photo(photos[0]) * (index % 2))
    writer.release()
    command("predict", exported, tmp_path / "row.avi", "--out", tmp_path / "out")
    summary = rows(tmp_path / "out/summary.csv")
    assert [(int(row["frame"]), row["lesions"] != "0") for row in summary] == [(i, i % 2 == 1) for i in range(30)]
    written = cv2.VideoCapture(str(tmp_path / "out/pictures/row.mp4"))
    assert (written.get(cv2.CAP_PROP_FRAME_COUNT), written.get(cv2.CAP_PROP_FPS)) == (30, 10)
    assert "per frame" in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    content = (tmp_path / "row.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(content[: len(content) // 2])
    assert "of its 30 frames" in command(
        "predict", exported, tmp_path / "cut.avi", "--out", tmp_path / "cut", fails=True
    )
    assert len(rows(tmp_path / "cut/summary.csv")) > 5


def test_nothing_is_overwritten_unasked(command, exported, photos, tmp_path):
    def predict(source, out, *flags, fails=True):
        return command("predict", exported, source, "--out", out, *flags, fails=fails)

    predict(photos[0], tmp_path / "out", fails=False)
    assert "--overwrite" in predict(photos[1], tmp_path / "out")
    assert "is an input" in predict(tmp_path / "out/pictures", tmp_path / "out", "--overwrite")
    assert "inside" in predict(tmp_path / "out", tmp_path / "out/more")
    predict(photos[1], tmp_path / "out", "--overwrite", fails=False)
    assert [file.name for file in (tmp_path / "out/pictures").iterdir()] == [photos[1].name]
    (tmp_path / "mine/pictures").mkdir(parents=True)
    assert "is there already" in predict(photos[0], tmp_path / "mine", "--overwrite")


def test_several_sources_keep_their_folders_and_count_once(command, exported, photos, tmp_path):
    for name in ("a/leaf.JPG", "b/leaf.jpg", "b/caf\udce9.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(photos[0], tmp_path / name)
    sources = [tmp_path / "a/*.jpg", tmp_path / "b", tmp_path / "b/leaf.jpg"]
    assert "3 of 3 photos" in command("predict", exported, *sources, "--out", tmp_path / "out")
    assert len(rows(tmp_path / "out/summary.csv")) == 3
    assert (tmp_path / "out/pictures/a/leaf.JPG").exists()
    assert (tmp_path / "out/pictures/b/leaf.jpg").exists()
