"""From a photo to a model's input: the letterbox, the cache, mosaic and batching."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mmengine.dataset import DefaultSampler
from mmengine.registry import init_default_scope

from mmleafdet.core import letterbox
from mmleafdet.core.letterbox import Letterbox
from mmleafdet.core.shipped import find_config
from mmleafdet.data.dataset import Sample
from mmleafdet.datasets import LeafDataset, SameShapeBatchSampler
from mmleafdet.datasets.photo_cache import PhotoCache
from mmleafdet.datasets.samplers import Draw
from mmleafdet.engine.building import resolve_without_data

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def spotted(path, width, height):
    """A black photo with one white box."""
    box = np.array([width // 4, height // 2, width // 2, height * 7 // 8])
    photo = np.zeros((height, width, 3), np.uint8)
    photo[box[1] : box[3], box[0] : box[2]] = 255
    cv2.imwrite(str(path), photo)
    return Sample(path, path.name, (width, height), box[None].astype(float), np.zeros(1, np.int64))


def dataset(samples, loader, name="yolov8n", **recipe):
    init_default_scope("mmyolo")
    config = resolve_without_data(find_config(name), {f"recipe.{key}": value for key, value in recipe.items()})
    options = {key: value for key, value in config[loader]["dataset"].items() if key != "type"}
    options["pipeline"] = [step for step in options["pipeline"] if "HSV" not in step["type"]]
    return LeafDataset(**options, samples=samples)


@quick
@given(st.integers(64, 1500), st.integers(64, 1500), st.sampled_from([320, 416]), st.booleans())
def test_a_box_maps_into_the_letterbox_by_its_scale(tmp_path_factory, width, height, imgsz, square):
    sample = spotted(tmp_path_factory.getbasetemp() / "spot.jpg", width, height)
    plan = Letterbox.plan(sample.size, imgsz, square)
    padded = plan.pad(plan.read(sample.path))
    assert max(padded.shape[:2]) == imgsz
    assert padded.shape[0] % 32 == padded.shape[1] % 32 == 0
    assert padded.shape[0] == padded.shape[1] or not square
    x, y, w, h = cv2.boundingRect((padded[..., 0] > 127).astype(np.uint8))
    np.testing.assert_allclose([x, y, x + w, y + h], sample.xyxy[0] * np.tile(plan.scale, 2), atol=1.5)


@pytest.mark.parametrize("epoch", [0, 39])
def test_boxes_follow_the_augmentation(tmp_path, epoch):
    samples = [spotted(tmp_path / f"{n}.png", *size) for n, size in enumerate([(400, 200), (150, 300), (256, 256)])]
    training = dataset(samples, "train_dataloader", imgsz=128, epochs=40)
    counts = []
    for seed in range(30):
        item = training[Draw(seed, epoch, seed % 3)]
        white = item["inputs"][0].numpy() > 200
        assert white.shape == (128, 128)
        boxes = item["data_samples"].gt_instances.bboxes.tensor.round().int().tolist()
        assert all(white[y1 + 1 : y2 - 1, x1 + 1 : x2 - 1].all() for x1, y1, x2, y2 in boxes)
        for x1, y1, x2, y2 in boxes:
            white[max(0, y1 - 1) : y2 + 1, max(0, x1 - 1) : x2 + 1] = False
        assert white.mean() < 0.03  # only slivers at the edge go unlabelled
        counts.append(len(boxes))
    assert max(counts) > 1 if epoch == 0 else max(counts) == 1


@quick
@given(st.integers(0, 2**31), st.integers(0, 2), st.sampled_from([0, 39]))
def test_boxes_follow_the_crops(tmp_path_factory, seed, position, epoch):
    folder, sizes = tmp_path_factory.getbasetemp(), [(256, 128), (96, 256), (256, 64)]
    samples = [spotted(folder / f"crop_{n}.png", *size) for n, size in enumerate(sizes)]
    item = dataset(samples, "train_dataloader", "leafdet_n", imgsz=256, crop=128, epochs=40)[
        Draw(seed, epoch, position)
    ]
    white = item["inputs"][0].numpy() > 190
    assert white.shape == (128, 128)
    boxes = item["data_samples"].gt_instances.bboxes.tensor.numpy()
    assert len(boxes) <= (4 if epoch == 0 else 1)
    for x1, y1, x2, y2 in np.c_[np.ceil(boxes[:, :2] + 0.5), np.floor(boxes[:, 2:] - 0.5)].astype(int):
        assert white[y1:y2, x1:x2].all()
    if epoch and len(boxes):
        x, y, w, h = cv2.boundingRect(white.astype(np.uint8))
        np.testing.assert_allclose([x, y, x + w, y + h], boxes[0], atol=0.9)


def test_crops_favour_a_rare_class(tmp_path):
    common = spotted(tmp_path / "spot.png", 64, 64)
    samples = [common] * 49 + [replace(common, labels=np.array([2]))]
    training = dataset(samples, "train_dataloader", "leafdet_n", imgsz=64, crop=64)
    labels = np.concatenate([training[Draw(seed, 0, 0)]["data_samples"].gt_instances.labels for seed in range(200)])
    # Half of three windows in four go to one of the two classes, which makes 19% where chance would make 2%.
    assert 0.14 < (labels == 2).mean() < 0.26


def test_photos_are_decoded_once_into_a_bounded_cache(tmp_path, monkeypatch):
    samples = [spotted(tmp_path / f"{n}.jpg", 800, 400) for n in range(5)]
    decoded, read_photo = [], letterbox.read_photo
    monkeypatch.setattr(letterbox, "read_photo", lambda path, side: decoded.append(path.stem) or read_photo(path, side))
    cache = PhotoCache(samples, 64, max_bytes=3.5 * 64 * 32 * 3)
    photos = [cache[index] for index in [*range(5), *range(5)]]
    assert sorted(decoded) == list("0123344")
    assert cache.pixels.numel() == 3 * 64 * 32 * 3
    assert all(np.array_equal(photo, photos[0]) for photo in photos)


def test_only_photos_of_one_input_shape_share_a_batch(tmp_path):
    sizes = [(200, 100), (100, 200), (400, 190), (90, 200), (200, 100)]
    photos = dataset(
        [spotted(tmp_path / f"{n}.png", *size) for n, size in enumerate(sizes)], "val_dataloader", imgsz=64
    )
    assert list(SameShapeBatchSampler(DefaultSampler(photos, shuffle=False), 2)) == [[0, 2], [4], [1, 3]]
