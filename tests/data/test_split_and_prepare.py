import argparse

import numpy as np
import pytest
from data_builders import put, sample, yolo_set
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageOps

from mmleafdet.cli.split_options import add_split_arguments
from mmleafdet.core.errors import InputError
from mmleafdet.data.load import load_dataset
from mmleafdet.data.prepare import SplitOptions, prepare_for_training
from mmleafdet.data.split import split_samples

SHARES = {"train": 7, "val": 2, "test": 1}


def sizes(membership):
    return [len(names) for names in membership.values()]


def test_each_class_is_dealt_by_the_ratios_and_the_seed_chooses_how():
    kinds = {"common": [0, 0, 0], "rare": [1], "healthy": []}
    samples = [
        sample(f"{kind}{i}", kinds[kind])
        for kind, count in zip(kinds, (150, 10, 40), strict=True)
        for i in range(count)
    ]
    first, again, other = (split_samples(samples, [], SHARES, seed) for seed in (0, 0, 1))
    assert first == again == split_samples(samples[::-1], [], SHARES, 0) != other
    for membership in (first, other):
        counts = [[sum(name.startswith(kind) for name in names) for names in membership.values()] for kind in kinds]
        assert np.abs(np.array(counts) - [[105, 30, 15], [7, 2, 1], [28, 8, 4]]).max() <= 1
        assert counts[1] == [7, 2, 1]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.lists(st.integers(0, 3), max_size=3), min_size=1, max_size=4), min_size=3, max_size=20))
def test_every_photo_is_dealt_once_with_its_family(families):
    names = [[f"{i}-{j}" for j in range(len(family))] for i, family in enumerate(families)]
    samples = [sample(f"{i}-{j}", labels) for i, family in enumerate(families) for j, labels in enumerate(family)]
    membership = split_samples(samples, names, SHARES, 0)
    assert sorted(name for dealt in membership.values() for name in dealt) == sorted(one.name for one in samples)
    assert all(sizes(membership))
    assert all(any(set(family) <= set(dealt) for dealt in membership.values()) for family in names)
    boxed = [any(len(one.labels) for one in samples if one.name in dealt) for dealt in membership.values()]
    assert boxed == [place < sum(map(any, families)) for place in range(3)]


def test_ten_photos_with_copies_split_by_family(tmp_path):
    yolo_set(tmp_path, {f"{seed}{copy}": seed for seed in range(10) for copy in "abcde"})
    noise = np.random.default_rng(0).normal(0, 8, (50, 100, 3))
    for seed in range(10):
        image = Image.open(tmp_path / f"images/{seed}a.jpg")
        noisy = Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))
        copies = (
            ImageOps.mirror(image),
            image.rotate(90, expand=True),
            ImageEnhance.Brightness(image).enhance(1.3),
            noisy,
        )
        for letter, copy in zip("bcde", copies, strict=True):
            copy.save(tmp_path / f"images/{seed}{letter}.jpg")
    prepared = prepare_for_training(tmp_path, SplitOptions())
    membership = prepared.dataset.membership()
    assert sizes(membership) == [35, 10, 5]
    assert [len({name[:8] for name in names}) for names in membership.values()] == [7, 2, 1]
    assert (prepared.resplit, prepared.left_out) == (True, {})
    assert load_dataset(tmp_path).with_membership(membership).fingerprint() == prepared.dataset.fingerprint()


@pytest.mark.parametrize(("name", "group_by"), [("plant{}/{}", "folder"), ("plant{}_{}", r"plant(\d+)")])
def test_shots_of_one_plant_stay_together(tmp_path, name, group_by):
    yolo_set(tmp_path, {name.format(plant, shot): 3 * plant + shot for plant in range(4) for shot in range(3)})
    membership = prepare_for_training(tmp_path, SplitOptions((3, 1), group_by=group_by)).dataset.membership()
    assert sizes(membership) == [9, 3]
    assert len({name[:13] for name in membership["val"]}) == 1
    with pytest.raises(InputError, match="matches none"):
        prepare_for_training(tmp_path, SplitOptions(group_by="tree"))


def test_training_twins_are_left_out_unless_kept(tmp_path):
    yolo_set(tmp_path, {"train/a": 1, "train/b": 2, "train/c": 3, "val/d": 1, "test/e": 2, "test/f": 4})
    prepared = prepare_for_training(tmp_path, SplitOptions())
    assert prepared.left_out == {
        "images/train/a.jpg": ["images/val/d.jpg"],
        "images/train/b.jpg": ["images/test/e.jpg"],
    }
    assert (sizes(prepared.dataset.membership()), prepared.resplit) == ([1, 1, 2], False)
    kept = prepare_for_training(tmp_path, SplitOptions(keep_leaks=True))
    assert (sizes(kept.dataset.membership()), kept.left_out) == ([3, 1, 2], {})
    assert "inflated" in kept.notes[0]


def test_validation_is_carved_from_train_and_test_stays(tmp_path):
    yolo_set(tmp_path, {**{f"train/{seed}": seed for seed in range(10)}, "test/x": 0})
    prepared = prepare_for_training(tmp_path, SplitOptions())
    assert sizes(prepared.dataset.membership()) == [7, 2, 1]
    assert (list(prepared.left_out), prepared.resplit) == (["images/train/0.jpg"], True)


def test_validating_on_the_training_photos_needs_the_flag(tmp_path):
    put(yolo_set(tmp_path, {"a": 1, "b": 2}) / "data.yaml", "train: images\nval: images\nnames: [rust]")
    with pytest.raises(InputError, match="--keep-leaks"):
        prepare_for_training(tmp_path, SplitOptions())
    assert sizes(prepare_for_training(tmp_path, SplitOptions(keep_leaks=True)).dataset.membership()) == [2, 2]


def test_a_truncated_photo_stops_a_run_before_it_starts(tmp_path):
    path = yolo_set(tmp_path, {"a": 1, "b": 2, "c": 3}) / "images/b.jpg"
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(InputError, match=r"images/b\.jpg: the JPEG is truncated"):
        prepare_for_training(tmp_path, SplitOptions())


@pytest.mark.parametrize(
    "wrong",
    [{"ratios": value} for value in ((7,), (7, 0, 1), (7, -2, 1), "721", (1, float("nan")))]
    + [{"split_seed": -1}, {"split_seed": "0"}, {"group_by": "("}, {"group_by": 3}, {"keep_leaks": "no"}],
)
def test_options_are_checked(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        SplitOptions(**wrong)


@pytest.mark.parametrize("words", [["8", "1", "1"], ["8:1:1"], ["8,1,1"]])
def test_ratios_flag(words):
    add_split_arguments(parser := argparse.ArgumentParser())
    assert vars(parser.parse_args(["--ratios", *words])) == {"ratios": (8, 1, 1), "split_seed": None, "group_by": None}
