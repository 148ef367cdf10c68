from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from data_builders import boxes, put, sample, tree

from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import read_photo
from mmleafdet.data.check import check_dataset
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.load import load_dataset
from mmleafdet.data.manifest import read_manifest, write_manifest
from mmleafdet.data.synthetic import draw_dataset
from mmleafdet.reports.drawing import class_colour, draw_boxes

DATASET = Dataset(
    Path("/leaves"),
    ("rust", "Brown_spot"),
    {"train": [sample("a.jpg", [0, 1], 0), sample("叶.jpg", [], 1)], "val": [sample("c.jpg", [1], 0)]},
    {"train": {1: 0, 2: 1}, "val": {1: 1, 2: 0}},
)


def test_classes_are_reordered_by_name():
    other = DATASET.with_classes(["mildew", "Brown_spot", "rust"])
    assert (other.splits["train"][0].labels.tolist(), other.category_ids["val"]) == ([2, 1], {1: 1, 2: 2})
    assert boxes(other) == boxes(DATASET)
    with pytest.raises(InputError, match=r"(?s)\['rust', 'Brown_spot'\].*\['rust', 'brown spot'\]"):
        DATASET.with_classes(["rust", "brown spot"])


def test_a_saved_membership_comes_back_with_the_ids_that_still_hold():
    moved = DATASET.with_membership({"val": ["c.jpg", "a.jpg"], "test": ["叶.jpg"], "train": []})
    assert moved.membership() == {"val": ["a.jpg", "c.jpg"], "test": ["叶.jpg"]}
    assert moved.category_ids == {"test": {1: 0, 2: 1}}
    assert [one.image_id for one in moved.samples()] == [None, None, 1]
    with pytest.raises(InputError, match=r"gone\.jpg"):
        DATASET.with_membership({"val": ["gone.jpg"]})


def test_the_fingerprint_follows_the_content_and_not_the_place():
    def with_val(**changes):
        return replace(DATASET, splits={**DATASET.splits, "val": [replace(DATASET.splits["val"][0], **changes)]})

    assert replace(with_val(path=Path("/other/c.jpg")), root=Path("/other")).fingerprint() == DATASET.fingerprint()
    changed = [
        with_val(name="d.jpg"),
        with_val(size=(100, 51)),
        with_val(xyxy=np.array([[0, 0, 5, 5.1]])),
        with_val(labels=np.array([0])),
        replace(DATASET, classes=("rust", "spot")),
        DATASET.with_membership({"train": ["a.jpg"], "val": ["c.jpg", "叶.jpg"]}),
    ]
    assert len({dataset.fingerprint() for dataset in [DATASET, *changed]}) == 7


def test_a_manifest_holds_everything(tmp_path):
    write_manifest(DATASET, tmp_path / "data.json")
    back = read_manifest(tmp_path / "data.json")
    assert (back.fingerprint(), back.root, back.category_ids) == (
        DATASET.fingerprint(),
        DATASET.root,
        DATASET.category_ids,
    )
    healthy = back.splits["train"][1]
    assert (healthy.path, healthy.size, healthy.xyxy.shape, healthy.image_id) == (
        Path("/leaves/叶.jpg"),
        (100, 50),
        (0, 4),
        1,
    )
    for content, message in (('{"format_version": 99}', "version 99"), ('{"format_ver', "damaged")):
        with pytest.raises(InputError, match=message):
            read_manifest(put(tmp_path / "data.json", content))


def test_the_synthetic_set_is_seeded_and_its_boxes_lie_on_its_lesions(tmp_path):
    first, again, other = (
        draw_dataset(tmp_path / name, (10, 2, 0), 160, seed) for name, seed in zip("abc", (0, 0, 1), strict=True)
    )
    assert tree(first) == tree(again) != tree(other)
    check = check_dataset(first)
    assert (check.problems, check.families) == ([], [])
    assert sum(not len(one.labels) for one in check.dataset.samples()) == 1
    for one in check.dataset.samples():
        pixels = read_photo(one.path).astype(int)
        for (x1, y1, x2, y2), label in zip(one.xyxy.round().astype(int), one.labels, strict=True):
            blue, _, red = np.median(pixels[y1 + 2 : y2 - 2, x1 + 2 : x2 - 2], axis=(0, 1))
            assert check.dataset.classes[label] == ("mildew" if blue > 140 else "rust" if red > 140 else "leaf_spot")


def test_the_demo_is_drawn_once_into_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    dataset = load_dataset("demo")
    assert [len(samples) for samples in dataset.splits.values()] == [160, 24, 24]
    assert list((tmp_path / "mmleafdet").iterdir()) == [dataset.root]
    drawn = (dataset.root / "data.yaml").stat().st_mtime_ns
    assert check_dataset("demo").families == []
    assert (dataset.root / "data.yaml").stat().st_mtime_ns == drawn


@pytest.mark.parametrize("name", ["rust", "锈病", "\U0010fffd"])
def test_a_box_is_drawn_around_its_lesion_on_a_copy(name):
    photo = np.zeros((200, 300, 3), np.uint8)
    drawn = draw_boxes(photo, np.array([[100, 100, 106, 106]]), np.array([1]), ["other", name], np.array([0.9]))
    assert not photo.any()
    assert not drawn[100:106, 100:106].any()
    assert {tuple(drawn[y, x][::-1]) for y, x in ((99, 103), (106, 103), (103, 99), (103, 106))} == {class_colour(1)}
    assert len(np.unique(drawn[80:99].reshape(-1, 3), axis=0)) > 10  # The caption's letters.
