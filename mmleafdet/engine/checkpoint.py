"""The checkpoint file: tensors and plain data only, so that it loads weights-only. docs/training.md has its format."""

import io
import json
import pickle
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from mmleafdet import __version__
from mmleafdet.core.card import ModelCard
from mmleafdet.core.errors import InputError
from mmleafdet.core.files import write_atomically
from mmleafdet.evaluation.cost import storable_weights
from mmleafdet.upstream.safe_loading import load_weights_only

FORMAT_VERSION = 1
DEFAULT_SCORE_THRESHOLD = 0.25  # for weights that have not found a validation box yet


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A trained model, with all that is needed to use it.

    Attributes:
        weights: The averaged weights, in fp16.
        config: The run's resolved config.
        score_threshold: The one with the best mean F1 on the validation split.
        origin: ``options`` (the run's flags and ``--cfg-options``), the data's ``fingerprint``, and under ``split``
            the names of its photos if the run split them itself.
        training: What resuming needs; only ``last.pth`` has it.
    """

    path: Path
    weights: dict[str, Tensor]
    config: dict[str, Any]
    classes: tuple[str, ...]
    score_threshold: float
    origin: dict[str, Any]
    training: dict[str, Any] | None

    def card(self) -> ModelCard:
        try:
            recipe, model = self.config["recipe"], self.config["model"]
            fixed = recipe["fixed_imgsz"]
            return ModelCard(
                classes=self.classes,
                score_threshold=self.score_threshold,
                imgsz=fixed or recipe["imgsz"],
                input_size=(fixed, fixed) if fixed else None,
                nms_iou=model["test_cfg"]["nms"]["iou_threshold"] if model["type"] == "YOLODetector" else None,
                data=recipe["data"],
                split=self.origin["split"],
            )
        except (KeyError, TypeError) as error:
            raise InputError(f"{self.path}: its config is damaged ({error!r}). Use another checkpoint.") from error


def save_checkpoint(
    path: Path, weights: dict[str, Tensor], config: dict, origin: dict, record: dict, training: dict | None = None
) -> None:
    """``record`` is the epoch's entry in the run's history."""
    meta = dict(
        format_version=FORMAT_VERSION,
        mmleafdet_version=__version__,
        dataset_meta=dict(classes=config["metainfo"]["classes"]),
        score_threshold=record.get("score_threshold", DEFAULT_SCORE_THRESHOLD),
        record=record,
        # MMEngine would run what it finds under "config".
        resolved_config=config,
        origin=origin,
    )
    buffer = io.BytesIO()
    torch.save(dict(meta=meta, state_dict=storable_weights(weights), training=training), buffer)
    write_atomically(path, buffer.getbuffer())


def as_plain_data(config: dict, source: Path) -> dict:
    """Refuse, before any training, a config that a checkpoint could not hold."""
    try:
        json.dumps(config)
    except TypeError as error:
        raise InputError(f"{source}: may hold only numbers, text, lists and dicts. {error}.") from error
    return config


def read_weights_file(path: Path) -> dict[str, Any]:
    """The content of any checkpoint, ours or OpenMMLab's."""
    if not path.is_file():
        raise InputError(f"{path}: no such checkpoint.")
    try:
        if zipfile.is_zipfile(path):  # PyTorch does not verify the checksums that it writes
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():
                    raise zipfile.BadZipFile
        content = load_weights_only(path)
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path}: is no checkpoint, or holds more than tensors and plain data. "
            "Loading it could run code, so it is refused."
        ) from error
    except Exception as error:  # damage surfaces as nearly any error
        raise InputError(f"{path}: is damaged or cut short. Copy it again, or use another checkpoint.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: is no checkpoint. It holds a {type(content).__name__}.")
    return content


def is_ours(content: dict[str, Any]) -> bool:
    return isinstance(content.get("meta"), dict) and "format_version" in content["meta"]


def load_checkpoint(path: Path) -> Checkpoint:
    content = read_weights_file(path)
    if not is_ours(content):
        raise InputError(f"{path}: was not written by mmleafdet. To start from its weights, train with --pretrained.")
    meta = content["meta"]
    if meta["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{path}: has format version {meta['format_version']}, and this release reads {FORMAT_VERSION}. "
            "Upgrade mmleafdet."
        )
    try:
        return Checkpoint(
            path=path,
            weights=dict(content["state_dict"]),
            config=dict(meta["resolved_config"]),
            classes=tuple(meta["dataset_meta"]["classes"]),
            score_threshold=float(meta["score_threshold"]),
            origin=dict(options={}, fingerprint=None, split=None) | meta["origin"],
            training=content["training"],
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is damaged ({error!r}). Copy it again, or use another checkpoint.") from error
