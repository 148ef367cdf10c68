"""``mmleafdet test`` and ``info``, on a model that has learnt eight photos by heart."""

import json
import pickle
import shutil

import numpy as np
import pytest
from mmdet.apis import inference_detector, init_detector

from mmleafdet.core.photos import read_photo


@pytest.fixture
def tested(command, overfitted, tmp_path):
    def run(*flags):
        command("test", overfitted / "best.pth", "--work-dir", tmp_path, "--overwrite", *flags)
        return json.loads((tmp_path / "metrics.json").read_text())

    return run


def test_the_saved_weights_score_as_in_validation(tested, overfitted):
    metrics = tested()
    best = max(json.loads((overfitted / "history.json").read_text()), key=lambda record: record.get("map50_95", 0))
    assert metrics["map50"] > 0.9
    for key in ("precision", "recall", "map50", "map50_95", "score_threshold"):
        assert metrics[key] == pytest.approx(best[key])
    assert metrics["fps"] == pytest.approx(1000 / metrics["latency_ms"])
    assert metrics["size_mb"] == pytest.approx((overfitted / "best.pth").stat().st_size / 2**20, rel=0.02)


def test_score_agrees_with_test(tested, command, tmp_path):
    metrics = tested("--out", tmp_path / "found.pkl")
    flags = ["--data", metrics["data"], "--score", metrics["score_threshold"], "--json"]
    scored = json.loads(command("score", tmp_path / "predictions.json", *flags))
    assert scored["per_class"] == metrics["per_class"]
    dumped = pickle.loads((tmp_path / "found.pkl").read_bytes())
    assert sum(len(photo["pred_instances"]["scores"]) for photo in dumped) == len(
        json.loads((tmp_path / "predictions.json").read_text())
    )


def test_mirrored_detections_land_on_the_same_lesions(tested):
    plain, merged = tested(), tested("--tta")
    assert merged["map50_95"] != plain["map50_95"]
    assert merged["precision"] > 0.8


def test_mmdets_apis_give_our_detections(tested, overfitted, tmp_path):
    tested("--out", tmp_path / "found.pkl")
    expected = pickle.loads((tmp_path / "found.pkl").read_bytes())[2]
    model = init_detector(str(overfitted / "config.py"), str(overfitted / "best.pth"), device="cpu")
    assert list(model.dataset_meta["classes"]) == ["rust", "leaf_spot", "mildew"]
    for photo in (expected["img_path"], read_photo(tmp_path / expected["img_path"])):
        found = inference_detector(model, photo).pred_instances
        np.testing.assert_allclose(found.bboxes[:3], expected["pred_instances"]["bboxes"][:3], atol=1)


def test_validation_scores_are_named_so_and_earlier_results_are_kept(command, overfitted, tmp_path):
    model = shutil.copy(overfitted / "best.pth", tmp_path)
    assert "validation data, not test data" in command("test", "yolov8n_rfmd", model)
    assert str(tmp_path / "val_2") in command("test", model)
    assert "--overwrite" in command("test", model, "--work-dir", tmp_path / "val", fails=True)


def test_a_config_or_classes_that_do_not_fit_are_refused(command, run, leaves, tmp_path):
    assert "does not fit" in command("test", "yolov8n", run / "best.pth", "--work-dir", tmp_path / "out", fails=True)
    data = shutil.copytree(leaves, tmp_path / "data")
    (data / "data.yaml").write_text((data / "data.yaml").read_text().replace("leaf_spot", "Leaf spot"))
    message = command("test", run / "best.pth", "--data", data, "--work-dir", tmp_path / "out", fails=True)
    assert "'Leaf spot'" in message
    assert "'leaf_spot'" in message
    assert not (tmp_path / "out").exists()


def test_info(command, run):
    of_config = json.loads(command("info", "yolov8n_rfmd", "--classes", 3, "--imgsz", 64, "--json"))
    of_model = json.loads(command("info", run / "best.pth", "--json"))
    assert of_config["params"] == of_model["params"] == 2_676_682 - 3 * 65  # one class fewer than the paper's
    assert of_config["gflops"] == of_model["gflops"]
    assert of_model["classes"] == ["rust", "leaf_spot", "mildew"]
