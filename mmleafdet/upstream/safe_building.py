"""MMEngine imports any dotted ``type`` that its registries lack, and mmcv passes the NMS type to ``eval``.

That suits a config file, which is a program. The config inside a checkpoint is data from a stranger.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any
from unittest import mock

import mmengine.registry
from mmengine.registry import Registry
from mmengine.registry import registry as registry_module

_SCOPES = ("mmengine", "mmdet", "mmyolo")
_OPERATORS = ("nms", "soft_nms", "RoIAlign")  # taken from mmcv.ops by name


def _registered_names(registry: Registry) -> set[str]:
    names = {prefix + name for name in registry.module_dict for prefix in ("", f"{registry.scope}.")}
    return names.union(*map(_registered_names, registry.children.values()))


def _named(value: Any, key: str) -> Iterator[Any]:
    """Every value under ``key``, at any depth."""
    if isinstance(value, Mapping):
        if key in value:
            yield value[key]
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _named(item, key)


def unregistered_types(config: Any) -> list[str]:
    """The types and scopes in a config that no registry holds."""
    roots = [root for root in vars(mmengine.registry).values() if isinstance(root, Registry)]
    known = set(_OPERATORS).union(*map(_registered_names, roots))
    unknown = {str(name) for name in _named(config, "type") if not isinstance(name, str) or name not in known}
    return sorted(unknown | {str(scope) for scope in _named(config, "_scope_") if scope not in _SCOPES})


def _import_openmmlab(name: str) -> ModuleType:
    if name.partition(".")[0] not in _SCOPES:
        raise ModuleNotFoundError(name)
    return import_module(name)


@contextmanager
def registries_only() -> Iterator[None]:
    """Switch off the registries' imports, for the modules that take a type under another key than ``type``."""
    with mock.patch.multiple(registry_module, get_object_from_string=lambda _: None, import_module=_import_openmmlab):
        yield
