"""The cache of graphs and compiled models. An entry that is damaged, or cannot be kept, is made again."""

import contextlib
import hashlib
import os
import zlib
from pathlib import Path

from mmleafdet.core.files import write_atomically
from mmleafdet.data.folders import cache_folder

MAX_BYTES = 2**31


def _path(key: tuple[object, ...]) -> Path:
    return cache_folder() / "models" / hashlib.sha256(repr(key).encode()).hexdigest()


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def load(*key: object) -> bytes | None:
    try:
        with _path(key).open("rb") as file:
            checksum, content = file.read(4), file.read()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(_path(key))
    return content if content and checksum == _checksum(content) else None


def store(content: bytes, *key: object) -> None:
    """Keep an entry, and drop the least recently used ones beyond ``MAX_BYTES``."""
    with contextlib.suppress(OSError):
        write_atomically(_path(key), _checksum(content) + content)
        total = 0
        for entry in sorted(_path(key).parent.iterdir(), key=lambda entry: -entry.stat().st_mtime):
            total += entry.stat().st_size
            if total > MAX_BYTES:
                entry.unlink()
