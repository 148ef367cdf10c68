"""OpenMMLab's checkpoints pickle their training log, so PyTorch's weights-only loader refuses them.

The log is of no use to us. Its pickled names are mapped to a stand-in that does nothing, and
the real ones, ``getattr`` among them, stay forbidden. Those from before PyTorch 1.6 are no zip archives,
and PyTorch reads that format only unsafely.
"""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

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


class _UnzippedReader(pickle._Unpickler):  # the one in C would fill gigabytes for one damaged index
    """The old format: three pickles of header, the content, the keys of its storages, and then their bytes."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.file = file
        self.storages: dict[str, torch.Tensor] = {}

    def find_class(self, module: str, name: str) -> Any:
        match f"{module}.{name}":
            case "collections.OrderedDict":
                return OrderedDict
            case "torch._utils._rebuild_tensor_v2":
                return lambda storage, offset, shape, strides, *_: torch.as_strided(storage, shape, strides, offset)
            case "torch.FloatStorage" | "torch.HalfStorage" | "torch.DoubleStorage" | "torch.LongStorage":
                return getattr(torch, name.removesuffix("Storage").lower())
            case known if known in (*_LOG_GLOBALS, "_codecs.encode"):
                return _Inert
        raise pickle.UnpicklingError(f"{module}.{name} is not allowed")

    def persistent_load(self, reference: Any) -> torch.Tensor:
        _, dtype, key, _, count, _ = reference
        return self.storages.setdefault(key, torch.empty(count, dtype=dtype))

    def read(self) -> Any:
        magic, _, _, content, keys = (self.load() for _ in range(5))
        if magic != torch.serialization.MAGIC_NUMBER or sorted(keys) != sorted(self.storages):
            raise pickle.UnpicklingError("not a checkpoint")
        for storage in map(self.storages.__getitem__, keys):
            count, data = int.from_bytes(self.file.read(8), "little"), self.file.read(storage.nbytes)
            if count != len(storage) or len(data) != storage.nbytes:
                raise EOFError
            storage.numpy().data.cast("B")[:] = data
        return content


def load_weights_only(path: Path) -> Any:
    """Unpickle a checkpoint of ours or of OpenMMLab's onto the CPU, running none of its code."""
    with path.open("rb") as file:
        if file.peek(2).startswith(pickle.PROTO):
            return _UnzippedReader(file).read()
    with torch.serialization.safe_globals([(_Inert, name) for name in _LOG_GLOBALS]):
        return torch.load(path, map_location="cpu", weights_only=True)
