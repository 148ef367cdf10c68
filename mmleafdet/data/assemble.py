"""From what label files state to samples: boxes in the upright frame, inside it, and each once."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from mmleafdet.core.photos import Header, PhotoError, orient_boxes, read_header
from mmleafdet.data.dataset import NO_SPLIT, SPLITS, Dataset, Sample
from mmleafdet.data.formats.records import Box, Labels, Record
from mmleafdet.data.problems import Problems, name_in
from mmleafdet.data.progress import track

_ROUNDING_PX = 0.05
_MAX_OVERHANG = 0.25  # Of the photo's side. A box that sticks out further was drawn on another picture.


def assemble(labels: Labels, problems: Problems) -> tuple[Dataset, dict[Path, Header]]:
    """The dataset, less the photos that cannot be opened, and each photo's header."""
    used = sorted({box.name for record in labels.records for box in record.boxes})
    classes = tuple(dict.fromkeys([*labels.classes, *used]))
    index = {name: label for label, name in enumerate(classes)}
    _warn_of_alike_classes(classes, problems)
    members: dict[str, list[Sample]] = defaultdict(list)
    headers = {}
    for record in track(labels.records, "Reading labels"):
        try:
            header = headers[record.photo] = read_header(record.photo)
        except PhotoError as error:
            problems.block(record.photo, "unreadable_photo", error.cause)
            continue
        boxes = _clean(_upright(record, header, problems), header.size, record.label or record.photo, problems)
        sample = Sample(
            record.photo,
            record.name or name_in(problems.root, record.photo),
            header.size,
            np.array([box.xyxy for box in boxes], np.float64).reshape(-1, 4),
            np.array([index[box.name] for box in boxes], np.int64),
            record.image_id,
        )
        for split in record.splits:
            members[split].append(sample)
    splits = {
        split: sorted(members[split], key=lambda sample: sample.name) for split in (*SPLITS, NO_SPLIT) if members[split]
    }
    # One COCO file may hold photos that folders or lists then split.
    categories = labels.categories or {}
    category_ids = {
        split: {key: index[name] for key, name in names.items()}
        for split in splits
        if (names := categories.get(split) or categories.get(NO_SPLIT))
    }
    return Dataset(problems.root, classes, splits, category_ids or None), headers


def _upright(record: Record, header: Header, problems: Problems) -> list[Box]:
    """The record's boxes in pixels of the upright photo."""
    label, stated = record.label or record.photo, record.stated_size
    if stated not in (None, header.size, header.stored_size):
        assert stated is not None
        message = (
            f"it gives the size {stated[0]:g}x{stated[1]:g}, but {record.photo.name} is {header.size[0]}x"
            f"{header.size[1]}. The photo was resized or turned after labelling: use the original, or label it again."
        )
        problems.block(label, "size_mismatch", message, record.size_line)
        return []
    if not record.boxes:
        return []
    if record.fractions:
        width, height = header.size
        return [
            Box((x1 * width, y1 * height, x2 * width, y2 * height), name, where)
            for (x1, y1, x2, y2), name, where in record.boxes
        ]
    if stated not in (None, header.size):
        problems.warn(label, "turned_boxes", f"the boxes of {record.photo.name} are turned with its EXIF orientation.")
        turned = orient_boxes(np.array([box.xyxy for box in record.boxes]), header.stored_size, header.orientation)
        return [box._replace(xyxy=tuple(xyxy)) for box, xyxy in zip(record.boxes, turned.tolist(), strict=True)]
    if header.orientation != 1 and (stated is None or header.size == header.stored_size):
        message = (
            f"{record.photo.name} has EXIF orientation {header.orientation}, and no size shows whether its boxes "
            "were drawn upright. They are taken to be: look at them in `data check --out`."
        )
        problems.warn(label, "unknown_frame", message)
    return record.boxes


def _clean(boxes: list[Box], size: tuple[int, int], label: Path, problems: Problems) -> list[Box]:
    def report(to: Callable[..., None], kind: str, message: str, box: Box) -> None:
        message = f"the {box.name} box ({', '.join(f'{value:.6g}' for value in box.xyxy)}) {message}"
        to(label, kind, *((message, box.where) if isinstance(box.where, int) else (f"{box.where}: {message}",)))

    width, height = size
    kept: dict[tuple, Box] = {}
    for box in boxes:
        x1, y1, x2, y2 = box.xyxy
        inside = (max(x1, 0), max(y1, 0), min(x2, width), min(y2, height))
        over_x, over_y = max(-x1, x2 - width), max(-y1, y2 - height)
        if x2 < x1 or y2 < y1:
            report(problems.block, "bad_box", "has a negative width or height. Draw it again.", box)
        elif over_x > _MAX_OVERHANG * width or over_y > _MAX_OVERHANG * height:
            report(problems.block, "outside_box", f"lies far outside the {width}x{height} photo. Draw it again.", box)
        elif inside[2] <= inside[0] or inside[3] <= inside[1]:
            report(problems.warn, "empty_box", "has no area in the photo, and is dropped.", box)
        elif x2 <= 1 and y2 <= 1 and x2 - x1 < 1 and y2 - y1 < 1:
            report(problems.block, "fractions_not_pixels", "is within one pixel. Are these fractions?", box)
        elif (box.name, inside) in kept:
            report(problems.warn, "duplicate_box", "is there twice, and is kept once.", box)
        else:
            if max(over_x, over_y) > _ROUNDING_PX:
                report(problems.warn, "clipped_box", f"is clipped to the {width}x{height} photo.", box)
            kept[box.name, inside] = Box(inside, box.name, box.where)
    return list(kept.values())


def _warn_of_alike_classes(classes: tuple[str, ...], problems: Problems) -> None:
    first_spelling: dict[str, str] = {}
    for name in classes:
        plain = name.casefold().translate(str.maketrans("", "", " _-"))
        if (other := first_spelling.setdefault(plain, name)) != name:
            message = f"{other!r} and {name!r} count as two classes. If they are one, spell them alike."
            problems.warn(problems.root, "alike_classes", message)
