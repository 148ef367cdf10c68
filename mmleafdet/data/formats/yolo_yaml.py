"""A YOLO data.yaml: the class names, and where each split's photos lie."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from mmleafdet.data.formats.parsing import class_name, number, read_lines, read_yaml, shown
from mmleafdet.data.layout import MAX_FOLDER_DEPTH, SPLIT_WORDS, list_files, photos_among, split_named
from mmleafdet.data.problems import LabelError, Problems, some_of

_EMPTY = ("", "null", "~", "None", None)


@dataclass
class Description:
    """What a data.yaml says. ``splits`` gives each listed photo's splits; ``files`` holds the photos and labels."""

    root: Path
    names: list[str]
    splits: dict[Path, tuple[str, ...]]
    files: list[Path]


def describes_dataset(path: Path) -> bool:
    """Whether a YAML file is a dataset's, and not some other setting file."""
    if path.stem.lower() in ("data", "dataset"):
        return True
    try:
        config = read_yaml(path)
    except LabelError:
        return False
    return isinstance(config, dict) and "names" in config


def read_description(path: Path, problems: Problems) -> Description:
    config = read_yaml(path)
    if not isinstance(config, dict):
        raise LabelError("bad_value", "expected a mapping with `names`, `train` and `val`.")
    names = _read_names(config)
    stated = _as_path(config["path"]) if config.get("path") not in _EMPTY else PurePosixPath()
    bases = [base for base in dict.fromkeys([_join(path.parent, stated), path.parent]) if _exists(base)]
    splits: dict[Path, tuple[str, ...]] = defaultdict(tuple)
    folders: dict[Path, list[Path]] = {}

    def files_in(folder: Path) -> list[Path]:
        if folder not in folders:
            folders[folder] = list_files(folder) if folder.is_dir() else []
        return folders[folder]

    for key, entries in config.items():
        if (split := SPLIT_WORDS.get(key.lower())) is None or entries in _EMPTY:
            continue
        for entry in entries if isinstance(entries, list) else [entries]:
            if (place := _find(_as_path(entry), bases)) is None:
                # Roboflow names a test folder whether it wrote one or not.
                report = problems.warn if split == "test" else problems.block
                report(path, "missing_folder", f"`{key}: {entry}` is not in {bases[0]}. Mend or remove that line.")
                continue
            photos = photos_among(files_in(place)) if place.is_dir() else _read_list(place, bases, problems)
            for photo in photos:
                splits[photo] += () if split in splits[photo] else (split,)
            for folder in [place] if place.is_dir() else {photo.parent for photo in photos}:
                files_in(folder)
                files_in(_labels_folder(folder))
    root = next((base for base in bases if all(folder.is_relative_to(base) for folder in folders)), None)
    root = root or Path(os.path.commonpath(list(folders)))
    files = sorted({file for files in folders.values() for file in files}, key=str) if folders else list_files(root)
    return Description(root, names, dict(splits), files)


def _read_names(config: dict) -> list[str]:
    names = config.get("names")
    if isinstance(names, dict):
        by_id = {number(key, "a key of `names`"): name for key, name in names.items()}
        if set(by_id) != set(range(len(names))):
            raise LabelError("bad_value", f"`names` has the ids {some_of(list(names), 10)}. They must run 0, 1, 2...")
        names = [by_id[label] for label in range(len(by_id))]
    if names in _EMPTY:
        return []
    if not isinstance(names, list):
        raise LabelError("bad_value", f"`names` is {shown(names)}, where a list such as [rust, mildew] is expected.")
    if config.get("nc") not in _EMPTY and number(config["nc"], "`nc`") != len(names):
        raise LabelError("bad_value", f"`nc` is {config['nc']}, but `names` lists {len(names)}. Make them agree.")
    return [class_name(name) for name in names]


def _read_list(path: Path, bases: list[Path], problems: Problems) -> list[Path]:
    """The photos that a text file lists, one a line."""
    photos = []
    with problems.catch(path):
        for line, entry in read_lines(path):
            if (photo := _find(_as_path(entry), [path.parent, *bases])) and photos_among([photo]):
                photos.append(photo)
            else:
                problems.block(
                    path, "missing_photo", f"there is no photo {entry[:200]}. Mend or remove the line.", line
                )
    return photos


def _find(entry: PurePosixPath, bases: list[Path]) -> Path | None:
    """Where a stated path lies now.

    Roboflow writes ``../train/images`` for ``train/images``, and absolute paths go stale when a dataset is moved, so
    ever shorter ends of the path are tried as well. ``valid/images`` is not cut to ``images``, which is another folder.
    """
    parts = entry.parts[-MAX_FOLDER_DEPTH:]
    tails = [PurePosixPath(*parts[start:]) for start in range(1, len(parts)) if not split_named(parts[start - 1])]
    tries = [*tails[:1], entry, *tails[1:]] if entry.parts[:1] == ("..",) else [entry, *tails]
    return next((path for tail in tries for base in bases if _exists(path := _join(base, tail))), None)


def _labels_folder(folder: Path) -> Path:
    """The folder with ``labels`` in place of the last ``images``; the folder itself if it has none."""
    for place in (folder, *folder.parents):
        if place.name.lower() in ("images", "jpegimages"):
            twins = [place.with_name(name) for name in ("labels", "Labels")]
            return next(filter(_exists, twins), place) / folder.relative_to(place)
    return folder


def _as_path(entry: object) -> PurePosixPath:
    if not isinstance(entry, str):
        raise LabelError("bad_value", f"a path is {shown(entry)}, where text such as images/train is expected.")
    return PurePosixPath(entry.strip().replace("\\", "/"))


def _join(base: Path, entry: PurePosixPath) -> Path:
    return Path(os.path.normpath(base / entry))


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - Path.exists raises on a name that is too long.
