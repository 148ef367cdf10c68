"""What an earlier release wrote still opens, and no damage to it gets past a clear message."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch

from mmleafdet.inference import Detector, InputError
from mmleafdet.recipe.links import leaves, value_at

STORED = Path(__file__).parent / "version_1"
ODD_VALUES = [None, -1, 0, 1.5, float("nan"), 10**9, "", "os.system", [], [[]], {}, {"type": "os.system"}, True]


@pytest.mark.parametrize(
    ("name", "runtime"), [("best.pth", "torch"), ("model.onnx", "auto"), ("model.onnx", "openvino")]
)
def test_a_stored_model_finds_what_it_found_then(name, runtime):
    then = json.loads((STORED / "detections.json").read_bytes())
    (now,) = Detector(STORED / name, runtime=runtime, device="cpu", fp32=True)(STORED / "leaf.png")
    assert list(now.names) == then["names"]
    np.testing.assert_allclose(now.scores, then["scores"], atol=1e-3)
    np.testing.assert_allclose(now.xyxy, then["xyxy"], atol=0.05)


def with_an_odd_value(seed, path):
    """The stored checkpoint, with one entry of its metadata replaced or removed."""
    rng, content = random.Random(seed), torch.load(STORED / "best.pth", weights_only=True)
    keys = rng.choice([keys for keys, _ in leaves(content["meta"]) if "links" not in keys or keys[-1] == 0])
    *above, key = keys[: rng.randint(1, len(keys) + 2)]
    while isinstance(owner := value_at(content["meta"], above), tuple):
        *above, key = above
    if rng.random() < 0.2:
        del owner[key]
    else:
        owner[key] = rng.choice(ODD_VALUES)
    torch.save(content, path)
    return [*above, key]


def refusal_of(path):
    """Predict with a model. Whatever is wrong with it must come as an InputError."""
    try:
        Detector(path, device="cpu")(STORED / "leaf.png")
    except InputError as error:
        return str(error)


def test_odd_metadata_is_refused_or_does_no_harm(tmp_path):
    refusals = []
    for seed in range(30):
        with_an_odd_value(seed, tmp_path / "odd.pth")
        refusals.append(refusal_of(tmp_path / "odd.pth"))
    assert 5 < len(list(filter(None, refusals))) < 30


@pytest.mark.parametrize(("key", "value"), [("deepen_factor", 10**5), ("widen_factor", 100)])
def test_a_config_cannot_ask_for_more_than_the_file_holds(key, value, tmp_path):
    content = torch.load(STORED / "best.pth", weights_only=True)
    content["meta"]["resolved_config"]["recipe"][key] = value
    torch.save(content, tmp_path / "huge.pth")
    assert "far larger" in refusal_of(tmp_path / "huge.pth")


@pytest.mark.parametrize("name", ["best.pth", "model.onnx"])
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    content = (STORED / name).read_bytes()
    for length in random.Random(0).sample(range(len(content)), 10):
        (tmp_path / name).write_bytes(content[:length])
        assert name in refusal_of(tmp_path / name)
