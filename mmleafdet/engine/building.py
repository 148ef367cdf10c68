"""From a config, or a checkpoint, to a model."""

import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from mmengine.config import ConfigDict
from mmengine.logging import MMLogger
from mmengine.registry import init_default_scope
from mmyolo.registry import MODELS
from torch import nn
from torch.nn.modules.module import register_module_parameter_registration_hook
from torch.utils.hooks import RemovableHandle

from mmleafdet.core.errors import InputError
from mmleafdet.data.problems import some_of
from mmleafdet.engine.checkpoint import Checkpoint
from mmleafdet.engine.machine import machine_values, place
from mmleafdet.recipe.derived import DataFacts, derive, prediction_values, settle_imgsz
from mmleafdet.recipe.links import restore_links
from mmleafdet.recipe.templates import load_template, resolve, with_recipe_options
from mmleafdet.upstream.safe_building import registries_only, unregistered_types

_BYTES_A_TENSOR = 10_000
_KNOWN_PACKAGES = ("torch", "mmcv", "mmengine", "mmdet", "mmyolo", "mmleafdet")


def build_model(config: dict, source: Path) -> nn.Module:
    """The config's model, not yet initialised. ``source`` is the file to blame."""
    MMLogger.get_instance("mmleafdet").setLevel("ERROR")  # or MMEngine reports on every tensor
    try:
        with warnings.catch_warnings(action="ignore"):
            init_default_scope("mmyolo")
            return MODELS.build(ConfigDict(config["model"]))
    except Exception as error:  # any constructor may object to its options
        raise InputError(f"{source}: the model cannot be built. {type(error).__name__}: {error}") from error


def has_own_blocks(model: nn.Module) -> bool:
    return any(type(module).__module__.partition(".")[0] not in _KNOWN_PACKAGES for module in model.modules())


def resolve_without_data(path: Path, options: Mapping[str, Any], num_classes: int | None = None) -> dict:
    """A config for a number of classes: the given one, or else the config's own or its paper's."""
    template = with_recipe_options(load_template(path), options)
    recipe = template["recipe"]
    numbered = [f"class_{index}" for index in range(num_classes or recipe["paper_classes"])]
    classes = numbered if num_classes else recipe["classes"] or numbered
    facts = DataFacts(tuple(classes))
    settle_imgsz(recipe, facts)
    values = derive(recipe, facts) | machine_values(recipe, torch.device("cpu"))
    return resolve(template, values | dict(ann_file="", test_split="test"), options)


def refuse_unregistered(part: Any, checkpoint: Checkpoint) -> None:
    if unknown := unregistered_types(part):
        raise InputError(
            f"{checkpoint.path}: names types that are not registered: {some_of(unknown)}. A checkpoint never causes "
            "an import. If they are your own, --import the module that registers them."
        )


def stored_options(checkpoint: Checkpoint) -> dict[str, Any]:
    """The flags and ``--cfg-options`` of the checkpoint's run, checked as a stranger's data."""
    options = checkpoint.origin["options"]
    refuse_unregistered([{str(key).rpartition(".")[2]: value} for key, value in options.items()], checkpoint)
    return options


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A checkpoint's model in evaluation mode, and the config that it was built from."""

    model: nn.Module
    config: dict
    checkpoint: Checkpoint


def load_trained(
    checkpoint: Checkpoint,
    device: torch.device,
    config_path: Path | None = None,
    options: Mapping[str, Any] | None = None,
    most_boxes: int = 0,
) -> TrainedModel:
    """Build the model from the checkpoint's own config, or from ``config_path`` with the options of its run.

    What followed from the training data, such as the classes and anchors, always comes from the checkpoint.

    Args:
        most_boxes: The most boxes in a photo that it is to be scored on.
    """
    options = dict(options or {})
    try:
        if config_path:
            template = load_template(config_path)
            options = {"recipe.imgsz": checkpoint.config["recipe"]["imgsz"]} | stored_options(checkpoint) | options
        else:
            template = restore_links(checkpoint.config)
        template = with_recipe_options(template, options)
        recipe, trained = template["recipe"], checkpoint.config["resolved"]["values"]
        values = derive(recipe, DataFacts(checkpoint.classes)) | {
            key: trained[key] for key in trained.keys() - recipe.keys()
        }
        values |= prediction_values(recipe, max(most_boxes, trained.get("max_detections", 0) // 2))
        config = resolve(template, values | machine_values(recipe, device), options)
        used = [config["model"], config["test_dataloader"]]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{checkpoint.path}: its config is damaged ({error!r}). Use another checkpoint.") from error
    refuse_unregistered(used, checkpoint)
    with registries_only(), nullcontext() if config_path else _no_larger_than(checkpoint):
        model = build_model(config, config_path or checkpoint.path)
    _load_every_weight(model, checkpoint, config_path)
    return TrainedModel(place(model, device).eval(), config, checkpoint)


def _no_larger_than(checkpoint: Checkpoint) -> RemovableHandle:
    """Stop a config that asks for far more than its file holds, before it has used up the memory."""
    # Some of our layers are built twice, and replace a larger stock one.
    left = 4 * sum(getattr(value, "nbytes", 0) + _BYTES_A_TENSOR for value in checkpoint.weights.values())

    def count(module: nn.Module, name: str, parameter: nn.Parameter) -> None:
        nonlocal left
        if (left := left - parameter.nbytes // 2 - _BYTES_A_TENSOR) < 0:
            raise ValueError("it is far larger than the weights in the file")

    return register_module_parameter_registration_hook(count)


def _load_every_weight(model: nn.Module, checkpoint: Checkpoint, config_path: Path | None) -> None:
    expected, found = (
        {(name, getattr(value, "shape", None)) for name, value in weights.items()}
        for weights in (model.state_dict(), checkpoint.weights)
    )
    if different := sorted({str(name) for name, _ in expected ^ found}):
        raise InputError(
            f"{checkpoint.path}: does not fit the model of {config_path or 'its config'}. {len(different)} tensors "
            f"differ: {some_of(different, 2)}. Give the config that it was trained with, or none."
        )
    model.load_state_dict(checkpoint.weights)
