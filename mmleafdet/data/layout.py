"""What a dataset's folder holds: its files, their splits, and which label file goes with which photo."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import PHOTO_SUFFIXES
from mmleafdet.data.problems import LabelError, name_in, some_of

MAX_FOLDER_DEPTH = 32
MAX_FILES = 2_000_000

SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
# Words in a folder's name that say what kind of file it holds, and not which photos.
_ROLE_WORDS = frozenset(
    {"image", "images", "img", "imgs", "jpegimages", "photos", "label", "labels", "annotation", "annotations", "ann"}
    | {"anns", "xml", "xmls", "json", "jsons", "txt", "mask", "masks", "obj", "data", "set", "dataset"}
)
_SKIPPED_FOLDERS = frozenset({"__MACOSX", "@eaDir", "work_dirs", "SegmentationClass", "SegmentationObject"})


def list_files(folder: Path) -> list[Path]:
    """Every file below ``folder``, in order, but for hidden ones, runs' results and VOC's masks. Links are followed."""
    files: list[Path] = []

    def visit(current: Path, above: frozenset[Path]) -> None:
        if (real := current.resolve()) in above:
            return
        if len(above) > MAX_FOLDER_DEPTH:
            raise InputError(f"{current}: folders nest more than {MAX_FOLDER_DEPTH} deep. Name the dataset's folder.")
        with os.scandir(current) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith(".") or entry.name in _SKIPPED_FOLDERS:
                continue
            if entry.is_dir():
                visit(current / entry.name, above | {real})
            elif entry.is_file() or entry.is_symlink():
                files.append(current / entry.name)
        if len(files) > MAX_FILES:
            raise InputError(f"{folder}: more than {MAX_FILES:,} files. Name the dataset's own folder.")

    visit(folder, frozenset())
    return files


def with_suffix(files: Iterable[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix.lower() in suffixes]


def photos_among(files: Iterable[Path]) -> list[Path]:
    return with_suffix(files, *PHOTO_SUFFIXES)


def words_in(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())


@lru_cache(maxsize=4096)
def split_named(folder_name: str) -> str | None:
    """The split that a name such as ``valid``, ``train2017`` or ``obj_test_data`` stands for."""
    words = [word for word in words_in(folder_name) if word not in _ROLE_WORDS]
    return SPLIT_WORDS.get(words[0]) if len(words) == 1 else None


def split_of(root: Path, file: Path) -> str | None:
    """The split that the outermost such folder between ``root`` and ``file`` names."""
    return next(filter(None, map(split_named, file.parts[len(root.parts) : -1])), None)


@lru_cache(maxsize=4096)
def own_folders(folders: tuple[str, ...]) -> tuple[str, ...]:
    """The folders that tell photos apart: not ``images``, ``labels`` and the like, nor a split's."""
    return tuple(name for name in folders if name.lower() not in _ROLE_WORDS and not split_named(name))


def fold(name: str) -> str:
    """A file name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def last_part(written_path: str) -> str:
    """The file name in a path that was written on any system."""
    return written_path.replace("\\", "/").rpartition("/")[2]


class PhotoIndex:
    """Finds the photo that a label file describes."""

    def __init__(self, root: Path, photos: Sequence[Path]) -> None:
        self.root = root
        self._by_place: dict[tuple, list[Path]] = defaultdict(list)
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        self._places = set()
        for photo in photos:
            self._places.add(place := self._place(photo))
            for name in (fold(photo.stem), fold(photo.name)):
                self._by_place[place, name].append(photo)
                self._by_name[name].append(photo)

    def named(self, name: str) -> list[Path]:
        """The photos with this file name, or this name before the suffix."""
        return self._by_name.get(fold(name), [])

    def at(self, written_path: str) -> list[Path]:
        """The photos whose paths share the longest end with one that was written on any system, suffix or not."""
        *folders, name = fold(written_path).replace("\\", "/").split("/")
        if len(found := self.named(name)) < 2:
            return found
        for depth in range(min(len(folders), MAX_FOLDER_DEPTH), -1, -1):
            if found := self._by_tail.get((*folders[len(folders) - depth :], name), []):
                break
        return found

    @cached_property
    def _by_tail(self) -> dict[tuple[str, ...], list[Path]]:
        by_tail = defaultdict(list)
        for name, photos in self._by_name.items():
            for photo in photos if len(photos) > 1 else ():
                folders = [fold(folder) for folder in photo.parts[len(self.root.parts) : -1]]
                for start in range(len(folders) + 1):
                    by_tail[(*folders[start:], name)].append(photo)
        return by_tail

    def find(self, label: Path, stated_name: str = "", stem: str | None = None) -> Path | None:
        """The photo with the label's own name or, failing that, with the name that the label states."""
        place = self._place(label)
        split = place[0]
        # Labels look further only if their folder has no counterpart among the photos' folders, or is for them all.
        may_stray = place not in self._places or (label.parent != self.root and place == (None, ()))
        for name in filter(None, (stem or label.stem, last_part(stated_name))):
            found = self._by_place.get((place, fold(name)), [])
            if not found and may_stray:
                found = [photo for photo in self.named(name) if not split or self._place(photo)[0] in (split, None)]
            if len(found) > 1:
                found = [photo for photo in found if photo.parent.name == label.parent.name] or found
                exact = [photo for photo in found if photo.name == last_part(stated_name)]
                found = exact or [photo for photo in found if photo.stem == name] or found
            if found:
                return self._only(found, name)
        return None

    def nearest(self, photos: Sequence[Path], written_path: str) -> Path | None:
        """Of the photos that a path fits, the one in no other folders than it names, and spelled as it is."""
        if len(photos) > 1:
            *folders, name = written_path.replace("\\", "/").split("/")
            photos = [photo for photo in photos if self._place(photo)[1] == own_folders(tuple(folders))] or photos
            photos = [photo for photo in photos if name in (photo.name, photo.stem)] or photos
        return self._only(photos, written_path) if photos else None

    def _only(self, photos: Sequence[Path], name: str) -> Path:
        if len(photos) > 1:
            names = some_of([name_in(self.root, photo) for photo in photos[:10]])
            raise LabelError("ambiguous_photo", f"{name} fits several photos ({names}). Rename all but one.")
        return photos[0]

    def _place(self, file: Path) -> tuple[str | None, tuple[str, ...]]:
        return split_of(self.root, file), own_folders(file.parts[len(self.root.parts) : -1])
