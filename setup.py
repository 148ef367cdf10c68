"""The metadata is in pyproject.toml. This file puts the top-level configs inside the installed package."""

from setuptools import find_namespace_packages, setup

code = find_namespace_packages(include=["mmleafdet*"], exclude=["*__pycache__"])
configs = [f"mmleafdet.{name}" for name in find_namespace_packages(include=["configs*"], exclude=["*__pycache__"])]

setup(
    packages=code + configs,
    package_dir={"mmleafdet": "mmleafdet", "mmleafdet.configs": "configs"},
    package_data={"": ["*.html", "*.css", "*.json", "*.yml", "*.md", "*.pth", "py.typed"]},
)
