import numpy as np
import pytest
import torch

from mmleafdet.core.shipped import find_config, model_path
from mmleafdet.engine.building import TrainedModel, build_model, load_trained, resolve_without_data
from mmleafdet.engine.checkpoint import Checkpoint, load_checkpoint
from mmleafdet.inference.heat_maps import heat_map, weighted


def test_the_weightings_on_two_channels():
    activations = torch.tensor([[[1.0, 0, 0, 0]], [[0.0, 2, 1, 0]]])
    gradients = torch.tensor([[[-4.0, 0, 0, 0]], [[3.0, 3, 3, 3]]])
    assert weighted(activations, gradients, "gradcam").tolist() == [[0, 6, 3, 0]]
    spot = torch.tensor([3.0, 4.0])[:, None, None] * torch.tensor([[0.0, 0, 4, 0]])
    for each in (spot, -spot):
        assert weighted(each, gradients, "eigencam")[0].tolist() == pytest.approx([0, 0, 15, 0], abs=1e-5)


def test_grad_cam_is_hot_on_the_lesions(coffee_leaf):
    spots = [(700, 420), (1300, 600)]
    trained = load_trained(load_checkpoint(model_path("coffee")), torch.device("cpu"))
    heat = heat_map(trained, coffee_leaf(spots), "neck", "gradcam")
    assert heat.shape == (320, 640)
    x, y = np.transpose(spots) * 640 // 2048
    assert heat[y, x].min() > 0.5 > 10 * heat.mean()


@pytest.mark.parametrize("name", ["yolov5n", "retinanet_r50", "faster_rcnn_r50"])
def test_a_model_that_finds_nothing_still_gives_a_map(name):
    path = find_config(name)
    config = resolve_without_data(path, {"recipe.imgsz": 64})
    checkpoint = Checkpoint(path, {}, config, tuple("abcd"), 1.0, dict(split=None), None)
    model = build_model(config, path)
    model.eval()
    photo = np.random.default_rng(0).integers(256, size=(50, 100, 3), dtype=np.uint8)
    heat = heat_map(TrainedModel(model, config, checkpoint), photo, "backbone", "eigencam")
    assert (heat.shape, heat.min(), heat.max()) == ((32, 64), 0, 1)


def test_the_command(command, weights, photos, tmp_path):
    arguments = ["cam", weights, "coffee", photos[0], "--out", tmp_path]
    assert "backbone.stage3" in command(*arguments, "--layer", "backbone.third.0", fails=True)
    assert "random" in command(*arguments, "--method", "RandomCAM", "--layer", "backbone.stem.bn")
    assert [file.name for file in tmp_path.iterdir()] == [f"{photos[0].stem}_randomcam.png"]
    assert "--overwrite" in command(*arguments, "--method", "randomcam", fails=True)
