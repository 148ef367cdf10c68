"""What can be wrong with a dataset, gathered so that one report lists it all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mmleafdet.core.errors import InputError

MOST_LISTED = 100
_MENDED = {
    "clipped_box": ("box", "clipped to the photo"),
    "duplicate_box": ("duplicate box", "dropped"),
    "empty_box": ("box", "with no area dropped"),
    "turned_boxes": ("photo", "with boxes turned by the EXIF orientation"),
    "missing_photo": ("label", "with no photo left out"),
}


@dataclass(frozen=True)
class Problem:
    """One fault in one file.

    Attributes:
        file: The file's path from the dataset's root; ``.`` for the dataset as a whole.
        kind: A short, stable word for programs, such as ``clipped_box``.
        message: The cause and the mend.
        line: The line, from 1, where the format has lines.
        blocking: Whether it stops training. The others are mended in memory, or are worth a look.
    """

    file: str
    kind: str
    message: str
    line: int | None
    blocking: bool

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def __str__(self) -> str:
        return self.message if self.file == "." else f"{self.place}: {self.message}"


class LabelError(Exception):
    """A fault that ends the reading of one row or file. ``Problems.catch`` files it, and reading goes on."""

    def __init__(self, kind: str, message: str, line: int | None = None) -> None:
        super().__init__(kind, message, line)
        self.kind, self.message, self.line = kind, message, line


class Problems(list[Problem]):
    """The problems of the dataset at ``root``."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self.root = root

    def block(self, file: Path, kind: str, message: str, line: int | None = None) -> None:
        self.append(Problem(name_in(self.root, file), kind, message, line, blocking=True))

    def warn(self, file: Path, kind: str, message: str, line: int | None = None) -> None:
        self.append(Problem(name_in(self.root, file), kind, message, line, blocking=False))

    @contextmanager
    def catch(self, file: Path, line: int | None = None, prefix: str = "") -> Iterator[None]:
        """File a ``LabelError`` as a blocking problem of ``file``."""
        try:
            yield
        except LabelError as error:
            self.block(file, error.kind, prefix + error.message, error.line or line)

    def in_order(self) -> list[Problem]:
        """Blocking ones first, then by file and line, each once."""
        return sorted(dict.fromkeys(self), key=lambda problem: (not problem.blocking, problem.file, problem.line or 0))

    def blocking(self) -> list[Problem]:
        return [problem for problem in self.in_order() if problem.blocking]

    def notes(self) -> list[str]:
        """A few lines for a summary: the mends are counted, and of each other kind the first is quoted."""
        problems = self.in_order()
        notes = []
        for kind, count in Counter(problem.kind for problem in problems).items():
            if kind in _MENDED:
                notes.append(f"{counted(count, _MENDED[kind][0])} {_MENDED[kind][1]}")
            else:
                first = next(problem for problem in problems if problem.kind == kind)
                notes.append(f"{first}{f' ({count - 1} more like it)' if count > 1 else ''}")
        return notes

    def raise_if_blocking(self) -> None:
        if blocking := self.blocking():
            lines = [f"  {problem}" for problem in blocking[:MOST_LISTED]]
            if len(blocking) > MOST_LISTED:
                lines.append(f"  ... and {len(blocking) - MOST_LISTED} more; `mmleafdet data check` lists them all.")
            raise InputError("\n".join([f"{self.root}: {counted(len(blocking), 'problem')} to mend first", *lines]))


def name_in(root: Path, path: Path) -> str:
    """The path from ``root`` with forward slashes, or the whole path if it lies elsewhere."""
    depth = len(root.parts)
    return "/".join(path.parts[depth:]) or "." if path.parts[:depth] == root.parts else path.as_posix()


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    """``1 box``, ``2 boxes``."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith(('x', 's')) else 's'}"
