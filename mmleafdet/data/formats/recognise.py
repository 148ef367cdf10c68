"""Which format a folder holds, judged by its label files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mmleafdet.data.formats import coco, labelme
from mmleafdet.data.formats.parsing import read_json, read_xml
from mmleafdet.data.layout import PhotoIndex, with_suffix
from mmleafdet.data.problems import LabelError, Problems

TITLES = {"yolo": "YOLO txt", "voc": "Pascal VOC", "coco": "COCO JSON", "labelme": "LabelMe"}
_SAMPLED = 20


@dataclass
class Found:
    """A folder's XML and JSON files, sorted out.

    Attributes:
        labels: The label files of each format that has any.
        coco_contents: The COCO files, parsed.
        others: Files that are well formed, but hold no labels that are read here.
    """

    labels: dict[str, list[Path]] = field(default_factory=dict)
    coco_contents: dict[Path, dict] = field(default_factory=dict)
    others: list[Path] = field(default_factory=list)


def find_xml_and_json(files: Sequence[Path], index: PhotoIndex, problems: Problems) -> Found:
    """Sort the files out. One that cannot be parsed may be labels, so it is a problem."""
    found = Found()

    def kind_of_xml(file: Path) -> str | None:
        return "voc" if read_xml(file).tag == "annotation" else None

    def kind_of_json(file: Path) -> str | None:
        content: Any = read_json(file)
        if coco.is_coco(content):
            found.coco_contents[file] = content
            return "coco"
        return "labelme" if labelme.is_labelme(content) else None

    for suffix, per_photo, kind_of in ((".xml", "voc", kind_of_xml), (".json", "labelme", kind_of_json)):
        candidates = with_suffix(files, suffix)
        # Files that are named after photos are judged by a sample, so that each is parsed only once.
        named = [file for file in candidates if index.named(file.stem)]
        settled = set(named) if any(_is(per_photo, kind_of, file) for file in named[:_SAMPLED]) else set()
        for file in candidates:
            with problems.catch(file):
                kind = per_photo if file in settled else kind_of(file)
                (found.labels.setdefault(kind, []) if kind else found.others).append(file)
    return found


def _is(kind: str, kind_of: Callable[[Path], str | None], file: Path) -> bool:
    try:
        return kind_of(file) == kind
    except LabelError:
        return False
