"""A study's figures. Curves are means over the seeds, in a band from the least to the most."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import LogFormatter, MaxNLocator

from mmleafdet.core.detections import Detections
from mmleafdet.core.letterbox import Letterbox
from mmleafdet.data.dataset import Sample
from mmleafdet.evaluation.matching import IOU_THRESHOLDS, match, overlapping_pairs
from mmleafdet.reports.plots import draw_confusion, photo_grid
from mmleafdet.reports.study_rows import Row, shown_photos

# Told apart by colour-blind readers too, and by their lines in grey print.
_MARKS = {"found": ("#00c2ff", "-"), "false alarm": ("#ff2d55", "-"), "missed": ("#ffd600", ":")}
_LINES = ("-", "--", "-.", ":")


def study_figures(
    rows: Sequence[Row], classes: Sequence[str], samples: Sequence[Sample]
) -> Iterator[tuple[str, Figure]]:
    """Each figure under its file's name, for rows that have results."""
    yield "loss", _curves(rows, {"loss": "Training loss", "val_loss": "Validation loss"}, yscale="log")
    yield "map", _curves(rows, {"map50": "Validation mAP50", "map50_95": "Validation mAP50:95"}, yscale="linear")
    yield "pr_curves", _pr_curves(rows)
    yield "accuracy_latency", _accuracy_against_latency(rows)
    yield "confusion", _confusions(rows, classes)
    if shown := [samples[index] for index in shown_photos(samples)]:
        yield "detections", _detections(rows, shown)


def _style(index: int) -> dict[str, Any]:
    return dict(color=matplotlib.color_sequences["tab10"][index % 10], linestyle=_LINES[index % len(_LINES)])


def _band(axes: Any, x: np.ndarray, by_seed: np.ndarray, index: int) -> Any:
    axes.fill_between(x, by_seed.min(0), by_seed.max(0), color=_style(index)["color"], alpha=0.15, linewidth=0)
    axes.grid(alpha=0.3)
    return axes.plot(x, by_seed.mean(0), marker="o" if len(x) == 1 else "", **_style(index))[0]


def _curves(rows: Sequence[Row], titles: dict[str, str], yscale: str) -> Figure:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, (key, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        lines = []
        for index, row in enumerate(rows):
            by_seed = np.array(row.values("history", key), float)
            scored = np.flatnonzero(~np.isnan(by_seed).any(0))
            lines.append(_band(axes, scored + 1, by_seed[:, scored], index))
        axes.set(xlabel="Epoch", ylabel=title, yscale=yscale)
        if yscale == "log":  # its own labels are formulas
            axes.yaxis.set_major_formatter(LogFormatter())
            axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
        else:
            axes.set_ylim(0, max(0.05, axes.get_ylim()[1]))
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(lines, [row.name for row in rows], loc="outside right upper")
    return figure


def _pr_curves(rows: Sequence[Row]) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes, curves = figure.subplots(), [np.array(row.values("pr_curve")) for row in rows]
    lines = [_band(axes, np.linspace(0, 1, each.shape[1]), each, index) for index, each in enumerate(curves)]
    axes.set(xlabel="Recall", ylabel="Precision at IoU 0.5, mean of the classes", xlim=(0, 1), ylim=(0, 1.02))
    figure.legend(lines, [row.name for row in rows], loc="outside right upper")
    return figure


def _accuracy_against_latency(rows: Sequence[Row]) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    points: list[Any] = []
    for index, row in enumerate(rows):
        scores = 100 * np.array(row.values("metrics", "map50_95") or [0])
        latency, spread = (
            np.median(row.values("metrics", "latency_ms")),
            scores.std(ddof=1) if len(scores) > 1 else None,
        )
        marks = dict(marker="osD^v<>ph*"[index % 10], color=_style(index)["color"], linestyle="", capsize=3)
        points.append(axes.errorbar(latency, scores.mean(), spread, **marks))
    axes.set(xlabel="Latency of the network, ms", ylabel="mAP50:95, %, and its SD over seeds")
    axes.set_xlim(0, 1.1 * axes.get_xlim()[1])
    axes.grid(alpha=0.3)
    figure.legend(points, [row.name for row in rows], loc="outside right upper")
    return figure


def _confusions(rows: Sequence[Row], classes: Sequence[str]) -> Figure:
    columns, side = min(3, len(rows)), min(10, 2.6 + 0.3 * len(classes))
    figure = Figure(figsize=(side * columns, side * math.ceil(len(rows) / columns)), layout="constrained")
    for index, row in enumerate(rows):
        axes = figure.add_subplot(math.ceil(len(rows) / columns), columns, index + 1)
        draw_confusion(axes, np.sum(row.values("metrics", "confusion"), axis=0), classes)
        axes.set_title(row.name + (f", sum of {len(row.results)} seeds" if len(row.results) > 1 else ""), size=10)
    return figure


def _detections(rows: Sequence[Row], samples: Sequence[Sample]) -> Figure:
    """Each row's first seed."""
    photos = [Letterbox.plan(sample.size, 640).read(sample.path) for sample in samples]
    figure, grid = photo_grid(
        [photos] * len(rows), [row.name for row in rows], [sample.path.name for sample in samples]
    )
    for line, row in zip(grid, rows, strict=True):
        for axes, sample, photo, table in zip(line, samples, photos, row.values("shown")[0], strict=True):
            for kind, boxes in _judged(sample, np.reshape(table, (-1, 6))).items():
                colour, style = _MARKS[kind]
                for x1, y1, x2, y2 in boxes * photo.shape[1] / sample.size[0]:
                    axes.add_patch(Rectangle((x1, y1), x2 - x1, y2 - y1, fill=False, ec=colour, ls=style, lw=0.9))
    marks = [Patch(fill=False, ec=colour, ls=style, lw=2, label=kind) for kind, (colour, style) in _MARKS.items()]
    figure.legend(handles=marks, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _judged(sample: Sample, table: np.ndarray) -> dict[str, np.ndarray]:
    """The boxes of each mark, from rows of x1, y1, x2, y2, score and class, the best first."""
    found = Detections(table[:, :4], table[:, 4], table[:, 5].astype(int))
    pairs = overlapping_pairs([sample], [found])
    pairs = pairs.where(found.labels[pairs.detection] == sample.labels[pairs.box])
    taken = match(pairs, len(found), np.zeros(len(sample.labels), bool), IOU_THRESHOLDS[:1])[:, 0]
    missed = np.delete(sample.xyxy, taken[taken >= 0], axis=0)
    return {"found": found.xyxy[taken >= 0], "false alarm": found.xyxy[taken < 0], "missed": missed}
