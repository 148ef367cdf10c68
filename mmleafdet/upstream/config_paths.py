"""Base configs such as ``mmyolo::...`` need ``pkg_resources``, which setuptools 82 removed.

MMEngine also knows only OpenMMLab's own packages, so ``mmleafdet::...`` would not work either.
"""

import importlib.util
from pathlib import Path

from mmengine.config import Config

from mmleafdet.locations import CONFIG_DIR

_stock_locate = Config._get_cfg_path


def _locate(base: str, child_file: str) -> tuple[str, str | None]:
    """The file that an entry of ``_base_`` names, and the registry scope of its types."""
    package, _, relative = base.rpartition("::")
    if package == "mmleafdet":
        return str(CONFIG_DIR / relative), None  # we have no scope: our modules are in MMYOLO's registries
    if package and (spec := importlib.util.find_spec(package)) and spec.origin:
        return str(Path(spec.origin).parent / ".mim" / "configs" / relative), package
    return _stock_locate(base, child_file)


def install() -> None:
    Config._get_cfg_path = staticmethod(_locate)  # type: ignore[assignment]
