"""MMEngine looks for mmcv's compiled operators with ``pkgutil.find_loader``, which Python 3.14 removed."""

import importlib.util
from importlib.abc import Loader
from types import SimpleNamespace

from mmengine.utils.dl_utils import misc


def _find_loader(name: str) -> Loader | None:
    """Our stand-in for the operators has no loader, so MMEngine takes them to be absent."""
    spec = importlib.util.find_spec(name)
    return spec.loader if spec else None


def install() -> None:
    vars(misc)["pkgutil"] = SimpleNamespace(find_loader=_find_loader)
