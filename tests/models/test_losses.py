"""The NWD loss, the assigner and the YOLOv8 head's loss."""

import math

import pytest
import torch
from mmengine.config import ConfigDict
from mmengine.structures import InstanceData
from mmyolo.registry import MODELS
from torch.utils._python_dispatch import TorchDispatchMode

from mmleafdet.core.shipped import find_config
from mmleafdet.engine.building import build_model, resolve_without_data
from mmleafdet.models.losses import NWDLoss
from mmleafdet.models.task_modules import LesionAssigner

BOX = torch.tensor([[32.0, 32, 48, 48]])
SHIFTED = BOX + torch.tensor([4.0, 0, 4, 0])


def nwd(predicted, stride=8.0, **options):
    return NWDLoss(12.8, **options)(predicted, BOX, torch.ones(1), torch.tensor([stride]))


@pytest.mark.parametrize("stride", [8.0, 16.0, 32.0])
def test_nwd_is_in_pixels_at_every_stride(stride):
    assert nwd(SHIFTED, stride).item() == pytest.approx(0.268, abs=5e-4)


def test_nwd_options():
    assert nwd(SHIFTED, unit="stride").item() == pytest.approx(0.038, abs=5e-4)
    ciou_loss = 1 - (12 / 20 - 4**2 / (20**2 + 16**2))
    assert nwd(SHIFTED, ciou_share=0.5).item() == pytest.approx((0.2684 + ciou_loss) / 2, abs=5e-4)
    wider = BOX + torch.tensor([-3.0, -4, 3, 4])
    assert nwd(wider).item() == pytest.approx(1 - math.exp(-5 / 12.8))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_nwd_has_a_finite_gradient_at_identical_boxes(dtype):
    predicted = BOX.to(dtype).clone().requires_grad_()
    loss = nwd(predicted)
    loss.backward()
    assert (loss.item(), predicted.grad.abs().sum().item()) == (0, 0)


def grid(side):
    return torch.cat([torch.cartesian_prod(*[torch.arange(step / 2, side, step)] * 2) for step in (8, 16, 32)])


def assign(boxes, side, photos=1):
    points, zeros = grid(side), torch.zeros(len(boxes), dtype=torch.long)
    predicted = torch.cat([points - 8, points + 8], dim=1).expand(photos, -1, -1)
    return LesionAssigner()(predicted, torch.full((photos, len(points), 1), -6.0), points, boxes, zeros, zeros)


def test_a_box_that_holds_no_grid_centre_gets_a_positive():
    assert assign(torch.tensor([[13.0, 5, 19, 11]]), 64).quality.max() > 0.05


def test_the_assigners_memory_is_bounded():
    class Largest(TorchDispatchMode):
        size = 0

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor):
                self.size = max(self.size, result.untyped_storage().nbytes())
            return result

    corners = torch.cartesian_prod(torch.arange(40.0) * 16, torch.arange(25.0) * 24)
    with Largest() as largest:
        positives = assign(torch.cat([corners, corners + 12], dim=1), 640, photos=16)
    assert len(positives.box.unique()) == 1000
    assert largest.size < 8 * 2**20  # one float for each photo, box and point would be 513 MiB


def head(name):
    path = find_config(name)
    config = resolve_without_data(path, {}, 3)
    return build_model(config, path).bbox_head.train(), config["model"]


@pytest.mark.parametrize("seed", range(3))
def test_the_losses_equal_mmyolos_on_large_boxes(seed):
    torch.manual_seed(seed)
    ours, config = head("yolov8n")
    assigner = dict(type="BatchTaskAlignedAssigner", num_classes=3, use_ciou=True, topk=10, alpha=0.5, eps=1e-20)
    module = config["bbox_head"]["head_module"] | dict(type="YOLOv8HeadModule")
    stock = MODELS.build(
        ConfigDict(config["bbox_head"], type="YOLOv8Head", head_module=module, train_cfg=dict(assigner=assigner))
    )
    stock.load_state_dict(ours.state_dict())
    features = [torch.randn(2, 64 * scale, 32 // scale, 32 // scale) for scale in (1, 2, 4)]
    corners = torch.rand(5, 2) * 120
    boxes, labels = torch.cat([corners, corners + 70 + torch.rand(5, 2) * 60], dim=1), torch.randint(3, (5,))
    photos = torch.tensor([0, 0, 0, 1, 1])
    truths = [InstanceData(bboxes=boxes[photos == index], labels=labels[photos == index]) for index in range(2)]
    packed = torch.cat([photos[:, None], labels[:, None], boxes], dim=1)
    expected = stock.loss_by_feat(*stock(features), packed, [{}, {}])
    torch.testing.assert_close(ours.loss_by_feat(*ours(features), truths), expected, rtol=1e-4, atol=0)


@pytest.mark.parametrize("name", ["yolov8n", "yolov8n_rfmd"])
def test_a_batch_with_no_box_has_a_finite_loss(name):
    ours = head(name)[0]
    features = [torch.ones(2, 64 * scale, 8 // scale, 8 // scale) for scale in (1, 2, 4)]
    nothing = InstanceData(bboxes=torch.zeros(0, 4), labels=torch.zeros(0, dtype=torch.long))
    losses = ours.loss_by_feat(*ours(features), [nothing, nothing])
    sum(losses.values()).backward()
    assert (losses["loss_bbox"].item(), losses["loss_dfl"].item()) == (0, 0)
    assert 0 < losses["loss_cls"] < math.inf
    assert all(parameter.grad.isfinite().all() for parameter in ours.parameters())
