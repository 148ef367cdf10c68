"""Pascal VOC: an XML file a photo, with a named ``bndbox`` in pixels for each object."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mmleafdet.data.dataset import NO_SPLIT, Dataset
from mmleafdet.data.folders import write_text
from mmleafdet.data.formats.class_lists import declared_classes, write_class_list
from mmleafdet.data.formats.parsing import LINE, class_name, number, read_xml, stated_size
from mmleafdet.data.formats.records import Box, Labels, Record, extent, read_one_file_a_photo
from mmleafdet.data.layout import PhotoIndex, photos_among
from mmleafdet.data.problems import LabelError, Problems

PHOTO_FOLDER = "JPEGImages"
_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(files: Sequence[Path], labels: Sequence[Path], problems: Problems) -> Labels:
    def read_file(label: Path, index: PhotoIndex) -> Record | None:
        root = read_xml(label)
        if root.tag != "annotation":
            raise LabelError("bad_value", f"it starts with <{root.tag}>, but a VOC file starts with <annotation>.")
        # <path> names a folder on the labeller's machine, and <filename> goes stale when files are renamed.
        if (photo := index.find(label, _text(root, "filename") or "")) is None:
            return None
        record = Record(photo, label)
        if (size := root.find("size")) is not None:
            with problems.catch(label, int(size.attrib[LINE])):
                record.stated_size = stated_size(_text(size, "width"), _text(size, "height"))
                record.size_line = int(size.attrib[LINE])
        for item in root.iter("object"):
            with problems.catch(label, line := int(item.attrib[LINE])):
                x1, y1, x2, y2 = (number(_text(item, f"bndbox/{key}"), f"<bndbox><{key}>") for key in _CORNERS)
                record.boxes.append(Box(extent([(x1, y1), (x2, y2)]), class_name(_text(item, "name")), line))
        return record

    records = read_one_file_a_photo(labels, photos_among(files), read_file, problems)
    return Labels(records, declared_classes(files, problems))


def write(dataset: Dataset, folder: Path) -> None:
    """Write ``Annotations/``, ``ImageSets/Main/`` and ``classes.txt`` for photos that lie under ``JPEGImages/``."""
    for split, samples in dataset.splits.items():
        names = [Path(sample.name).relative_to(PHOTO_FOLDER) for sample in samples]
        for sample, name in zip(samples, names, strict=True):
            root = _fill(Element("annotation"), folder=PHOTO_FOLDER, filename=name.name)
            _fill(SubElement(root, "size"), width=sample.size[0], height=sample.size[1], depth=3)
            for label, box in zip(sample.labels, sample.xyxy, strict=True):
                item = _fill(SubElement(root, "object"), name=dataset.classes[label], truncated=0, difficult=0)
                corners = (f"{value:.4f}".rstrip("0").rstrip(".") for value in box)
                _fill(SubElement(item, "bndbox"), **dict(zip(_CORNERS, corners, strict=True)))
            indent(root)
            write_text(folder / "Annotations" / name.with_suffix(".xml"), tostring(root, "unicode") + "\n")
        if split != NO_SPLIT:
            listed = "".join(f"{name.with_suffix('').as_posix()}\n" for name in names)
            write_text(folder / "ImageSets" / "Main" / f"{split}.txt", listed)
    write_class_list(dataset.classes, folder)


def _text(element: Element, path: str) -> str | None:
    text = element.findtext(path)
    return text and text.strip()


def _fill(element: Element, **values: object) -> Element:
    for tag, value in values.items():
        SubElement(element, tag).text = str(value)
    return element
