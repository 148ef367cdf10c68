"""The configs and the trained models that come with the package."""

import os
from pathlib import Path

from mmleafdet.core.errors import InputError
from mmleafdet.locations import CONFIG_DIR, MODEL_DIR


def shipped_configs() -> dict[str, Path]:
    """Every trainable config by its name, such as ``yolov8n_rfmd``."""
    return {path.stem: path for path in sorted(CONFIG_DIR.rglob("*.py")) if path.parent.name != "_base_"}


def find_config(name_or_path: str | Path) -> Path:
    shipped = shipped_configs()
    path = shipped.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise InputError(f"{name_or_path}: no such file. Give a path, or a shipped config: {', '.join(shipped)}.")
    return path


def model_path(name: str | os.PathLike[str]) -> Path:
    """The file of a shipped model such as ``coffee``, or else the path as given. A user's model of that name wins."""
    path, shipped = Path(name), {path.stem: path for path in MODEL_DIR.glob("*.pth")}
    return shipped[str(name)] if str(name) in shipped and not (path.is_file() or any(path.glob("*.bin"))) else path
