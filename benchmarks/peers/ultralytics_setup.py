"""Ultralytics offline and on every core, and YOLOv8-RFMD's published form in it. Import this before Ultralytics."""

import os
import sys
from pathlib import Path

os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", OPENVINO_TELEMETRY_OPTOUT="1", ORT_DISABLE_TELEMETRY="1")
THREADS = int(os.environ.setdefault("OMP_NUM_THREADS", str(os.cpu_count())))  # or Ultralytics takes one
sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

import literal
import torch
from ultralytics.nn.modules import C2f

DOWNSAMPLERS = (3, 5, 7, 16, 19)  # P3, P4, P5 and the neck's two, by their place in yolov8n.yaml
# Our names for the layers that have weights, in Ultralytics' order.
LAYERS = (
    "backbone.",
    "neck.top_down_layers.",
    *(f"neck.{kind}_layers.{level}." for level in (0, 1) for kind in ("downsample", "bottom_up")),
    "bbox_head.head_module.reg_preds.",
    "bbox_head.head_module.cls_preds.",
)


def as_published(model):
    """Set the literal blocks into YOLOv8n."""
    for index, layer in enumerate(model.model):
        if isinstance(layer, C2f):
            layer.m = torch.nn.ModuleList(literal.RFMDBlock(layer.c, block.add) for block in layer.m)
        elif index in DOWNSAMPLERS:
            down = literal.ADown(layer.conv.in_channels, layer.conv.out_channels)
            down.i, down.f, down.type = layer.i, layer.f, "ADown"
            model.model[index] = down
    return model


def load_our_weights(model, checkpoint):
    """Give a YOLOv8n, or the published form, the weights of the same model of ours."""
    weights = torch.load(checkpoint, weights_only=True)["state_dict"]
    ours = [value for layer in LAYERS for name, value in weights.items() if name.startswith(layer)]
    theirs = [value for name, value in model.state_dict().items() if ".dfl." not in name]
    for source, target in zip(ours, theirs, strict=True):
        places = literal.to_fast_order(torch.arange(target.numel()).view(target.shape), source)
        target.view(-1)[places.flatten()] = source.flatten().to(target.dtype)
    return model
