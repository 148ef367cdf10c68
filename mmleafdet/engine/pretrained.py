"""Starting from other weights: an ImageNet backbone, OpenMMLab's COCO checkpoint, ours, or any file."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mmleafdet.core.errors import InputError
from mmleafdet.core.shipped import model_path
from mmleafdet.data.problems import some_of
from mmleafdet.engine.checkpoint import is_ours, load_checkpoint, read_weights_file

_LEAST_MATCHING_SHARE = 0.1


def load_start_weights(model: nn.Module, recipe: Mapping[str, Any], classes: Sequence[str]) -> str:
    """Load what the recipe asks for into an initialised model, and say what was loaded."""
    source = recipe["pretrained"]
    weights: Mapping[str, Any]
    if source == "none" or not (source or recipe["imagenet_backbone"]):
        return "from scratch"
    if source is None:
        source, weights = f"{recipe['imagenet_backbone']} (ImageNet)", imagenet_weights(recipe["imagenet_backbone"])
    else:
        if source == "coco" and not (source := recipe["coco_checkpoint"]):
            raise InputError("--pretrained coco: this config has no recipe.coco_checkpoint. Give a file or a URL.")
        path = _download(source) if re.match("https?://", source) else model_path(source)
        content = read_weights_file(path)
        weights = content.get("state_dict", content)
        if is_ours(content):
            weights = _for_our_classes(model, weights, load_checkpoint(path).classes, classes)
        elif recipe["coco_pixel_std"]:
            weights = _for_our_pixels(model, weights, recipe["coco_pixel_std"])
    return _load_matching(model, weights, source)


def imagenet_weights(repository: str) -> dict[str, Tensor]:
    """A timm ResNet or VGG from Hugging Face, under the names that a detector's backbone has in mmdet."""
    import huggingface_hub.constants
    import safetensors.torch

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        weights = safetensors.torch.load_file(huggingface_hub.hf_hub_download(repository, "model.safetensors"))
    except Exception as error:  # the hub's errors and its HTTP client's share no base
        raise InputError(
            f"{repository}: cannot be fetched from Hugging Face ({type(error).__name__}). Check the connection, "
            "start from a file with --pretrained PATH, or from scratch with --pretrained none."
        ) from error
    if "pre_logits.fc1.weight" in weights:
        # SSD turns VGG's two fully connected layers into convolutions by subsampling them.
        weights["features.31.weight"] = weights["pre_logits.fc1.weight"][::4, :, ::3, ::3]
        weights["features.33.weight"] = weights["pre_logits.fc2.weight"][::4, ::4]
        weights["features.31.bias"] = weights["pre_logits.fc1.bias"][::4]
        weights["features.33.bias"] = weights["pre_logits.fc2.bias"][::4]
    return {f"backbone.{name}": value for name, value in weights.items()}


def _for_our_pixels(model: Any, weights: Mapping[str, Any], their_std: float) -> Mapping[str, Any]:
    """Scale the first convolution, so that it gives from our normalised pixels what it gave from theirs."""
    name, own = next(model.named_parameters())
    if getattr(weights.get(name), "shape", None) != own.shape:
        return weights
    return {**weights, name: weights[name] * model.data_preprocessor.std / their_std}


def _for_our_classes(
    model: nn.Module, weights: Mapping[str, Any], theirs: Sequence[str], ours: Sequence[str]
) -> Mapping[str, Any]:
    """In a YOLOv8 head, give each class the row of the class with its name. The others keep their fresh rows."""
    shared = [name for name in ours if name in theirs]
    to, source = ([names.index(name) for name in shared] for names in (ours, theirs))
    matched = dict(weights)
    for name, own in model.state_dict().items():
        is_class_layer = re.search(r"\.cls_preds\.\d+\.\d+\.(weight|bias)$", name)
        if shared and is_class_layer and getattr(weights.get(name), "shape", None) == (len(theirs), *own.shape[1:]):
            matched[name] = own.index_copy(0, torch.tensor(to), weights[name][source].to(own.dtype))
    return matched


def _download(url: str) -> Path:
    """The file in PyTorch's hub cache, fetched if it is not there."""
    path = Path(torch.hub.get_dir()) / "checkpoints" / f"mmleafdet-{hashlib.sha256(url.encode()).hexdigest()[:16]}.pth"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(url, str(path))
            read_weights_file(path)
        except (OSError, InputError) as error:
            path.unlink(missing_ok=True)  # a download that was cut short must not stay in the cache
            raise InputError(f"{url}: cannot be fetched ({error}). Download it and use --pretrained PATH.") from error
    return path


def _load_matching(model: nn.Module, weights: Mapping[str, Any], source: str) -> str:
    own = {name: value for name, value in model.state_dict().items() if not name.endswith("num_batches_tracked")}
    given = {str(name).removeprefix("module."): value for name, value in weights.items()}
    matching = {name: given[name] for name in own if getattr(given.get(name), "shape", None) == own[name].shape}
    if sum(value.numel() for value in matching.values()) < _LEAST_MATCHING_SHARE * sum(x.numel() for x in own.values()):
        raise InputError(
            f"{source}: only {len(matching)} of the model's {len(own)} tensors are in it by name and shape. "
            "It is for another architecture or size."
        )
    model.load_state_dict(matching, strict=False)
    fresh = _fresh_layers(list(own), set(matching))
    return f"{len(matching)} of {len(own)} tensors from {source}; fresh: {some_of(fresh, 40) if fresh else 'none'}"


def _fresh_layers(names: list[str], loaded: set[str]) -> list[str]:
    """The outermost modules that got no tensor."""

    def prefixes(name: str) -> list[str]:
        return [name.rsplit(".", cut)[0] for cut in range(name.count("."), -1, -1)]

    touched = {prefix for name in loaded for prefix in prefixes(name)}
    outermost = (
        next(prefix for prefix in prefixes(name) if prefix not in touched) for name in names if name not in loaded
    )
    return list(dict.fromkeys(outermost))
