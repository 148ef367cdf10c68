"""What follows from a recipe and the facts of the data. Free of torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mmleafdet.core.boxes import box_sizes
from mmleafdet.core.letterbox import MAX_IMGSZ
from mmleafdet.core.nms import CANDIDATES_PER_DETECTION, SCORE_FLOOR, detection_cap
from mmleafdet.data.dataset import Dataset
from mmleafdet.recipe.anchors import fit_anchors, smallest_anchor, ssd_sizes
from mmleafdet.recipe.resolution import fitting_imgsz, fitting_strides

# Gradients are summed over several batches only while the run keeps this many optimiser steps.
ENOUGH_STEPS = 10_000
LEAST_WARMUP_BATCHES = 50


@dataclass(frozen=True)
class DataFacts:
    """What a recipe needs to know of the data. The defaults stand in where a model is built with no data.

    Attributes:
        box_shares: (N, 2), the width and height of each training box over its photo's longer side.
        most_boxes: The most boxes in one photo, of any split.
        photo_side: The median longer side of the training photos.
    """

    classes: tuple[str, ...]
    train_photos: int = 1
    box_shares: np.ndarray = field(default_factory=lambda: np.geomspace([0.02, 0.02], [0.5, 0.5], 32))
    most_boxes: int = 0
    photo_side: float = 640

    @classmethod
    def of(cls, dataset: Dataset) -> DataFacts:
        train = dataset.splits["train"]
        shares = np.concatenate([box_sizes(sample.xyxy) / max(sample.size) for sample in train])
        photo_side = float(np.median([max(sample.size) for sample in train]))
        return cls(dataset.classes, len(train), shares, dataset.most_boxes(), photo_side)


def settle_imgsz(recipe: dict[str, Any], facts: DataFacts) -> None:
    """Write a size into a recipe that leaves it to the data. The trained model keeps it, whatever it is tested on."""
    if not recipe["imgsz"]:
        recipe["imgsz"] = fitting_imgsz(facts.box_shares, facts.photo_side, recipe.get("crop") or MAX_IMGSZ)


def prediction_values(recipe: Mapping[str, Any], most_boxes: int) -> dict[str, Any]:
    """The values that may differ between training a model and testing it."""
    max_detections = detection_cap(most_boxes)
    return dict(
        imgsz=recipe["fixed_imgsz"] or recipe["imgsz"],
        square_input=bool(recipe["fixed_imgsz"]),
        score_floor=SCORE_FLOOR,
        max_detections=max_detections,
        max_proposals=max(1000, max_detections),
        max_candidates=CANDIDATES_PER_DETECTION * max_detections,
    )


def _schedule_values(recipe: Mapping[str, Any], train_photos: int) -> dict[str, Any]:
    epochs, batch, nominal = recipe["epochs"], recipe["batch"], recipe["nominal_batch"]
    batches = math.ceil(train_photos / batch)
    accumulate = max(1, min(round(nominal / batch), epochs * batches // ENOUGH_STEPS)) if nominal else 1
    warmup = max(round(recipe["warmup_epochs"] * batches), LEAST_WARMUP_BATCHES) if recipe["warmup_epochs"] else 0
    close_mosaic = min(10, epochs // 4) if recipe["close_mosaic"] is None else recipe["close_mosaic"]
    sgd, rates = recipe["optimizer"] == "sgd", recipe["lr"]
    return dict(
        optimizer_type=dict(sgd="SGD", adamw="AdamW", muon="LeafMuon")[recipe["optimizer"]],
        # Muon's steps are scaled to AdamW's, so it can take the same rate.
        lr=rates.get(recipe["optimizer"], rates["adamw"]) if isinstance(rates, Mapping) else rates,
        # A YOLO's loss is a sum over the photos of a step, so the decay follows their number.
        step_weight_decay=recipe["weight_decay"] * (batch * accumulate / nominal if nominal else 1),
        accumulate=accumulate,
        warmup_batches=min(warmup, epochs * batches // 3),
        warmup_bias_lr=0.1 if sgd and nominal else 0.0,
        mosaic_epochs=max(0, epochs - close_mosaic),
    )


def derive(recipe: Mapping[str, Any], facts: DataFacts) -> dict[str, Any]:
    """Every value that a config can link to: the recipe's own, and those that follow from it."""
    prediction = prediction_values(recipe, facts.most_boxes)
    imgsz = prediction["imgsz"]
    sizes = facts.box_shares * imgsz
    ssd_min_sizes, ssd_max_sizes = ssd_sizes(sizes, imgsz)
    strides = list(recipe.get("strides") or fitting_strides(sizes))
    pretrained = recipe["pretrained"] != "none" and bool(recipe["pretrained"] or recipe["imagenet_backbone"])
    return {
        **recipe,
        **prediction,
        **_schedule_values(recipe, facts.train_photos),
        "classes": list(facts.classes),
        "num_classes": len(facts.classes),
        # A ResNet's stem and norms are frozen only if they have learnt something.
        "frozen_norms": pretrained,
        "frozen_stages": 1 if pretrained else -1,
        "mosaic_border": -imgsz // 2,
        "crop_side": min(recipe.get("crop") or imgsz, imgsz),
        "strides": strides,
        "level_channels": [32 * stride for stride in strides],  # before YOLOv8's widen factor
        "least_assigned_side": 2 * strides[0],
        "mean_box_size": round(float(np.sqrt(sizes.prod(1)).mean()), 2),
        # YOLOv5 tuned its loss weights for 80 classes at 640 px, and scales them by these.
        "class_share": len(facts.classes) / 80,
        "area_share": (imgsz / 640) ** 2,
        "yolo_anchors": fit_anchors(sizes),
        "smallest_anchor": smallest_anchor(sizes),
        "ssd_min_sizes": ssd_min_sizes,
        "ssd_max_sizes": ssd_max_sizes,
    }
