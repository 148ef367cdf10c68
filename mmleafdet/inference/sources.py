"""From what a user names to pictures and videos."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import PHOTO_SUFFIXES, UNREAD_SUFFIXES, to_bgr
from mmleafdet.core.prediction import Picture
from mmleafdet.core.secrets import is_url, public_url
from mmleafdet.data.layout import list_files, with_suffix
from mmleafdet.inference.video import VIDEO_SUFFIXES, Video

type Source = str | os.PathLike[str] | int | np.ndarray | Image.Image
# Pictures that we cannot read are listed too, so that they are reported and not passed over.
_SUFFIXES = PHOTO_SUFFIXES | UNREAD_SUFFIXES | VIDEO_SUFFIXES


def is_single(source: Source | Iterable[Source]) -> bool:
    if isinstance(source, np.ndarray):
        return source.ndim != 4
    return isinstance(source, str | bytes) or not isinstance(source, Iterable)


def expand(sources: Iterable[Source]) -> Iterator[Picture | Video]:
    """Each photo and video in order. Nothing is opened yet."""
    for index, source in enumerate(sources):
        if isinstance(source, np.ndarray | Image.Image):
            yield Picture(f"array {index}", f"array_{index}.jpg", pixels=_as_photo(source))
        elif isinstance(source, int) or (isinstance(source, str) and source.isdecimal() and not Path(source).exists()):
            yield Video(int(source), Picture(f"camera {source}", f"camera_{source}.mp4"))
        elif isinstance(source, str) and is_url(source):
            yield Video(source, Picture(public_url(source), "stream.mp4"))
        elif isinstance(source, str | os.PathLike):
            yield from _files(Path(source).expanduser())
        else:
            raise InputError(f"A source is a path, a URL, a camera's index or an array, not {type(source).__name__}.")


def about(item: Picture | Video) -> Picture:
    return item if isinstance(item, Picture) else item.about


def expand_together(sources: Sequence[str]) -> list[Picture | Video]:
    """``expand`` with each file once, under a name that keeps the folders which tell the sources apart."""
    items: dict[str | int, Picture | Video] = {}
    for index, item in enumerate(expand(sources)):
        items.setdefault(os.path.abspath(path) if (path := about(item).path) else index, item)  # noqa: PTH100 - keeps links
    files = {key: item for key, item in items.items() if isinstance(key, str)}
    if len(sources) > 1 and len({Path(key).anchor for key in files}) == 1:
        shared = os.path.commonpath([Path(key).parent for key in files])
        for key, item in files.items():
            named = replace(about(item), name=Path(key).relative_to(shared).as_posix())
            items[key] = named if isinstance(item, Picture) else replace(item, about=named)
    return list(items.values())


def _files(path: Path) -> Iterator[Picture | Video]:
    if path.is_dir():
        root, files = path, with_suffix(list_files(path), *_SUFFIXES)
    elif path.exists() or not glob.has_magic(str(path)):
        root, files = path.parent, [path]
    else:
        root = next(parent for parent in path.parents if parent.is_dir() or not glob.has_magic(str(parent)))
        pattern = str(path.relative_to(root))
        if path.suffix.lower() in _SUFFIXES:  # cameras write .JPG
            pattern = pattern.removesuffix(path.suffix) + "".join(f"[{x.lower()}{x.upper()}]" for x in path.suffix)
        matches = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207 - skips hidden
        files = with_suffix((root / match for match in sorted(matches)), *_SUFFIXES)
    if not files:
        yield Picture(str(path), path.name, error="it holds no photo or video.")
    for file in files:
        name = file.relative_to(root).as_posix().replace("../", "")
        if not file.is_file():
            yield Picture(str(file), name, error="no such file or folder.")
        elif file.suffix.lower() in UNREAD_SUFFIXES:
            yield Picture(str(file), name, error="this format is not read. Save it as JPEG.")
        elif file.suffix.lower() in VIDEO_SUFFIXES:
            yield Video(str(file.absolute()), Picture(str(file), name, file))
        else:
            yield Picture(str(file), name, file)


def _as_photo(source: np.ndarray | Image.Image) -> np.ndarray:
    if isinstance(source, Image.Image):
        return to_bgr(ImageOps.exif_transpose(source))
    if source.dtype != np.uint8 or not source.size or source.ndim < 2 or source.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(
            f"An array of {source.dtype} and shape {source.shape} is no photo. Expected uint8, H x W x 3, in BGR order."
        )
    # A copy, since a caller's generator may fill one buffer again while this picture waits its turn.
    return cv2.cvtColor(source, cv2.COLOR_BGRA2BGR if source.shape[2:] in ((3,), (4,)) else cv2.COLOR_GRAY2BGR)
