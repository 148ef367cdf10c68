"""A run's data, model and recipe in a few lines, fit to quote in a methods section."""

import math

import torch
from mmengine.dist import get_world_size
from torch import nn

from mmleafdet.data.problems import counted, some_of
from mmleafdet.engine import work_dir
from mmleafdet.engine.planning import Plan
from mmleafdet.evaluation.cost import count_parameters, describe_device
from mmleafdet.recipe.links import leaves


def summarise(plan: Plan, model: nn.Module, device: torch.device, start: str) -> list[tuple[str, str]]:
    """Titled lines. The values are those of the resolved config's deep keys, which are what the run uses."""
    config, dataset, recipe = plan.config, plan.dataset, plan.config["recipe"]
    splits = ", ".join(
        f"{name} {counted(len(samples), 'photo')} ({counted(sum(len(sample.labels) for sample in samples), 'box')})"
        for name, samples in dataset.splits.items()
    )
    notes = list(plan.prepared.notes)
    for name, samples in dataset.splits.items():
        present = {label for sample in samples for label in sample.labels.tolist()}
        if absent := [title for label, title in enumerate(dataset.classes) if label not in present]:
            notes.append(f"{name} has no box of {some_of(absent)}")
    if left_out := len(plan.prepared.left_out):
        notes.append(
            f"{left_out} training photos with a twin in val or test left out: {plan.folder / work_dir.LEFT_OUT}"
        )
    imgsz, loader = config["train_dataloader"]["dataset"]["imgsz"], config["train_dataloader"]
    if imgsz != recipe["imgsz"] and recipe["fixed_imgsz"]:
        size = f"{imgsz} px (this model's input is fixed, so imgsz {recipe['imgsz']} does not apply)"
    elif "strides" in config["resolved"]["values"]:
        size = f"{imgsz} px, strides {config['resolved']['values']['strides']}"
    else:
        size = f"{imgsz} px"
    epochs, batch = config["train_cfg"]["max_epochs"], loader["batch_size"]
    processes = f", one of {get_world_size()} processes" if get_world_size() > 1 else ""
    return [
        ("Data", "demo (synthetic)" if recipe["data"] == "demo" else recipe["data"]),
        ("", splits),
        *(("", note) for note in notes),
        ("Classes", ", ".join(dataset.classes)),
        ("Model", f"{plan.config_path.stem}, {count_parameters(model):,} parameters{_attention(recipe)}{_nwd(config)}"),
        ("Weights", start),
        ("Recipe", f"{counted(epochs, 'epoch')}, {size}, batch {batch}, seed {config['randomness']['seed']}"),
        *(("", line) for line in _optimisation(config, math.ceil(len(dataset.splits["train"]) / batch))),
        ("", _augmentation(loader["dataset"]["pipeline"])),
        *(("Not used", note) for note in _unused_variables(config)),
        ("Device", f"{describe_device(device)}, {config['optim_wrapper']['precision']}{processes}"),
        ("Work dir", str(plan.folder)),
    ]


def _unused_variables(config: dict) -> list[str]:
    """MMYOLO's configs set these at their top, but in a config that inherits, nothing follows them."""
    loader = config["train_dataloader"]
    in_effect = {
        "max_epochs": ("recipe.epochs", config["train_cfg"]["max_epochs"]),
        "base_lr": ("recipe.lr", config["optim_wrapper"]["optimizer"].get("lr")),
        "train_batch_size_per_gpu": ("recipe.batch", loader["batch_size"]),
        "img_scale": ("recipe.imgsz", (loader["dataset"]["imgsz"],) * 2),
        "train_pipeline": ("train_dataloader.dataset.pipeline", loader["dataset"]["pipeline"]),
    }
    return [
        f"the config's {name}; set {key}" for name, (key, used) in in_effect.items() if config.get(name, used) != used
    ]


def _nwd(config: dict) -> str:
    loss = config["model"].get("bbox_head", {}).get("loss_bbox", {})
    if loss.get("type") != "NWDLoss":
        return ""
    return ", NWD loss (" + ", ".join(f"{path[0]} {value}" for path, value in leaves(loss) if path != ["type"]) + ")"


def _attention(recipe: dict) -> str:
    return f", attention {recipe['attention']['type']}" if recipe.get("attention") else ""


def _optimisation(config: dict, batches: int) -> list[str]:
    optimizer = dict(config["optim_wrapper"]["optimizer"])
    lines = [
        ", ".join([optimizer.pop("type"), *(f"{key.replace('_', ' ')} {_short(x)}" for key, x in optimizer.items())])
    ]
    if schedule := config["default_hooks"].get("schedule"):
        photos = schedule["accumulate"] * config["train_dataloader"]["batch_size"]
        lines[0] += f", a step every {photos} photos"
        lines.append(
            f"warm-up of {schedule['warmup_batches'] / batches:.1f} epochs, then linear decay to "
            f"{schedule['final_share']:g} of the lr; weights averaged over the last "
            f"{config['train_cfg']['ema_share']:.0%} of steps"
        )
    return lines


def _augmentation(pipeline: list[dict]) -> str:
    phrases = {
        "LeafMosaic": "mosaic up to epoch {epochs}",
        "LeafCrops": "crops of {side} px, from four photos up to epoch {epochs}",
        "YOLOv5RandomAffine": "zoom {scaling_ratio_range[0]} to {scaling_ratio_range[1]}, shift {max_translate_ratio}",
        "YOLOv5HSVRandomAug": "HSV gains {hue_delta}/{saturation_delta}/{value_delta}",
        "mmdet.RandomFlip": "{direction} flip {prob}",
    }
    steps = []
    for step in pipeline[:-1]:
        try:
            steps.append(phrases[step["type"]].format(**step))
        except KeyError:  # a step of the user's own
            steps.append(step["type"])
    return ", ".join(steps)


def _short(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
