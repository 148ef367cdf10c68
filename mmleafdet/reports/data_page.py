"""The page of ``data check``: charts, problems, labelled samples, and each leak side by side."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path

from mmleafdet.core.letterbox import Letterbox
from mmleafdet.core.photos import PhotoError
from mmleafdet.data.check import Check
from mmleafdet.data.dataset import Sample
from mmleafdet.data.formats.recognise import TITLES
from mmleafdet.data.progress import map_in_threads
from mmleafdet.data.statistics import count_splits, measure_boxes
from mmleafdet.reports.data_summary import count_rows, leak_sentences, size_sentence, verdict
from mmleafdet.reports.drawing import class_colour, draw_boxes
from mmleafdet.reports.pages import embedded_jpeg, write_page

_SAMPLES, _SAMPLE_PX = 24, 440
_MOST_LEAKS, _MOST_COPIES, _COPY_PX = 1000, 6, 200
_MOST_PROBLEMS = 2000


def write_check_page(check: Check, imgsz: int, path: Path) -> None:
    dataset, homes = check.dataset, check.dataset.homes()
    by_name = {sample.name: sample for sample in dataset.samples()}

    def figure(sample: Sample, side: int, with_boxes: bool) -> dict[str, str]:
        letterbox = Letterbox.plan(sample.size, side)
        caption = {"name": sample.name, "split": " and ".join(homes[sample.name])}
        try:
            photo = letterbox.read(sample.path)
        except PhotoError:  # It is listed among the problems.
            return {**caption, "src": ""}
        if with_boxes:
            photo = draw_boxes(photo, sample.xyxy * (letterbox.scale * 2), sample.labels, dataset.classes)
        return {**caption, "src": embedded_jpeg(photo)}

    def leak(family: Sequence[str]) -> dict[str, object]:
        by_split = [[name for name in family if split in homes[name]] for split in dataset.splits]
        shown = _in_turn(by_split)[:_MOST_COPIES]
        figures = [figure(by_name[name], _COPY_PX, with_boxes=False) for name in shown]
        return {"figures": figures, "more": len(set(family)) - len(shown)}

    splits = count_splits(dataset).values()
    write_page(
        path,
        "data_check.html",
        check=check,
        format=TITLES.get(check.format, "format unknown"),
        verdict=verdict(check),
        rows=count_rows(dataset),
        class_bars=[
            (name, sum(counts.per_class[name] for counts in splits), f"rgb{class_colour(label)}")
            for label, name in enumerate(dataset.classes)
        ],
        size_bars=[(f"{name} px", count, "") for name, count in measure_boxes(dataset, imgsz).bins.items()],
        size_sentence=size_sentence(dataset, imgsz),
        problems=check.problems.in_order(),
        most_problems=_MOST_PROBLEMS,
        samples=[figure(by_name[name], _SAMPLE_PX, with_boxes=True) for name in _choose_samples(check)],
        leak_sentences=leak_sentences(check),
        leaks=list(map_in_threads(leak, check.leaks[:_MOST_LEAKS], "Drawing leaks")),
    )


def _choose_samples(check: Check) -> list[str]:
    """Photos of each class and with no box in turn, spread over the dataset. Those with an EXIF turn are among them."""
    dataset = check.dataset
    kinds: dict[int, list[str]] = {}
    for sample in dataset.samples():
        for label in set(sample.labels.tolist()) or {len(dataset.classes)}:
            kinds.setdefault(label, []).append(sample.name)
        if check.headers[sample.path].orientation != 1:
            kinds.setdefault(-1, []).append(sample.name)
    each = -(-_SAMPLES // max(len(kinds), 1))
    spread = [names[:: max(1, len(names) // each)][:_SAMPLES] for _, names in sorted(kinds.items())]
    return _in_turn(spread)[:_SAMPLES]


def _in_turn(lists: Sequence[Sequence[str]]) -> list[str]:
    """The first of each list, then the second of each, and so on, with no name twice."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))
