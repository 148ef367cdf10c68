"""What the readers return: labels as the files state them, before they are checked against the photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mmleafdet.data.layout import PhotoIndex
from mmleafdet.data.problems import LabelError, Problems, name_in, some_of


class Box(NamedTuple):
    """One box. ``where`` is its line, or in a JSON file a phrase such as ``annotation 12``."""

    xyxy: tuple[float, float, float, float]
    name: str
    where: int | str


@dataclass
class Record:
    """One photo's labels.

    Attributes:
        photo: The photo's file.
        label: The label file; None if the photo has none.
        boxes: In pixels or, with ``fractions``, in parts of the upright photo's width and height.
        stated_size: The photo's width and height according to the label file.
        size_line: The line that states it.
        splits: The splits that list the photo. Empty until they are known.
        name: The sample's name, where the photo's file lies outside the dataset.
    """

    photo: Path
    label: Path | None = None
    boxes: list[Box] = field(default_factory=list)
    fractions: bool = False
    stated_size: tuple[float, float] | None = None
    size_line: int | None = None
    splits: tuple[str, ...] = ()
    image_id: int | str | None = None
    name: str | None = None


@dataclass
class Labels:
    """A dataset's records, with the classes that its files declare and, for COCO, each split's ids for them."""

    records: list[Record]
    classes: list[str] = field(default_factory=list)
    categories: dict[str, dict[int, str]] | None = None


def extent(points: Sequence[tuple[float, float]]) -> tuple[float, float, float, float]:
    """The box around some (x, y) points."""
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def read_one_file_a_photo(
    labels: Sequence[Path],
    photos: Sequence[Path],
    read: Callable[[Path, PhotoIndex], Record | None],
    problems: Problems,
) -> list[Record]:
    """A record for every photo. ``read`` reads one label file, and returns None if it has no photo."""
    index = PhotoIndex(problems.root, photos)
    records: dict[object, Record] = {}
    orphans = []
    for label in labels:
        with problems.catch(label):
            if (record := read(label, index)) is None:
                orphans.append(label)
            elif (first := records.setdefault(record.name or record.photo, record)) is not record:
                other = name_in(problems.root, first.label or first.photo)
                raise LabelError("two_labels", f"{other} labels {record.photo.name} too. Keep one of the two.")
    for label in orphans:
        problems.warn(label, "missing_photo", "no photo has this name, so it is left out. Add the photo, or remove it.")
    require_most_photos(problems.root, [label.name for label in orphans], len(labels), problems)
    return [*records.values(), *(Record(photo) for photo in photos if photo not in records)]


def require_most_photos(file: Path, missing: Sequence[str], total: int, problems: Problems) -> None:
    """A stray label is left out. When most have no photo, the photos were renamed or moved, and that must be mended."""
    if len(missing) > total / 2:
        message = f"{len(missing)} of {total} labels have no photo ({some_of(missing)}). Put the photos in the dataset."
        problems.block(file, "missing_photos", message)
