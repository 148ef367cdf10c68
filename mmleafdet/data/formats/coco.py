"""COCO JSON: one file a split, with lists of images, categories and annotations. A box is ``x, y, width, height``."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mmleafdet.core.boxes import xyxy_to_xywh
from mmleafdet.data.dataset import NO_SPLIT, SPLITS, Dataset
from mmleafdet.data.folders import write_text
from mmleafdet.data.formats.class_lists import NOT_CLASSES
from mmleafdet.data.formats.parsing import class_name, items, number, shown, stated_size
from mmleafdet.data.formats.records import Box, Labels, Record, extent, require_most_photos
from mmleafdet.data.layout import SPLIT_WORDS, PhotoIndex, photos_among, split_of, words_in
from mmleafdet.data.problems import LabelError, Problems, counted, name_in, some_of

PHOTO_FOLDER = "images/{split}"


def is_coco(content: object) -> bool:
    return isinstance(content, dict) and "images" in content and ("categories" in content or "annotations" in content)


def read(files: Sequence[Path], contents: Mapping[Path, dict], problems: Problems) -> Labels:
    """Read parsed COCO files. A file's name or folder gives its split; if none does, the records have none yet."""
    root, photos = problems.root, photos_among(files)
    splits = {file: _split_in_name(file) or split_of(root, file) for file in contents}
    index, photo_splits = PhotoIndex(root, photos), {split_of(root, photo) for photo in photos}
    labels = Labels([])
    seen: dict[tuple[Path, str | None], Path] = {}
    ids_by_split = defaultdict(list)
    for file in sorted(contents, key=lambda file: (*SPLITS, None).index(splits[file])):
        split, content = splits[file], contents[file]
        if split is None and "train" in splits.values():
            problems.warn(file, "unused_file", "its name gives no split, as the other files' do, so it is not read.")
            continue
        with problems.catch(file):
            categories = _read_categories(content)
            records = _read_images(file, content, split, index, split in photo_splits, problems)
            _read_annotations(file, content, categories, records, problems)
            for record in filter(None, records.values()):
                if (record.photo, split) in seen:
                    other = name_in(root, seen[record.photo, split])
                    problems.block(file, "two_labels", f"{other} lists {record.photo.name} already. Keep one entry.")
                seen[record.photo, split] = file
                labels.records.append(record)
            labels.classes += categories.values()
            ids_by_split[split or NO_SPLIT].append(categories)
    # Ids hold within one file, so a split that has two files has none.
    labels.categories = {split: ids[0] for split, ids in ids_by_split.items() if len(ids) == 1}
    listed = {photo for photo, _ in seen}
    if listed and (unlisted := [name_in(root, photo) for photo in photos if photo not in listed]):
        message = f"{counted(len(unlisted), 'photo')} in no COCO file left out ({some_of(unlisted)})."
        problems.warn(root, "unlisted_photos", f"{message} To use them as healthy leaves, list them under `images`.")
    return labels


def write(dataset: Dataset, folder: Path) -> None:
    """Write ``annotations/SPLIT.json`` for photos that lie under ``images/SPLIT/``. All ids start at 1."""
    categories = [{"id": label, "name": name} for label, name in enumerate(dataset.classes, 1)]
    for split, samples in dataset.splits.items():
        images: list[dict] = []
        annotations: list[dict] = []
        for image_id, sample in enumerate(samples, 1):
            name = sample.name.removeprefix("images/").removeprefix(f"{split}/" if split != NO_SPLIT else "")
            images.append({"id": image_id, "file_name": name, "width": sample.size[0], "height": sample.size[1]})
            for label, box in zip(sample.labels.tolist(), xyxy_to_xywh(sample.xyxy).round(4).tolist(), strict=True):
                ids = {"id": len(annotations) + 1, "image_id": image_id, "category_id": label + 1}
                annotations.append({**ids, "bbox": box, "area": round(box[2] * box[3], 4), "iscrowd": 0})
        content = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
        write_text(folder / "annotations" / f"{split}.json", json.dumps(content) + "\n")


def _split_in_name(file: Path) -> str | None:
    named = {SPLIT_WORDS[word] for word in words_in(file.stem) if word in SPLIT_WORDS}
    return named.pop() if len(named) == 1 else None


