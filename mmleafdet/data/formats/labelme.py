"""LabelMe: a JSON file a photo, with named shapes. Each shape becomes the box around it."""

import base64
import hashlib
import json
import math
from collections.abc import Sequence
from pathlib import Path

from mmleafdet.core.files import write_atomically
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.folders import cache_folder, write_text
from mmleafdet.data.formats.class_lists import NOT_CLASSES, declared_classes, write_class_list
from mmleafdet.data.formats.parsing import class_name, items, number, read_json, stated_size
from mmleafdet.data.formats.records import Box, Labels, Record, extent, read_one_file_a_photo
from mmleafdet.data.layout import PhotoIndex, last_part, photos_among
from mmleafdet.data.problems import LabelError, Problems, name_in

PHOTO_FOLDER = "{split}"


def is_labelme(content: object) -> bool:
    return isinstance(content, dict) and "shapes" in content


def read(files: Sequence[Path], labels: Sequence[Path], problems: Problems) -> Labels:
    def read_file(label: Path, index: PhotoIndex) -> Record | None:
        if not is_labelme(content := read_json(label)):
            raise LabelError("bad_value", "it has no `shapes`, so it is not a LabelMe file. Move it elsewhere.")
        stated_name = str(content.get("imagePath") or "")
        if photo := index.find(label, stated_name):
            record = Record(photo, label)
        elif content.get("imageData"):
            suffix = next((path.suffix for path in photos_among([Path(last_part(stated_name))])), ".jpg")
            name = name_in(problems.root, label.with_suffix(suffix))
            record = Record(_unpack(content["imageData"], suffix), label, name=name)
        else:
            return None
        record.stated_size = stated_size(content.get("imageWidth"), content.get("imageHeight"))
        for position, shape in enumerate(items(content["shapes"], dict, "`shapes`"), 1):
            with problems.catch(label, prefix=f"shape {position}: "):
                if (name := class_name(shape.get("label"))) not in NOT_CLASSES:
                    record.boxes.append(Box(_box_around(shape), name, f"shape {position}"))
        return record

    records = read_one_file_a_photo(labels, photos_among(files), read_file, problems)
    return Labels(records, declared_classes(files, problems))


def write(dataset: Dataset, folder: Path) -> None:
    """Write a JSON file of rectangles beside each photo, and ``classes.txt``."""
    for sample in dataset.samples():
        shapes = [
            {"label": dataset.classes[label], "points": box, "group_id": None, "shape_type": "rectangle", "flags": {}}
            for label, box in zip(sample.labels, sample.xyxy.round(4).reshape(-1, 2, 2).tolist(), strict=True)
        ]
        content: dict[str, object] = {
            "version": "5.0.0",
            "flags": {},
            "shapes": shapes,
            "imagePath": last_part(sample.name),
            "imageData": None,
            "imageHeight": sample.size[1],
            "imageWidth": sample.size[0],
        }
        write_text((folder / sample.name).with_suffix(".json"), json.dumps(content, indent=2) + "\n")
    write_class_list(dataset.classes, folder)


def _box_around(shape: dict) -> tuple[float, float, float, float]:
    listed = items(shape.get("points"), list, "`points`")
    if not listed or any(len(point) != 2 for point in listed):
        raise LabelError("bad_value", "`points` must be a list of [x, y] pairs. Draw the shape again.")
    points = [(number(x, "a point's x"), number(y, "a point's y")) for x, y in listed]
    if shape.get("shape_type") == "circle" and len(points) == 2:  # Its centre, and a point on its rim.
        (x, y), radius = points[0], math.dist(*points)
        return x - radius, y - radius, x + radius, y + radius
    return extent(points)


def _unpack(image_data: object, suffix: str) -> Path:
    """Put the photo that a file embeds into the user's cache, as nothing is written into a dataset's folder."""
    try:
        content = base64.b64decode(str(image_data))
    except ValueError:
        raise LabelError("bad_value", "its photo is missing, and `imageData` is damaged. Add the photo.") from None
    path = cache_folder() / "embedded-photos" / (hashlib.sha256(content).hexdigest() + suffix)
    if not path.exists():
        write_atomically(path, content)
    return path
