"""Imports run one way, in the order that docs/architecture.md gives, and the lists of dependencies agree."""

import ast
import graphlib
import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def imports():
    """For each of our modules, those of ours that it imports anywhere in its text."""
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "mmleafdet").rglob("*.py")
    }
    graph = {name: set() for name in files}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names} & files.keys()
            elif isinstance(node, ast.ImportFrom) and node.module in files:
                full_names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[name] |= {full if full in files else node.module for full in full_names}
    return graph


def test_a_package_imports_only_those_above_it_in_the_docs():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    order = ["", *re.findall(r"^\| `(\w+)(?:/|\.py)` \|", page, re.MULTILINE), "__main__"]

    def rank(module):
        return order.index(f"{module}.".split(".")[1])

    assert [(name, other) for name, others in imports().items() for other in others if rank(other) > rank(name)] == []


def test_no_modules_import_each_other():
    graph = imports()
    assert "mmleafdet.engine.building" in graph["mmleafdet.engine.training"]
    graphlib.TopologicalSorter(graph).prepare()


def test_the_docker_image_pins_every_dependency():
    pins = "".join((ROOT / "docker" / name).read_text() for name in ("requirements.txt", "Dockerfile"))
    pinned = dict(re.findall(r"([\w-]+)==([\w.]+)", pins.replace("-headless", "")))
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert pinned[needed.name.replace("_", "-")] in needed.specifier
