import itertools
import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from data_builders import boxes, data_command, photo, put, tree, voc, yolo_set
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

from mmleafdet.core.photos import read_photo
from mmleafdet.data.augment import CHANGES, rotate
from mmleafdet.data.check import check_dataset
from mmleafdet.data.dataset import Dataset, Sample
from mmleafdet.data.export import export_dataset
from mmleafdet.data.load import FORMATS, load_dataset, read_dataset

CLASSES = st.lists(
    st.sampled_from(["rust", "no", "007", "锈病", "<b>x</b> & 'y'", "=1+1", "a: #b"]), min_size=1, unique=True
)
EDGES = st.lists(st.integers(0, 333), min_size=2, max_size=2, unique=True).map(sorted)
BOXES = st.lists(st.tuples(st.integers(0, 6), EDGES, EDGES), max_size=3, unique_by=lambda box: str(box[1:]))
NAMES = st.sampled_from(["a.jpg", "叶 1.v2.JPG", "plant 2/a.jpg", "%20+b.jpg"])
PHOTOS = st.dictionaries(NAMES, BOXES, min_size=1, max_size=3)
SPLITS = st.fixed_dictionaries({"all": PHOTOS}) | st.fixed_dictionaries({"train": PHOTOS, "val": PHOTOS})


@pytest.mark.parametrize("formats", list(itertools.permutations(FORMATS, 2)), ids="-".join)
def test_a_round_trip_through_two_formats_keeps_the_boxes(tmp_path, formats):
    path = photo(tmp_path / "a.jpg", (999, 700))

    def content(dataset):
        return {
            split: sorted((one.labels.tolist(), one.xyxy.round(3).tolist()) for one in samples)
            for split, samples in dataset.splits.items()
        }

    def make(name, rows, classes):
        xyxy = np.array([[x1 * 3, y1 * 2.1, x2 * 3, y2 * 2.1] for _, (x1, x2), (y1, y2) in rows]).reshape(-1, 4)
        return Sample(path, name, (999, 700), xyxy, np.array([row[0] % len(classes) for row in rows], np.int64))

    @settings(max_examples=8, derandomize=True, deadline=None, database=None)
    @given(CLASSES, SPLITS)
    def round_trip(classes, splits):
        made = {split: [make(*item, classes) for item in photos.items()] for split, photos in splits.items()}
        dataset = original = Dataset(tmp_path, tuple(classes), made)
        for label_format in formats:
            export_dataset(dataset, folder := Path(tempfile.mkdtemp(dir=tmp_path)), label_format)
            reading = read_dataset(folder)
            assert (reading.format, reading.problems) == (label_format, [])
            dataset = reading.dataset
            assert (dataset.classes, content(dataset)) == (original.classes, content(original))

    round_trip()


def test_coco_output_is_upright_for_any_reader(tmp_path):
    source = photo(tmp_path / "in/a.jpg", orientation=6)
    put(tmp_path / "in/a.xml", voc(("rust", 10, 10, 30, 20)))
    put(tmp_path / "in/LICENSE", "MIT")
    assert data_command("convert", tmp_path / "in", "--to", "coco", "--out", tmp_path / "out") == 0
    written = COCO(tmp_path / "out/annotations/all.json")
    assert (written.anns[1]["bbox"], written.cats[written.anns[1]["category_id"]]["name"]) == ([30, 10, 10, 20], "rust")
    pixels = np.asarray(Image.open(tmp_path / "out/images" / written.imgs[1]["file_name"]))
    assert pixels.shape[:2] == (written.imgs[1]["height"], written.imgs[1]["width"]) == (100, 50)
    assert np.abs(pixels - np.rot90(np.asarray(Image.open(source), int), -1)).mean() < 8
    assert (tmp_path / "out/LICENSE").read_text() == "MIT"


def test_split_mends_a_leaky_dataset(tmp_path):
    root = yolo_set(tmp_path / "in", {**{f"train/{seed}": seed for seed in range(9)}, "val/0": 9, "val/copy": 1})
    assert data_command("split", root, "--out", tmp_path / "out", "--to", "voc", "--ratios", "8:3") == 0
    check = check_dataset(tmp_path / "out")
    assert (check.format, check.leaks, len(check.families)) == ("voc", [], 1)
    assert [len(samples) for samples in check.dataset.splits.values()] == [8, 3]


