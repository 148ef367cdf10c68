"""Loading a config and laying the user's changes over it. Flags override the config, and ``--cfg-options`` both."""

import copy
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

from mmleafdet.core.errors import InputError
from mmleafdet.locations import CONFIG_DIR
from mmleafdet.recipe.links import fill_links, linked_names, restore_links, value_at
from mmleafdet.recipe.settings import check_recipe

# Where OpenMMLab's users are used to saying these. All that depends on them follows from there too.
_USUAL_PLACES = {
    "train_cfg.max_epochs": "epochs",
    "train_dataloader.batch_size": "batch",
    "randomness.seed": "seed",
}


def load_template(path: Path) -> dict:
    """Run a config file and its ``custom_imports``. The links in the result are still open."""
    try:
        template = restore_links(Config.fromfile(path).to_dict())
    except Exception as error:  # a config is a program, and can fail in any way
        cause = traceback.format_exception_only(
            error.__context__ if isinstance(error, ImportError) and error.__context__ else error
        )
        raise InputError(f"{path}: cannot be loaded. {''.join(cause).strip()}") from error
    if "recipe" not in template or "model" not in template:
        raise InputError(f"{path}: has no recipe or no model. Inherit from one of the configs in {CONFIG_DIR}.")
    for place, key in _USUAL_PLACES.items():
        section, name = place.split(".")
        if isinstance(value := value_at(template, [section, name]), int):
            template["recipe"][key], template[section][name] = value, f"${key}"
    return template


def merge_options(flags: Mapping[str, Any], cfg_options: Mapping[str, Any]) -> dict[str, Any]:
    """One map of dotted keys, from the recipe's flags (None where not given) and ``--cfg-options``."""
    options = {f"recipe.{key}": value for key, value in flags.items() if value is not None}
    return options | {
        f"recipe.{_USUAL_PLACES[key]}" if key in _USUAL_PLACES else key: value for key, value in cfg_options.items()
    }


def _with_options(config: dict, options: Mapping[str, Any]) -> dict:
    merged = Config(copy.deepcopy(config))
    for key, value in options.items():
        try:
            merged.merge_from_dict({key: value})
        except (TypeError, KeyError) as error:
            raise InputError(f"--cfg-options {key}: cannot be set. {error}") from error
    return merged.to_dict()


def with_recipe_options(template: dict, options: Mapping[str, Any]) -> dict:
    """The template with the options that change its recipe, checked."""
    template = _with_options(template, {key: value for key, value in options.items() if key.startswith("recipe.")})
    check_recipe(template["recipe"], linked_names(template))
    return template


def resolve(template: dict, values: Mapping[str, Any], options: Mapping[str, Any]) -> dict:
    """A plain MMEngine config: the links filled with ``values``, then the options for deep keys."""
    if unknown := sorted(linked_names(template) - values.keys()):
        raise InputError(f"The config links to ${unknown[0]}, which its recipe does not have.")
    deep = {key: value for key, value in options.items() if not key.startswith("recipe.")}
    return _with_options(fill_links(template, values), deep)
