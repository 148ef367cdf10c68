"""Colour masks: a picture a photo, in which each connected patch of a chosen colour becomes a box."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mmleafdet.core.photos import PhotoError, read_photo
from mmleafdet.data.formats.parsing import number, read_lines
from mmleafdet.data.formats.records import Box, Labels, Record, read_one_file_a_photo
from mmleafdet.data.layout import PhotoIndex, fold, last_part
from mmleafdet.data.problems import LabelError, Problems, counted, name_in, some_of
from mmleafdet.data.progress import map_in_threads

MASK_SUFFIXES = (".png", ".bmp", ".tif", ".tiff")  # A JPEG does not keep colours exact.
MASK_ENDING = re.compile(r"[_\-.](mask|label|seg|gt)$", re.IGNORECASE)


@dataclass(frozen=True)
class MaskRules:
    """How masks become boxes.

    Attributes:
        colours: The class that each (red, green, blue) marks.
        min_side: Patches narrower or lower than this, in pixels, are specks and give no box.
        table: For masks that mark lesions but not their disease, a CSV file: the photo's name in one column,
            and 0 or 1 in a column for each disease. It then gives the class of all a photo's boxes.
        classes: The table's columns that are classes. A photo with more than one is left out.
        exclude: The table's columns whose photos are left out.
    """

    colours: Mapping[tuple[int, int, int], str]
    min_side: int = 3
    table: Path | None = None
    classes: Sequence[str] = ()
    exclude: Sequence[str] = ()


def mask_boxes(mask: np.ndarray, rgb: tuple[int, int, int], min_side: int) -> np.ndarray:
    """The extents (N, 4) of the 8-connected patches of one colour in a BGR mask."""
    marked = cv2.inRange(mask, np.array(rgb[::-1]), np.array(rgb[::-1]))
    x, y, width, height = cv2.connectedComponentsWithStats(marked, connectivity=8)[2][1:, :4].T
    boxes = np.stack([x, y, x + width, y + height], axis=1)[np.minimum(width, height) >= min_side]
    return boxes[np.lexsort(boxes.T[[2, 3, 0, 1]])]


def read(
    photos: Sequence[Path], masks: Sequence[Path], masks_root: Path, rules: MaskRules, problems: Problems
) -> Labels:
    """A record for each photo that has a mask. ``masks_root`` is to the masks what the root is to the photos."""

    def pair(mask: Path, index: PhotoIndex) -> Record | None:
        beside = problems.root / mask.relative_to(masks_root)
        photo = index.find(beside) or index.find(beside, stem=MASK_ENDING.sub("", mask.stem))
        return Record(photo, mask) if photo else None

    def trace(record: Record) -> Record:
        assert record.label
        try:
            mask = read_photo(record.label)
        except PhotoError as error:
            problems.block(record.label, "unreadable_label", error.cause)
            return record
        record.stated_size = mask.shape[1], mask.shape[0]
        for rgb, name in rules.colours.items():
            record.boxes += [Box(tuple(box), name, "a patch") for box in mask_boxes(mask, rgb, rules.min_side).tolist()]
        return record

    records = read_one_file_a_photo(masks, photos, pair, problems)
    if bare := [name_in(problems.root, record.photo) for record in records if not record.label]:
        problems.warn(
            problems.root, "no_mask", f"{counted(len(bare), 'photo')} with no mask left out ({some_of(bare)})."
        )
    records = list(map_in_threads(trace, [record for record in records if record.label], "Reading masks"))
    marked = {box.name for record in records for box in record.boxes}
    for rgb, name in rules.colours.items():
        if records and name not in marked:
            problems.block(masks_root, "no_boxes", f"no mask has a patch of the colour {rgb}. Is it red, green, blue?")
    if rules.table is None:
        return Labels(records, list(rules.colours.values()))
    with problems.catch(rules.table):
        return Labels(_named_by_table(records, rules.table, rules, problems), list(rules.classes))
    return Labels([])


def _named_by_table(records: list[Record], table: Path, rules: MaskRules, problems: Problems) -> list[Record]:
    names = {fold(name) for record in records for name in (record.photo.stem, record.photo.name)}
    diseases = _read_table(table, [*rules.classes, *rules.exclude], names)
    kept, left_out = [], []
    for record in records:
        found = diseases.get(fold(record.photo.stem), diseases.get(fold(record.photo.name)))
        if found is None:
            problems.block(table, "missing_row", f"it has no row for {record.photo.name}. Add one.")
        elif len(found) > 1 or set(found) & set(rules.exclude) or (record.boxes and not found):
            left_out.append(name_in(problems.root, record.photo))
        else:
            record.boxes = [box._replace(name=found[0]) for box in record.boxes]
            kept.append(record)
    if left_out:
        why = "several diseases, an excluded one, or lesions but no disease"
        problems.warn(
            table, "no_one_class", f"{counted(len(left_out), 'photo')} with {why} left out ({some_of(left_out)})."
        )
    return kept


def _read_table(path: Path, columns: Sequence[str], photo_names: set[str]) -> dict[str, list[str]]:
    """For each photo's name, the ``columns`` that are not 0. The names are in the column that holds most of them."""
    header, rows = _read_rows(path, {*map(fold, columns)})
    others = [place for place, title in enumerate(header) if title not in map(fold, columns)] or [0]
    key = max(others, key=lambda place: len(photo_names & {fold(last_part(row[place])) for row in rows.values()}))
    diseases: dict[str, list[str]] = {}
    for line, row in rows.items():
        if (name := fold(last_part(row[key]))) in photo_names:
            try:
                found = [column for column in columns if number(row[header.index(fold(column))] or 0, f"`{column}`")]
            except LabelError as error:
                raise LabelError(error.kind, error.message, line) from None
            if diseases.setdefault(name, found) != found:
                raise LabelError("two_labels", f"{row[key]} has two rows that differ. Keep one.", line)
    return diseases


def _read_rows(path: Path, titles: set[str]) -> tuple[list[str], dict[int, list[str]]]:
    """The header, which is the first row with all ``titles`` and shows the separator, and the rows below by line."""

    def cells(text: str, separator: str) -> list[str]:
        return [cell.strip() for cell in next(csv.reader([text[: csv.field_size_limit()]], delimiter=separator))]

    lines = read_lines(path, strip=False)
    for _, text in lines:
        for separator in ",;\t":
            if titles <= set(header := [fold(cell) for cell in cells(text, separator)]):
                return header, {line: [*cells(row, separator), *[""] * len(header)] for line, row in lines}
    raise LabelError("bad_value", f"no row names all of the columns {', '.join(sorted(titles))}. Check the header.")