@pytest.mark.parametrize("change", [*CHANGES, 30, -100, 180])
def test_a_box_follows_its_pixels(change):
    pixels = np.zeros((120, 200, 3), np.uint8)
    pixels[20:50, 130:190] = 240
    xyxy = np.array([[130.0, 20, 190, 50]])
    for seed in range(4):
        rng = np.random.default_rng(seed)
        changed, moved = CHANGES[change](pixels, xyxy, rng) if change in CHANGES else rotate(pixels, xyxy, change)
        rows, columns = np.nonzero(changed[..., 0] > 140)
        assert np.abs(moved - [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]).max() < 1.2
        assert not np.array_equal(changed, pixels)


def test_augment_splits_first_and_changes_training_photos_only(tmp_path):
    root = yolo_set(tmp_path / "in", {str(seed): seed for seed in range(10)})
    for out in ("out", "again"):
        assert data_command("augment", root, "--out", tmp_path / out, "--changes", "hflip", "noise", "noise") == 0
    assert tree(tmp_path / "out") == tree(tmp_path / "again")
    check = check_dataset(tmp_path / "out")
    assert [len(samples) for samples in check.dataset.splits.values()] == [28, 2, 1]
    assert (check.leaks, [len(family) for family in check.families]) == ([], [4] * 7)
    flipped = next(one for one in check.dataset.splits["train"] if "hflip" in one.name)
    assert flipped.xyxy.round(3).tolist() == [[70, 10, 90, 30]]
    original = read_photo(root / "images" / flipped.path.name.replace("_hflip", ""))
    assert np.abs(read_photo(flipped.path).astype(int) - original[:, ::-1]).mean() < 8


def test_colour_masks_become_boxes(tmp_path, capsys):
    mask = np.zeros((50, 100, 3), np.uint8)
    mask[5:10, 5:10] = mask[10:15, 10:20] = mask[30:32, 5:40] = (255, 0, 0)  # Two that touch at a corner, and a sliver.
    mask[20:40, 60:90] = (0, 0, 255)
    photo(tmp_path / "in/val/a.jpg")
    (tmp_path / "in/masks/val").mkdir(parents=True)
    Image.fromarray(mask).quantize().save(tmp_path / "in/masks/val/a_mask.png")
    command = ("convert", tmp_path / "in", "--masks", tmp_path / "in/masks", "--colour", "rust=255,0,0", "--colour")
    assert data_command(*command, "mildew=0,0,255", "--out", tmp_path / "out") == 0
    expected = [("rust", 5, 5, 20, 15), ("mildew", 60, 20, 90, 40)]
    assert boxes(load_dataset(tmp_path / "out")) == {"val": {"a.jpg": expected}}
    table = put(tmp_path / "table.csv", "\ufeffSurvey 2024\r\nMiner;phoma;photo\r\n;1;A.jpg\r\n")
    flags = ("--table", table, "--classes", "miner", "phoma")
    assert data_command(*command[:-1], *flags, "--out", tmp_path / "named") == 0
    assert boxes(load_dataset(tmp_path / "named")) == {"val": {"a.jpg": [("phoma", 5, 5, 20, 15)]}}
    assert data_command(*command, "mildew=0,9,255", "--out", tmp_path / "wrong") == 1
    assert "no mask has a patch of the colour (0, 9, 255)" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["split", "convert", "augment", "check"])
def test_nothing_is_overwritten_or_written_into_the_dataset(tmp_path, capsys, command):
    root = yolo_set(tmp_path / "in", {str(seed): seed for seed in range(4)})
    before = tree(root)
    assert data_command(command, root, "--out", tmp_path / "out") == 0
    written = tree(tmp_path)
    assert data_command(command, root, "--out", tmp_path / "out") == 1
    assert data_command(command, root, "--out", root / "new") == 1
    assert (tree(root), tree(tmp_path)) == (before, written)
    errors = capsys.readouterr().err
    assert "not overwritten" in errors
    assert "inside the dataset" in errors


def test_a_failed_export_leaves_nothing(tmp_path):
    root = yolo_set(tmp_path / "in", {"a": 1})
    turned = photo(root / "images/b.jpg", orientation=6)
    turned.write_bytes(turned.read_bytes()[:-300])
    assert data_command("convert", root, "--out", tmp_path / "out") == 1
    assert list(tmp_path.iterdir()) == [root]


def test_an_empty_folder_is_filled_in_place(tmp_path):
    (tmp_path / "out").mkdir()
    assert (
        data_command("convert", yolo_set(tmp_path / "in", {"a": 1}), "--to", "labelme", "--out", tmp_path / "out") == 0
    )
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.jpg", "a.json", "classes.txt"]
    assert json.loads((tmp_path / "out/a.json").read_bytes())["shapes"][0]["points"] == [[10, 10], [30, 30]]
