"""Where the files that come with the package lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds the configs inside the package, and a checkout beside it.
CONFIG_DIR = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
MODEL_DIR = _PACKAGE / "weights"
