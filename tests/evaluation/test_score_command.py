"""``mmleafdet score``, and the results files that it reads."""

import json

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from mmleafdet.core.detections import Detections
from mmleafdet.data.load import load_dataset
from mmleafdet.evaluation.cost import count_flops
from mmleafdet.evaluation.results_file import read_results, write_results

RUST, MILDEW = [10, 10, 20, 20], [50, 50, 20, 20]


@pytest.fixture
def score(tmp_path, command):
    """Scores entries on one COCO photo. Its ids start at 0, and its categories are not in the order of their ids."""
    folder = tmp_path / "data/test"
    folder.mkdir(parents=True)
    Image.new("RGB", (100, 100)).save(folder / "leaf.jpg")
    labels = dict(
        images=[dict(id=0, file_name="leaf.jpg", width=100, height=100)],
        categories=[dict(id=2, name="rust"), dict(id=1, name="mildew")],
        annotations=[
            dict(id=0, image_id=0, category_id=2, bbox=RUST),
            dict(id=1, image_id=0, category_id=1, bbox=MILDEW),
        ],
    )
    (folder / "_annotations.coco.json").write_text(json.dumps(labels))

    def run(entries, *flags, fails=False, encoding="utf-8"):
        (tmp_path / "found.json").write_text(json.dumps(entries), encoding)
        printed = command("score", tmp_path / "found.json", "--data", folder.parent, "--json", *flags, fails=fails)
        return printed if fails else json.loads(printed)

    return run


def entry(**changes):
    return dict(image_id=0, category_id=2, bbox=RUST, score=0.9) | changes


def test_annotation_id_0_counts(score):
    assert score([entry(), entry(category_id=1, bbox=MILDEW)])["map50_95"] == 1.0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("rust", [entry(), dict(file_name="C:\\x\\leaf.jpg", category_name="rust", bbox=RUST, score=1)])
def test_classes_go_by_their_ids_or_names(score, rust, encoding):
    per_class = score([rust], encoding=encoding)["per_class"]
    assert (per_class["rust"]["map50"], per_class["mildew"]["map50"]) == (1.0, 0.0)


def test_the_threshold_is_shown_with_its_source(score):
    assert "best F1" in score([entry()])["threshold_source"]
    metrics = score([entry()], "--score", 0.95)
    assert (metrics["score_threshold"], metrics["recall"], metrics["map50"]) == (0.95, 0.0, 0.5)


def test_an_empty_list_scores_zero(score):
    assert score([])["map50"] == 0.0


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({}, "Expected a list"),
        ([entry(image_id=7)], "entry 1: image_id 7 fits 0 photos"),
        ([entry(), entry(category_id=0)], "entry 2: category_id 0"),
        ([entry(category_name="Rust")], "'Rust' is none of"),
        ([entry(bbox=[1, 2, 3])], "bbox is"),
        ([entry(score=90)], "score is 90"),
        ([dict(image_id=0)], "has no 'bbox'"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(score, entries, cause):
    message = score(entries, fails=True)
    assert "found.json" in message
    assert cause in message


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(0, 5), min_size=4, max_size=4))
def test_results_come_back_as_written(leaves, tmp_path_factory, counts):
    dataset, rng, path = load_dataset(leaves), np.random.default_rng(counts), tmp_path_factory.mktemp("r") / "r.json"
    written = [
        Detections(rng.uniform(0, 99, (n, 2, 2)).cumsum(1).reshape(n, 4), rng.random(n), rng.integers(0, 3, n))
        for n in counts
    ]
    write_results(path, dataset.splits["val"], written, dataset.classes)
    for before, after in zip(written, read_results(path, dataset, "val"), strict=True):
        for field in ("xyxy", "scores", "labels"):
            np.testing.assert_allclose(getattr(after, field), getattr(before, field))


def test_flops_are_twice_the_multiply_adds():
    conv = torch.nn.Conv2d(3, 16, 3, stride=2, padding=1)
    assert count_flops(conv, lambda: conv(torch.zeros(1, 3, 640, 640))) == 88_473_600
