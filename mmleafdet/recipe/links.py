"""Links from a config's deep keys to its recipe.

MMEngine evaluates a base config before its child, so a variable in the base cannot follow a change
in the child. Our base configs write ``"$epochs"`` or ``"0.5 * $area_share"`` instead, and the links are
filled in last. A deep key that the user sets replaces its link, and so is kept.
"""

import copy
import re
from collections.abc import Iterator, Mapping
from typing import Any

_LINK = re.compile(r"(?:([\d.]+) \* )?\$([a-z_][a-z0-9_]*)")
_NOT_LINKED = ("recipe", "resolved", "work_dir")

KeyPath = list[str | int]


def leaves(node: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Each value in nested dicts and lists, with the keys that lead to it."""
    if isinstance(node, Mapping | list | tuple):
        for key, child in node.items() if isinstance(node, Mapping) else enumerate(node):
            yield from leaves(child, (*path, key))
    else:
        yield list(path), node


def find_links(template: dict) -> list[tuple[KeyPath, str]]:
    linked = {key: value for key, value in template.items() if key not in _NOT_LINKED}
    return [(path, value) for path, value in leaves(linked) if isinstance(value, str) and _LINK.fullmatch(value)]


def linked_names(template: dict) -> set[str]:
    return {link.partition("$")[2] for _, link in find_links(template)}


def _follow(link: str, values: Mapping[str, Any]) -> Any:
    factor, _, name = link.partition("$")
    return float(factor.strip(" *")) * values[name] if factor else copy.deepcopy(values[name])


def _replaced(node: Any, path: KeyPath, value: Any) -> Any:
    if not path:
        return value
    changed = dict(node) if isinstance(node, Mapping) else list(node)
    changed[path[0]] = _replaced(node[path[0]], path[1:], value)  # type: ignore[index]
    return tuple(changed) if isinstance(node, tuple) else changed


def value_at(node: Any, path: KeyPath) -> Any:
    """The value that the keys lead to, or None if there is none."""
    try:
        for key in path:
            node = node[key]
    except LookupError, TypeError:
        return None
    return node


def fill_links(template: dict, values: Mapping[str, Any]) -> dict:
    """A plain config. Its ``resolved`` key records the links, so that ``restore_links`` can undo this."""
    links = find_links(template)
    config = copy.deepcopy(template)
    for path, link in links:
        config = _replaced(config, path, _follow(link, values))
    used = {name: values[name] for name in sorted(linked_names(template))}
    record = [f"{'.'.join(map(str, path))} = {link}" for path, link in links]
    return config | {"resolved": {"values": used, "links": record}}


def restore_links(config: dict) -> dict:
    """The template of a resolved config, with any value that was changed by hand since then."""
    config = copy.deepcopy(config)
    record = config.pop("resolved", {"links": []})
    for line in record["links"]:
        dotted, link = line.split(" = ")
        path = [int(key) if key.isdigit() else key for key in dotted.split(".")]
        if value_at(config, path) == _follow(link, record["values"]):
            config = _replaced(config, path, link)
    return config
