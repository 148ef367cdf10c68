"""A dataset's counts and its check, for the terminal and as JSON."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from mmleafdet.data.check import Check
from mmleafdet.data.dataset import Dataset
from mmleafdet.data.formats.recognise import TITLES
from mmleafdet.data.problems import counted, some_of
from mmleafdet.data.statistics import count_splits, measure_boxes

_MOST_SHOWN = 10  # Of the warnings of one kind, and of the leaks.


def check_as_json(check: Check, imgsz: int) -> dict[str, Any]:
    return {
        "format": check.format,
        "can_train": check.can_train,
        "classes": list(check.dataset.classes),
        "splits": {split: asdict(counts) for split, counts in count_splits(check.dataset).items()},
        "box_sizes": asdict(measure_boxes(check.dataset, imgsz)),
        "problems": [asdict(problem) for problem in check.problems.in_order()],
        "leaks": check.leaks,
        "families": check.families,
    }


def count_rows(dataset: Dataset) -> list[tuple[str, list[int]]]:
    """A title and a count for each split: photos, photos with no box, boxes, and then each class's boxes."""
    splits = count_splits(dataset).values()
    return [
        ("Photos", [counts.images for counts in splits]),
        ("Photos with no box", [counts.negatives for counts in splits]),
        ("Boxes", [counts.boxes for counts in splits]),
        *((f"  {name}", [counts.per_class[name] for counts in splits]) for name in dataset.classes),
    ]


def size_sentence(dataset: Dataset, imgsz: int) -> str:
    sizes = measure_boxes(dataset, imgsz)
    if sizes.median_px is None:
        return "There are no boxes."
    return (
        f"At input size {imgsz}, the median box is {sizes.median_px:g} px, and {sizes.small_share:.0%} are under 32 px."
    )


def leak_sentences(check: Check) -> list[str]:
    """What the copies mean for training."""
    if not check.leaks:
        found = f"No leaks. Sets of copies within one split: {len(check.families)}." if check.families else "No copies."
        return [found]
    pairs = (("val", "train"), ("test", "train"), ("test", "val"))
    return [
        f"{counted(len(check.leaks), 'leak')}: copies of one photo lie in several splits, which inflates scores.",
        *(
            f"{count} of {counted(len(check.dataset.splits[split]), split + ' photo')} with a twin in {other}."
            for split, other in pairs
            if (count := check.leaked(split, other))
        ),
        "`train` leaves the training twins out, unless given --keep-leaks. `data split` makes a split with no leaks.",
    ]


def verdict(check: Check) -> str:
    if check.can_train:
        return "It can be trained on."
    return f"It cannot be trained on: {counted(len(check.problems.blocking()), 'error')} to mend first."


def print_counts(dataset: Dataset) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table("", *(Column(split, justify="right") for split in dataset.splits), box=None, pad_edge=False)
    for title, counts in count_rows(dataset):
        table.add_row(title, *(f"{count:,}" for count in counts))
    Console(markup=False, emoji=False, highlight=False).print(table)


def print_check(check: Check, imgsz: int) -> None:
    """Every error, and the first few warnings of each kind and leaks. The JSON and the page have the rest."""
    print(f"{check.dataset.root}: {TITLES.get(check.format, 'format unknown')}\n")
    if check.dataset.splits:
        print_counts(check.dataset)
        print(f"\n{size_sentence(check.dataset, imgsz)}")
        print("\n".join(leak_sentences(check)))
        for family in check.leaks[:_MOST_SHOWN]:
            print(f"  {some_of(family)}")
        if len(check.leaks) > _MOST_SHOWN:
            print(f"  ... and {len(check.leaks) - _MOST_SHOWN} more: see --json or --out.")
        print()
    warnings: Counter[str] = Counter()
    for problem in check.problems.in_order():
        warnings[problem.kind] += not problem.blocking
        if problem.blocking or warnings[problem.kind] <= _MOST_SHOWN:
            print(f"{'error' if problem.blocking else 'warning'}: {problem}")
    for kind, count in warnings.items():
        if count > _MOST_SHOWN:
            print(f"warning: {count - _MOST_SHOWN} more of the kind {kind}: see --json or --out.")
    print(verdict(check))
