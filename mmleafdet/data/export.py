"""Writing a dataset into a new folder, in any of the four formats."""

import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath

from mmleafdet.core.photos import read_header, read_photo, write_photo
from mmleafdet.data.dataset import NO_SPLIT, Dataset, Sample
from mmleafdet.data.folders import require_free
from mmleafdet.data.layout import fold, own_folders
from mmleafdet.data.load import FORMATS, Reading, read_dataset
from mmleafdet.data.progress import map_in_threads

_CREDITS = ("licen", "readme", "credit", "citation", "copying")


class UniqueStems:
    """Tells files apart without their suffixes, which a label file does not have, and on any file system."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, name: str) -> str:
        """The name, or if its stem is taken, that stem with a number."""
        suffix = PurePosixPath(name).suffix
        wanted = stem = name.removesuffix(suffix)
        while fold(stem) in self._uses:
            self._uses[fold(wanted)] += 1
            stem = f"{wanted}_{self._uses[fold(wanted)]}"
        self._uses[fold(stem)] = 1
        return stem + suffix


class PhotoNames:
    """Gives each photo a place in a format's layout. It keeps its name and its own folders, unless another has them."""

    def __init__(self, label_format: str) -> None:
        self._folder = FORMATS[label_format].PHOTO_FOLDER
        self._stems = UniqueStems()

    def claim(self, name: str, split: str) -> str:
        old = PurePosixPath(name)
        folder = self._folder.format(split="" if split == NO_SPLIT else split) or "."
        return self._stems.claim(str(PurePosixPath(folder, *own_folders(old.parts[:-1]), old.name)))


def read_for_export(source: str | Path, out: Path) -> Reading:
    """Read a dataset, and make sure before any long work that its copy can go to ``out``."""
    require_free(out)
    reading = read_dataset(source)
    require_free(out, reading.dataset.root)
    return reading


def export_dataset(dataset: Dataset, folder: Path, label_format: str) -> Dataset:
    """Copy the photos into ``folder``, write their labels, and return the dataset as it lies there."""
    copied = copy_photos(dataset, folder, PhotoNames(label_format))
    FORMATS[label_format].write(copied, folder)
    return copied


def copy_photos(dataset: Dataset, folder: Path, names: PhotoNames) -> Dataset:
    """Copy the photos byte for byte, with the dataset's licence and read-me files.

    A photo with an EXIF orientation is saved upright instead, since only some tools heed the tag.
    """

    def copy(job: tuple[Sample, str]) -> Sample:
        sample, name = job
        if (header := read_header(sample.path)).orientation == 1:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(sample.path, folder / name)
        else:
            name = writable_name(name)
            write_photo(folder / name, read_photo(sample.path, header=header))
        return replace(sample, path=folder / name, name=name, image_id=None)

    splits = {}
    for split, samples in dataset.splits.items():
        jobs = [(sample, names.claim(sample.name, split)) for sample in samples]
        splits[split] = in_order(map_in_threads(copy, jobs, f"Copying {split}"))
    for file in dataset.root.iterdir():
        if file.name.lower().startswith(_CREDITS) and file.suffix in ("", ".txt", ".md", ".cff") and file.is_file():
            shutil.copyfile(file, folder / file.name)
    return Dataset(folder, dataset.classes, splits)


def writable_name(name: str) -> str:
    """The name under which new pixels are saved: a JPEG stays one, and all else becomes a PNG."""
    path = PurePosixPath(name)
    if path.suffix.lower() in (".jpg", ".jpeg", ".png"):
        return name
    return str(path.with_suffix(".jpg" if path.suffix.lower() in (".jfif", ".jpe") else ".png"))


def in_order(samples: Iterable[Sample]) -> list[Sample]:
    return sorted(samples, key=lambda sample: sample.name)
