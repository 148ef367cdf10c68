"""Text files that list the classes, one a line: classes.txt, obj.names and their kin."""

from collections.abc import Sequence
from pathlib import Path

from mmleafdet.data.folders import write_text
from mmleafdet.data.formats.parsing import class_name, read_lines
from mmleafdet.data.problems import Problems

_NAMES = frozenset({"classes.txt", "labels.txt", "class_names.txt", "_classes.txt", "_darknet.labels"})
NOT_CLASSES = frozenset({"__ignore__", "_background_", "__background__"})


def is_class_list(file: Path) -> bool:
    name = file.name.lower()
    return name in _NAMES or name.endswith(".names")


def read_class_lists(files: Sequence[Path], problems: Problems) -> dict[Path, list[str]]:
    """Each list that holds a name."""
    lists = {}
    for file in filter(is_class_list, files):
        with problems.catch(file):
            lists[file] = [class_name(line) for _, line in read_lines(file)]
    return {file: names for file, names in lists.items() if names}


def declared_classes(files: Sequence[Path], problems: Problems) -> list[str]:
    """The listed classes of a format whose boxes carry names. A list sets their order, and keeps one with no box."""
    lists = read_class_lists(files, problems).values()
    return [name for names in lists for name in names if name not in NOT_CLASSES]


def write_class_list(classes: Sequence[str], folder: Path) -> None:
    write_text(folder / "classes.txt", "".join(f"{name}\n" for name in classes))
