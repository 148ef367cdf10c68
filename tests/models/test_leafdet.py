"""leafdet_n: the rules that fit it to the data, its levels, and its optimiser."""

import json

import numpy as np
import pytest
import torch

from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import find_config
from mmleafdet.engine.building import build_model, resolve_without_data
from mmleafdet.engine.muon import LeafMuon, orthogonalised
from mmleafdet.engine.optimizer import parameter_groups
from mmleafdet.evaluation.cost import count_parameters
from mmleafdet.recipe.resolution import fitting_imgsz, fitting_strides


def squares(small, large):
    return np.repeat([[small] * 2, [large] * 2], 50, axis=0)


@pytest.mark.parametrize(
    ("small", "large", "photo_side", "imgsz"),
    [
        (0.0125, 0.1, 4000, 896),  # 11 px / 0.0125 = 880
        (0.0125, 0.1, 500, 512),  # the photo has no more
        (0.0125, 0.5, 4000, 640),  # half the photo must fit 320 px
        (0.001, 0.01, 4000, 1280),
        (0.3, 0.9, 4000, 320),
    ],
)
def test_the_size_follows_the_boxes(small, large, photo_side, imgsz):
    assert fitting_imgsz(squares(small, large), photo_side, crop=320) == imgsz


def test_the_levels_follow_the_boxes():
    found = [fitting_strides(squares(*sides)) for sides in [(11, 90), (5, 90), (11, 200), (5, 200)]]
    assert found == [[8, 16], [4, 8, 16], [8, 16, 32], [4, 8, 16, 32]]


@pytest.mark.parametrize("strides", [[8, 16], [4, 8, 16], [8, 16, 32], [4, 8, 16, 32]])
def test_any_levels_stay_under_three_million_parameters(strides):
    path = find_config("leafdet_n")
    model = build_model(resolve_without_data(path, {"recipe.strides": strides}, 100), path).eval()
    assert count_parameters(model) < 3e6
    logits = model(torch.zeros(1, 3, 64, 96))[0]
    assert [level.shape[1:] for level in logits] == [(100, 64 // stride, 96 // stride) for stride in strides]


def test_levels_with_a_gap_are_refused():
    with pytest.raises(InputError, match="a run of"):
        resolve_without_data(find_config("leafdet_n"), {"recipe.strides": [8, 32]})


def test_a_trained_model_keeps_the_size_and_levels_of_its_data(command, leaves, tmp_path):
    printed = command("train", "leafdet_n", "--data", leaves, "--epochs", 1, "--work-dir", tmp_path)
    assert "320 px, strides [8, 16]" in printed  # the photos have no more, and no lesion is large
    for config in ([], ["leafdet_n"]):
        command("test", *config, tmp_path / "best.pth", "--overwrite")
        assert json.loads((tmp_path / "test/metrics.json").read_text())["imgsz"] == 320


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_orthogonalising_keeps_the_singular_vectors(shape):
    matrix = 1e-4 * torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    inner = left.T @ orthogonalised(matrix[None])[0] @ right.T
    assert ((inner.diagonal() > 0.65) & (inner.diagonal() < 1.25)).all()
    assert (inner - inner.diagonal().diag()).abs().max() < 0.05


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="PyTorch has its own from 2.9")
def test_muon_steps_as_pytorchs_muon_and_adamw_do():
    torch.manual_seed(0)
    conv = torch.nn.Conv2d(4, 6, 3).to(memory_format=torch.channels_last)
    start = conv.weight.detach().flatten(1).clone()
    matrix, bias = torch.nn.Parameter(start.clone()), torch.nn.Parameter(conv.bias.detach().clone())
    optimisers = [
        LeafMuon([group for group in parameter_groups(conv) if group["params"]], 0.1, 0.9, weight_decay=0.5),
        torch.optim.Muon([matrix], 0.1, weight_decay=0.5, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([bias], 0.1, betas=(0.9, 0.999), weight_decay=0),
    ]
    for _ in range(3):
        matrix.grad, bias.grad = torch.randn(6, 36), torch.randn(6)
        conv.weight.grad, conv.bias.grad = matrix.grad.view(6, 4, 3, 3).clone(), bias.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(conv.bias, bias)
    assert (conv.weight.flatten(1) - matrix).norm() < 0.05 * (matrix - start).norm()  # both round to bf16
