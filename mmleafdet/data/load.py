"""From a folder or a data.yaml to the in-memory form."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import Header
from mmleafdet.data.assemble import assemble
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.formats import yolo, yolo_yaml
from mmleafdet.data.formats.records import Labels
from mmleafdet.data.layout import PhotoIndex, list_files, photos_among, with_suffix
from mmleafdet.data.membership import assign_splits
from mmleafdet.data.problems import Problems
from mmleafdet.data.synthetic import demo_folder

DEMO = "demo"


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
    problems = Problems(path if path.is_dir() else path.parent)
    description = path if path.is_file() else next(iter(with_suffix(path.iterdir(), ".yaml", ".yml")), None)
    if description:
        labels = _read_described(description, problems)
    else:
        files = list_files(path)
        labels = yolo.read(files, yolo.label_files(files, PhotoIndex(path, photos_among(files))), problems)
        assign_splits(labels, files, problems)
    dataset, headers = assemble(labels, problems)
    return Reading(dataset, "yolo", problems, headers)


def _read_described(path: Path, problems: Problems) -> Labels:
    with problems.catch(path):
        description = yolo_yaml.read_description(path, problems)
        problems.root, files = description.root, description.files
        label_files = yolo.label_files(files, PhotoIndex(description.root, photos_among(files)))
        labels = yolo.read(files, label_files, problems, description.names)
        assign_splits(labels, files, problems, description.splits)
        return labels
    return Labels([])
