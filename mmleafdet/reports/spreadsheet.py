"""CSV files in which users' text stays text."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mmleafdet.core.files import readable


def _as_text(cell: object) -> object:
    """A spreadsheet would run ``=1+1`` as a formula, but not after an apostrophe."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(tuple("=+-@")) or cell.startswith(("\t", "\r"))
    return readable(f"'{cell}" if is_formula else cell)


@contextmanager
def open_csv(path: Path) -> Iterator[Callable[[Iterable[object]], None]]:
    """A function that writes one row."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        yield lambda row: writer.writerow(map(_as_text, row))