def _id(value: object, what: str) -> int | str:
    """An id as a dictionary key: 7, 7.0 and "7" are one."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise LabelError("bad_value", f"{what} is {shown(value)}, where a whole number is expected.")
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 20 else value


def _read_categories(content: dict) -> dict[int, str]:
    """Names by id, in order of id, without Roboflow's dummy parent or a background."""
    entries = items(content.get("categories"), dict, "`categories`")
    names = {}
    for entry in entries:
        if not isinstance(key := _id(entry.get("id"), "a category's id"), int) or key in names:
            raise LabelError("bad_value", f"the category id {shown(key)} is there twice, or is not a whole number.")
        names[key] = class_name(entry.get("name"))
    parents = [entry.get("supercategory") for entry in entries if _id(entry["id"], "") != 0]
    if len(names) > 1 and 0 in names and (names[0] in parents or names[0] in {*NOT_CLASSES, "background"}):
        annotations = items(content.get("annotations"), dict, "`annotations`")
        if not any(annotation.get("category_id") in (0, "0") for annotation in annotations):
            del names[0]
    return dict(sorted(names.items()))


def _read_images(
    file: Path, content: dict, split: str | None, index: PhotoIndex, has_own_folder: bool, problems: Problems
) -> dict[int | str, Record | None]:
    """A record for each image id, or None where its photo is missing."""
    records: dict[int | str, Record | None] = {}
    missing = []
    for position, image in enumerate(items(content["images"], dict, "`images`"), 1):
        with problems.catch(file, prefix=f"entry {position} of `images`: "):
            image_id, name = _id(image.get("id"), "`id`"), image.get("file_name")
            if image_id in records:
                raise LabelError("duplicate_id", f"the id {shown(image_id)} is there twice. Give each its own.")
            records[image_id] = None
            if not isinstance(name, str):
                raise LabelError("bad_value", f"`file_name` is {shown(name)}, where a photo's name is expected.")
            found = index.at(f"{file.parent.name}/{name}")
            if has_own_folder and not split_of(Path(), Path(name.replace("\\", "/"))):
                # A photo of this name in another split's folder is another photo.
                found = [photo for photo in found if split_of(index.root, photo) in (split, None)]
            if (photo := index.nearest(found, name)) is None:
                missing.append(name)
                problems.warn(file, "missing_photo", f"there is no photo {name[:200]}, so its labels are left out.")
                continue
            size = stated_size(image.get("width"), image.get("height"))
            splits = (split,) if split else ()
            records[image_id] = Record(photo, file, stated_size=size, splits=splits, image_id=image_id)
    require_most_photos(file, missing, len(records), problems)
    return records


def _read_annotations(
    file: Path, content: dict, names: dict[int, str], records: dict[int | str, Record | None], problems: Problems
) -> None:
    strays = defaultdict(list)
    annotations = items(content.get("annotations"), dict, "`annotations`")
    for position, annotation in enumerate(annotations, 1):
        where = f"annotation {shown(annotation['id'])}" if "id" in annotation else f"annotation number {position}"
        with problems.catch(file, prefix=f"{where}: "):
            image_id = _id(annotation.get("image_id"), "`image_id`")
            category = _id(annotation.get("category_id"), "`category_id`")
            if isinstance(category, str) or category not in names:
                raise LabelError("unknown_class", f"the category {shown(category)} is not in `categories`. Add it.")
            if image_id not in records:
                strays[image_id].append(where)
            elif record := records[image_id]:
                record.boxes.append(Box(_read_box(annotation), names[category], f"{where} of {record.photo.name}"))
    for image_id, places in strays.items():
        problems.warn(file, "missing_photo", f"no image has the id {shown(image_id)}: {some_of(places)} left out.")
    require_most_photos(file, [place for places in strays.values() for place in places], len(annotations), problems)


def _read_box(annotation: dict) -> tuple[float, float, float, float]:
    if not annotation.get("bbox") and isinstance(annotation.get("segmentation"), list):
        polygons = items(annotation["segmentation"], list, "`segmentation`")
        values = [number(value, "a polygon's coordinate") for polygon in polygons for value in polygon]
        if values and len(values) % 2 == 0:
            return extent(list(zip(values[::2], values[1::2], strict=True)))
    if not isinstance(box := annotation.get("bbox"), list) or len(box) != 4:
        raise LabelError("bad_value", f"`bbox` is {shown(box)}, where [x, y, width, height] is expected.")
    x, y, width, height = (number(value, "a value of `bbox`") for value in box)
    return x, y, x + width, y + height
