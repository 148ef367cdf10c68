"""All that is settled and checked before a run writes anything."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import get_world_size

from mmleafdet.core.errors import InputError
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.folders import refuse_inside
from mmleafdet.data.load import locate
from mmleafdet.data.prepare import Prepared, SplitOptions, prepare_for_training
from mmleafdet.data.problems import some_of
from mmleafdet.engine import work_dir
from mmleafdet.engine.building import stored_options
from mmleafdet.engine.checkpoint import Checkpoint, as_plain_data, load_checkpoint
from mmleafdet.engine.machine import machine_values
from mmleafdet.recipe.derived import DataFacts, derive, settle_imgsz
from mmleafdet.recipe.links import leaves, restore_links
from mmleafdet.recipe.settings import MACHINE_KEYS, SPLIT_KEYS
from mmleafdet.recipe.templates import load_template, resolve, with_recipe_options

# What a resumed run may change: it does not touch the weights.
_FREE_ON_RESUME = ("work_dir", "visualizer", "log_level", *(f"recipe.{key}" for key in MACHINE_KEYS))


@dataclass(frozen=True, eq=False)
class Plan:
    """A run that is ready to start.

    Attributes:
        config: The resolved config.
        dataset: The prepared data, with its classes in the model's order.
        origin: As in ``Checkpoint``.
    """

    config_path: Path
    config: dict
    folder: Path
    dataset: Dataset
    prepared: Prepared
    origin: dict
    resumed: Checkpoint | None


def plan_run(
    config_path: Path,
    options: Mapping[str, Any],
    device: torch.device,
    folder: Path | None = None,
    resume: Path | bool = False,
    overwrite: bool = False,
    prepare: Callable[[str, SplitOptions], Prepared] = prepare_for_training,
) -> Plan:
    """``options`` are dotted keys from ``merge_options``. ``resume`` is a checkpoint, or True for the work dir's."""
    loaded = load_template(config_path)
    if loaded.get("load_from") or loaded.get("resume") or options.keys() & {"load_from", "resume"}:
        raise InputError(f"{config_path}: in place of load_from and resume, use recipe.pretrained and --resume.")
    template = with_recipe_options(loaded, options)
    folder = folder or (resume.parent if isinstance(resume, Path) else None)
    named = options.get("work_dir", template.get("work_dir"))
    folder = folder or Path(named or work_dir.default_work_dir(config_path, template["recipe"]["data"]))

    resumed = _find_resumable(folder, resume) if resume else None
    if resumed:
        options = stored_options(resumed) | dict(options)
        template = with_recipe_options(loaded, options)
    if not (overwrite or (resumed and resumed.path.resolve() == (folder / work_dir.LAST).resolve())):
        work_dir.refuse_occupied(folder)

    recipe = template["recipe"]
    recipe["data"] = _data_source(recipe)
    prepared = prepare(recipe["data"], SplitOptions(**{key: recipe[key] for key in SPLIT_KEYS if key in recipe}))
    dataset = prepared.dataset.with_classes(recipe["classes"] or prepared.dataset.classes)
    refuse_inside(folder, dataset.root)
    if not any(len(sample.labels) for sample in dataset.splits["val"]):
        raise InputError(f"{dataset.root}: no validation photo has a box, so no epoch could be chosen. Label some.")

    facts = DataFacts.of(dataset)
    settle_imgsz(recipe, facts)
    values = derive(recipe, facts) | machine_values(recipe, device)
    values |= dict(ann_file=str(folder.absolute() / work_dir.MANIFEST), test_split=list(dataset.splits)[-1])
    config = as_plain_data(resolve(template, values, options) | dict(work_dir=str(folder)), config_path)
    _refuse_other_class_count(config, dataset, config_path)
    if recipe["batch"] % get_world_size():
        raise InputError(
            f"--batch {recipe['batch']} is shared by {get_world_size()} processes. Give a multiple of that."
        )
    origin = dict(
        options={key: value for key, value in options.items() if key != "work_dir"} | {"recipe.data": recipe["data"]},
        fingerprint=dataset.fingerprint(),
        split=dataset.membership() if prepared.resplit else None,
    )
    if resumed:
        _refuse_changes(resumed, config, origin)
    return Plan(config_path, config, folder, dataset, prepared, origin, resumed)


def _data_source(recipe: Mapping[str, Any]) -> str:
    default = recipe["default_data"]
    if not recipe["data"] and not (default and Path(default).exists()):
        raise InputError(
            f"No dataset was named{f', and {default} does not exist' if default else ''}. Name a dataset's folder or "
            "its data.yaml with --data DIR, or try the synthetic set with --data demo."
        )
    return locate(recipe["data"] or default)


def _refuse_other_class_count(config: dict, dataset: Dataset, config_path: Path) -> None:
    for path, value in leaves(config["model"]):
        if path[-1] == "num_classes" and value != len(dataset.classes) and "rpn_head" not in path:
            raise InputError(
                f"{config_path}: model.{'.'.join(map(str, path))} is {value}, but {dataset.root} has "
                f"{len(dataset.classes)} classes: {list(dataset.classes)}. Leave it out; it follows the data."
            )


def _find_resumable(folder: Path, resume: Path | bool) -> Checkpoint:
    path = resume if isinstance(resume, Path) else folder / work_dir.LAST
    if not path.exists():
        raise InputError(f"{path}: there is nothing to resume. Name the run's --work-dir, or start without --resume.")
    checkpoint = load_checkpoint(path)
    if not checkpoint.training:
        raise InputError(f"{path}: holds weights only. Resume from last.pth, or start from these with --pretrained.")
    return checkpoint


def _refuse_changes(resumed: Checkpoint, config: dict, origin: dict) -> None:
    before, now = (
        {".".join(map(str, path)): value for path, value in leaves(restore_links(each))}
        for each in (resumed.config, config)
    )
    changes = [
        f"{key} was {before.get(key)!r} and is {now.get(key)!r}"
        for key in sorted(before.keys() | now.keys(), key=lambda key: (not key.startswith("recipe"), key))
        if before.get(key) != now.get(key) and not key.startswith(_FREE_ON_RESUME)
    ]
    if origin["fingerprint"] != resumed.origin["fingerprint"]:
        changes.append("the data's photos or labels are different")
    if changes:
        raise InputError(
            f"{resumed.path}: cannot be resumed, since {some_of(changes)}. Undo that, or start a new run from "
            "these weights with --pretrained."
        )
