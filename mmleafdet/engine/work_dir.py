"""A run's folder: what is in it, and who may write there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from mmleafdet.core.errors import InputError

BEST, LAST, CONFIG, LOG, HISTORY, CURVES = (
    "best.pth",
    "last.pth",
    "config.py",
    "train.log",
    "history.json",
    "curves.png",
)
MANIFEST, LEFT_OUT, SUMMARY = "data.json", "left_out.json", "summary.txt"
_RUN_FILES = (LAST, BEST, CONFIG, LOG, HISTORY, CURVES, MANIFEST, LEFT_OUT, SUMMARY)


def default_work_dir(config_path: Path, data: str) -> Path:
    return Path("work_dirs") / (f"demo_{config_path.stem}" if data == "demo" else config_path.stem)


def refuse_occupied(folder: Path) -> None:
    if found := [name for name in _RUN_FILES if (folder / name).exists()]:
        raise InputError(
            f"{folder}: holds an earlier run ({', '.join(found[:2])}). "
            "Continue it with --resume, choose another --work-dir, or replace it with --overwrite."
        )


def clear(folder: Path) -> None:
    """Remove an earlier run's files, and nothing else."""
    for name in _RUN_FILES:
        (folder / name).unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder. The lock ends with the process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"{folder}: another run is writing there. Wait for it, or choose another --work-dir."
        ) from None
    with lock:
        yield
