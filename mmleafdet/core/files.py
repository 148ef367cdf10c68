"""Writing files so that a crash leaves the old content or the new, never a part."""

import json
import os
import re
from pathlib import Path
from typing import Any


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    """Replace ``path`` in one step, once all of ``content`` is on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def readable(text: str) -> str:
    """Valid Unicode. The bytes of a file name that the locale could not spell are read as UTF-8, or else escaped."""

    def as_utf8(run: re.Match[str]) -> str:
        return run[0].encode(errors="surrogateescape").decode(errors="surrogateescape")

    return re.sub("[\udc80-\udcff]+", as_utf8, text).encode(errors="backslashreplace").decode()


def write_readable(path: Path, text: str) -> None:
    write_atomically(path, readable(text).encode())


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    write_readable(path, json.dumps(value, indent=indent, ensure_ascii=False) + "\n")
