"""Where datasets are written: the user's cache, and new folders that appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from mmleafdet.core.errors import InputError


def cache_folder() -> Path:
    """``$XDG_CACHE_HOME/mmleafdet``, or the system's usual place."""
    base = os.environ.get("XDG_CACHE_HOME")
    return Path(base).absolute() / "mmleafdet" if base else user_cache_path("mmleafdet", appauthor=False)


def refuse_inside(out: Path, source: Path) -> None:
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{out} is inside the dataset {source}, which is never written to. Name another place.")


def require_free(out: Path, *datasets: Path) -> None:
    """Refuse an output path that holds anything, or lies inside one of ``datasets``."""
    for root in datasets:
        refuse_inside(out, root)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is there already, and is not overwritten. Give --out a new place, or remove it.")


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A hidden folder to fill, which becomes ``out`` if nothing fails. ``out`` must be missing or empty."""
    out = out.resolve()
    partial = (out if out.is_dir() else out.parent) / f".{out.name}.{uuid.uuid4().hex[:8]}.partial"
    partial.mkdir(parents=True)
    try:
        yield partial
        if partial.parent == out:  # The folder may be a mount point or the working directory, so it stays.
            for entry in list(partial.iterdir()):
                entry.rename(out / entry.name)
        else:
            partial.rename(out)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 with Unix line ends, on any system. A file name that is not valid UTF-8 keeps its bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="surrogateescape"))
