"""From a folder or a data.yaml to the in-memory form."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import Header
from mmleafdet.data.assemble import assemble
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.formats import coco, labelme, masks, voc, yolo, yolo_yaml
from mmleafdet.data.formats.recognise import TITLES, Found, find_xml_and_json
from mmleafdet.data.formats.records import Labels
from mmleafdet.data.layout import PhotoIndex, list_files, photos_among, with_suffix
from mmleafdet.data.membership import assign_splits
from mmleafdet.data.problems import LabelError, Problems, counted, name_in, some_of
from mmleafdet.data.synthetic import demo_folder

DEMO = "demo"
FORMATS = {"yolo": yolo, "voc": voc, "coco": coco, "labelme": labelme}
UNKNOWN = "unknown"
_YAML = (".yaml", ".yml")


@dataclass(frozen=True, eq=False)
class Reading:
    """As much of a dataset as could be read, its format's name, what is wrong with it, and its photos' headers."""

    dataset: Dataset
    format: str
    problems: Problems
    headers: dict[Path, Header]


def locate(source: str | Path) -> str:
    """The form of ``source`` that names the same data from any working directory."""
    return DEMO if str(source) == DEMO else os.path.abspath(Path(source).expanduser())  # noqa: PTH100 - keeps links


def load_dataset(source: str | Path) -> Dataset:
    """Read the labels and photo headers of a folder, a data.yaml or ``demo``. One error lists every problem."""
    reading = read_dataset(source)
    reading.problems.raise_if_blocking()
    return reading.dataset


def read_dataset(source: str | Path) -> Reading:
    """Like ``load_dataset``, but the problems are returned, not raised."""
    path = demo_folder() if str(source) == DEMO else Path(locate(source))
    if not path.exists():
        raise InputError(f"{path}: no such folder or file. Name a dataset's folder, its data.yaml, or `demo`.")
    if path.is_file() and not with_suffix([path], *_YAML):
        mend = "Unpack it, and name" if path.suffix in (".zip", ".tar", ".gz", ".rar", ".7z") else "Name"
        raise InputError(f"{path}: not a dataset. {mend} the folder that holds photos and labels, or its data.yaml.")
    problems = Problems(path if path.is_dir() else path.parent)
    label_format, labels = UNKNOWN, Labels([])
    with problems.catch(path):
        label_format, labels = _read_folder(problems) if path.is_dir() else ("yolo", _read_described(path, problems))
    if not problems.blocking():
        _warn_of_unlabelled_folders(labels, problems)
    dataset, headers = assemble(labels, problems)
    if not dataset.splits and not problems.blocking():
        problems.block(path, "no_photos", "it leads to no photo (JPEG, PNG, BMP, TIFF or WebP).")
    return Reading(dataset, label_format, problems, headers)


def _read_folder(problems: Problems) -> tuple[str, Labels]:
    root = problems.root
    files = list_files(root)
    index = PhotoIndex(root, photos_among(files))
    found = find_xml_and_json(files, index, problems)
    if not found.labels and (description := _find_description(files, problems)):
        return "yolo", _read_described(description, problems)
    if texts := yolo.label_files(files, index):
        found.labels["yolo"] = texts
    if not found.labels and problems:  # The labels are in the files that could not be parsed.
        return UNKNOWN, Labels([])
    if len(found.labels) != 1:
        raise _why_not_one_format(found, files, root)

    ((label_format, label_files),) = found.labels.items()
    if label_format == "coco":
        labels = coco.read(files, found.coco_contents, problems)
    else:
        labels = FORMATS[label_format].read(files, label_files, problems)
    assign_splits(labels, files, problems)
    return label_format, labels


def _read_described(path: Path, problems: Problems) -> Labels:
    with problems.catch(path):
        description = yolo_yaml.read_description(path, problems)
        problems.root, files = description.root, description.files
        label_files = yolo.label_files(files, PhotoIndex(description.root, photos_among(files)))
        labels = yolo.read(files, label_files, problems, description.names)
        assign_splits(labels, files, problems, description.splits)
        return labels
    return Labels([])


def _warn_of_unlabelled_folders(labels: Labels, problems: Problems) -> None:
    labelled = {record.photo.parent for record in labels.records if record.label}
    bare = Counter(record.photo.parent for record in labels.records if not record.label)
    for folder, count in bare.items():
        if folder not in labelled:
            message = (
                f"no label file for its {counted(count, 'photo')}, taken as healthy. If they are not, move them out."
            )
            problems.warn(folder, "unlabelled_folder", message)


def _find_description(files: Sequence[Path], problems: Problems) -> Path | None:
    """The folder's data.yaml, or that of the one dataset inside it, as an unpacked archive leaves it."""
    found = [file for file in with_suffix(files, *_YAML) if yolo_yaml.describes_dataset(file)]
    found = [file for file in found if file.parent == problems.root] or found
    found = [file for file in found if file == problems.root / "data.yaml"] or found
    if len(found) > 1:
        names = some_of([name_in(problems.root, file) for file in found])
        raise LabelError("ambiguous_format", f"several files describe a dataset ({names}). Name the one to use.")
    return found[0] if found else None


def _why_not_one_format(found: Found, files: Sequence[Path], root: Path) -> LabelError:
    def described(paths: Sequence[Path], noun: str) -> str:
        return f"{counted(len(paths), noun)} ({some_of([name_in(root, path) for path in paths], 1)})"

    if found.labels:
        kinds = " and ".join(described(paths, f"{TITLES[name]} file") for name, paths in found.labels.items())
        mend = "Move all but one kind out of the folder, or name a data.yaml to use the YOLO labels."
        return LabelError("ambiguous_format", f"it holds labels in several formats: {kinds}. {mend}")
    held = counted(len(photos_among(files)), "photo")
    if others := [*found.others, *with_suffix(files, ".csv")]:
        held += f" and {described(others, 'other file')}"
    return LabelError(
        "no_labels", f"it holds {held}, but no labels as {', '.join(TITLES.values())}. Export one of those."
    )


def read_masked(folder: Path, masks_folder: Path, rules: masks.MaskRules) -> Reading:
    """Read the photos in ``folder``, with boxes from the colour masks in ``masks_folder``, which may be the same."""
    root, masks_root = (Path(os.path.abspath(path)) for path in (folder, masks_folder))  # noqa: PTH100
    problems, files = Problems(root), list_files(root)
    mask_files = with_suffix(list_files(masks_root), *masks.MASK_SUFFIXES)
    if root.is_relative_to(masks_root):
        mask_files = [file for file in mask_files if masks.MASK_ENDING.search(file.stem)]
    if not mask_files:
        raise InputError(f"{masks_root}: no masks. Expected a PNG, BMP or TIFF for each photo, such as 12_mask.png.")
    photos = sorted(set(photos_among(files)) - set(mask_files))
    labels = masks.read(photos, mask_files, masks_root, rules, problems)
    assign_splits(labels, files, problems)
    dataset, headers = assemble(labels, problems)
    return Reading(dataset, "masks", problems, headers)
