"""OpenMMLab's checkpoints pickle their training log, so PyTorch's weights-only loader refuses them.

The log is of no use to us. Its pickled names are mapped to a stand-in that does nothing, and
the real ones, ``getattr`` among them, stay forbidden.
"""

from pathlib import Path
from typing import Any

import torch

_LOG_GLOBALS = (
    "mmengine.logging.history_buffer.HistoryBuffer",
    "builtins.getattr",
    "__builtin__.getattr",
    "numpy.ndarray",
    "numpy.dtype",
    *(f"numpy.{core}.multiarray.{name}" for core in ("core", "_core") for name in ("_reconstruct", "scalar")),
)


class _Inert:
    def __init__(self, *args: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def load_weights_only(path: Path) -> Any:
    """Unpickle a checkpoint of ours or of OpenMMLab's onto the CPU, running none of its code."""
    with torch.serialization.safe_globals([(_Inert, name) for name in _LOG_GLOBALS]):
        return torch.load(path, map_location="cpu", weights_only=True)
