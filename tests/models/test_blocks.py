"""Each fast form against its literal one, in output and gradients."""

import literal
import pytest
import torch
import torch.nn.functional as F
from mmcv.cnn import ContextBlock

from mmleafdet.models import layers
from mmleafdet.models.layers.pooling import adaptive_average

PAIRS = {
    "RFCAConv": (literal.RFCAConv, layers.RFCAConv),
    "MDFA": (literal.MDFA, layers.MDFA),
    "RFMDBlock": (lambda c: literal.RFMDBlock(c, True), layers.RFMDBlock),
    "RFMDBlock without shortcut": (lambda c: literal.RFMDBlock(c, False), lambda c: layers.RFMDBlock(c, False)),
    "ADown": (lambda c: literal.ADown(c, 2 * c), lambda c: layers.ADown(c, 2 * c)),
    "ECA": (literal.ECA, layers.ECA),
    "MLCA": (literal.MLCA, layers.MLCA),
    "SE": (literal.SE, layers.SE),
    "LSKA": (literal.LSKA, layers.LSKA),
    "EMA": (literal.EMA, layers.EMA),
    "ADC2f": (literal.ADC2f, lambda c: layers.ADC2f(c, c)),
    "Block2d": (lambda c: ContextBlock(c, 0.25, "att", ("channel_add", "channel_mul")), layers.Block2d),
    "Block2d with averages": (
        lambda c: ContextBlock(c, 0.25, "avg", ("channel_add", "channel_mul")),
        lambda c: layers.Block2d(c, pooling_type="avg"),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize(("channels", "height", "width"), [(16, 10, 20), (64, 12, 7), (32, 3, 2)])
def test_fast_form_is_the_literal_one(name, channels, height, width):
    torch.manual_seed(0)
    slow, fast = (build(channels).double() for build in PAIRS[name])
    parameters = list(zip(slow.parameters(), fast.parameters(), strict=True))
    with torch.no_grad():
        for source, target in parameters:
            target.copy_(literal.to_fast_order(source.normal_(0, 0.3), target))
    x = torch.randn(3, channels, height, width, dtype=torch.double, requires_grad=True)

    for training in (True, False):  # the second pass uses the running statistics of the first
        expected, found = slow.train(training)(x), fast.train(training)(x.contiguous(memory_format=torch.channels_last))
        torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-5)
        direction = torch.randn_like(expected)
        slow_gradients = torch.autograd.grad(expected, [x, *slow.parameters()], direction)
        fast_gradients = torch.autograd.grad(found, [x, *fast.parameters()], direction)
        for source, target in zip(slow_gradients, fast_gradients, strict=True):
            torch.testing.assert_close(target, literal.to_fast_order(source, target), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("name", PAIRS)
def test_a_photo_does_not_depend_on_its_batch(name):
    torch.manual_seed(0)
    block, x = PAIRS[name][1](16).eval(), torch.randn(3, 16, 6, 8)
    torch.testing.assert_close(block(x)[1:2], block(x[1:2]))


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_a_constant_map_gives_finite_gradients(name, dtype):
    torch.manual_seed(0)
    block, x = PAIRS[name][1](16), torch.full((2, 16, 4, 6), 3.0, dtype=dtype, requires_grad=True)
    with torch.autocast("cpu", dtype, enabled=dtype != torch.float32):
        out = block(x)
    gradients = torch.autograd.grad(out.float().mean(), [x, *block.parameters()])
    assert all(value.isfinite().all() for value in (out, *gradients))


def test_adaptive_average_is_pytorchs_at_any_size():
    torch.manual_seed(0)
    for height, width, to_height, to_width in torch.randint(1, 24, (60, 4)).tolist():
        x = torch.randn(2, 3, height, width)
        torch.testing.assert_close(
            adaptive_average(x, to_height, to_width), F.adaptive_avg_pool2d(x, (to_height, to_width))
        )


def test_multicat_on_a_worked_example():
    large = torch.arange(16.0).view(1, 1, 4, 4)
    joined = layers.MultiCat()(large, torch.ones(1, 1, 2, 2), torch.full((1, 1, 1, 1), 7.0))
    assert joined[0].tolist() == [[[5 + 2.5, 7 + 4.5], [13 + 10.5, 15 + 12.5]], [[1, 1], [1, 1]], [[7, 7], [7, 7]]]


@pytest.mark.parametrize("size", [7, 11, 23, 35])
def test_lska_sees_as_far_as_its_size(size):
    x = torch.zeros(1, 1, 41, 41, requires_grad=True)
    layers.LSKA(1, size).gate(x)[0, 0, 20, 20].backward()
    assert x.grad.count_nonzero() == size * size
