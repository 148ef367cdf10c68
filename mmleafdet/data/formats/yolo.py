"""YOLO txt: a file a photo, and in it a row ``class x_centre y_centre width height`` a box, in fractions."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import yaml

from mmleafdet.data.dataset import NO_SPLIT, Dataset
from mmleafdet.data.folders import write_text
from mmleafdet.data.formats.class_lists import is_class_list, read_class_lists
from mmleafdet.data.formats.parsing import number, read_lines
from mmleafdet.data.formats.records import Box, Labels, Record, extent, read_one_file_a_photo
from mmleafdet.data.layout import PhotoIndex, photos_among, with_suffix, words_in
from mmleafdet.data.problems import LabelError, Problems, name_in

PHOTO_FOLDER = "images/{split}"
MAX_CLASSES = 10_000
_MAX_FRACTION = 1.5
_OTHER_TEXTS = frozenset({"readme", "license", "licence", "notes", "train", "val", "valid", "test", "trainval"})


def label_files(files: Sequence[Path], index: PhotoIndex) -> list[Path]:
    """The text files that are named after a photo, lie in a ``labels`` folder, or start with a row of numbers."""

    def is_label(file: Path) -> bool:
        if index.named(file.stem):
            return not is_class_list(file) and "ImageSets" not in file.parts
        if is_class_list(file) or not _OTHER_TEXTS.isdisjoint(words_in(file.stem.partition(".")[0])[:1]):
            return file.stem[-1].isdigit() and _starts_with_row(file)
        return "labels" in file.parts[len(index.root.parts) :] or _starts_with_row(file)

    return [file for file in with_suffix(files, ".txt") if is_label(file)]


def read(files: Sequence[Path], labels: Sequence[Path], problems: Problems, names: list[str] | None = None) -> Labels:
    """Read the labels. Without a data.yaml's ``names``, each takes them from the nearest classes.txt or .names file."""
    by_file = read_class_lists(files, problems)
    lists = {file.parent: listed for file, listed in by_file.items()}
    for file, listed in by_file.items():
        if names and listed != names[: len(listed)]:
            problems.warn(file, "class_lists_differ", f"it lists {listed}, but the YAML file's {names} are used.")

    @cache
    def names_for(folder: Path) -> list[str] | None:
        if names or not lists:
            return names
        if nearest := next((lists[parent] for parent in (folder, *folder.parents) if parent in lists), None):
            return nearest
        if len(set(map(tuple, lists.values()))) > 1:
            places = ", ".join(name_in(problems.root, place) for place in lists)
            raise LabelError("class_lists_differ", f"the class lists in {places} differ. Put its own in its folder.")
        return next(iter(lists.values()))

    def read_file(label: Path, index: PhotoIndex) -> Record | None:
        if (photo := index.find(label)) is None:
            return None
        record = Record(photo, label, fractions=True)
        known = names_for(label.parent)
        for line, row in read_lines(label):
            try:
                if values := row.partition("#")[0].split():
                    record.boxes.append(_read_row(values, known, line))
            except LabelError as error:
                problems.block(label, error.kind, error.message, line)
        return record

    records = read_one_file_a_photo(labels, photos_among(files), read_file, problems)
    classes = names or [name for listed in lists.values() for name in listed]
    if not classes:
        count = 1 + max((int(box.name) for record in records for box in record.boxes), default=-1)
        classes = [str(label) for label in range(count)]
        message = "no data.yaml or classes.txt names the classes, so they go by their numbers. Add one to name them."
        problems.warn(problems.root, "unnamed_classes", message)
    return Labels(records, classes)


def write(dataset: Dataset, folder: Path) -> None:
    """Write ``labels/`` and ``data.yaml`` for photos that lie under ``images/``."""
    for sample in dataset.samples():
        width, height = sample.size
        rows = [
            f"{label} {(x1 + x2) / 2 / width:.8f} {(y1 + y2) / 2 / height:.8f} "
            f"{(x2 - x1) / width:.8f} {(y2 - y1) / height:.8f}\n"
            for label, (x1, y1, x2, y2) in zip(sample.labels.tolist(), sample.xyxy.tolist(), strict=True)
        ]
        write_text(folder / "labels" / Path(sample.name).relative_to("images").with_suffix(".txt"), "".join(rows))
    config: dict[str, object] = {split: f"images/{split}" for split in dataset.splits if split != NO_SPLIT}
    config["names"] = dict(enumerate(dataset.classes))
    write_text(folder / "data.yaml", yaml.safe_dump(config, allow_unicode=True, sort_keys=False))


def _read_row(texts: list[str], names: list[str] | None, line: int) -> Box:
    if len(texts) < 5 or len(texts) % 2 == 0:
        raise LabelError(
            "bad_row",
            f"the row has {len(texts)} values between spaces. Expected `class x_centre y_centre width height`, "
            "or a class and a polygon's x y pairs.",
        )
    label, values = number(texts[0], "the class id"), [number(text, "a coordinate") for text in texts[1:]]
    count = len(names) if names else MAX_CLASSES
    if not (label.is_integer() and 0 <= label < count):
        message = f"class id {texts[0]} is not one of 0 to {count - 1}. Mend the row, or add the class to the names."
        raise LabelError("unknown_class", message)
    if max(values) > _MAX_FRACTION:
        message = f"{max(values):g} looks like pixels, but YOLO wants fractions. Divide by the width and the height."
        raise LabelError("pixels_not_fractions", message)
    name = names[int(label)] if names else str(int(label))
    if len(values) > 4:
        return Box(extent(list(zip(values[::2], values[1::2], strict=True))), name, line)
    x, y, width, height = values
    return Box((x - width / 2, y - height / 2, x + width / 2, y + height / 2), name, line)


def _starts_with_row(file: Path) -> bool:
    try:
        _, row = next(read_lines(file), (0, ""))
        return len([number(text, "") for text in row.split()]) >= 5
    except LabelError:
        return False
