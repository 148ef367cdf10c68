"""Training curves, PR curves and the confusion matrix."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mmleafdet.core.files import write_atomically
from mmleafdet.reports.drawing import font_files, legible
from mmleafdet.reports.score_table import SCORE_TITLES

_MOST_CLASSES_LABELLED = 20


@contextmanager
def plain_text() -> Iterator[None]:
    """A name such as "$5_spot" is text and not a formula, may be in Chinese, and stays text in a PDF."""
    settings: Any = {"text.parse_math": False, "font.family": _families(), "pdf.fonttype": 42}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # in a file's name
        yield


@cache
def _families() -> list[str]:
    for file in font_files()[1:]:  # the first is Matplotlib's own
        font_manager.fontManager.addfont(file)
    return [font_manager.get_font(file).family_name for file in font_files()]


def save_figure(figure: Figure, path: Path, dpi: int = 150) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:], dpi=dpi)
    write_atomically(path, picture.getbuffer())


def photo_grid(
    photos: Sequence[Sequence[np.ndarray]], row_titles: Sequence[str], column_titles: Sequence[str]
) -> tuple[Figure, np.ndarray]:
    """BGR photos in rows and columns, and their axes."""
    aspect = max(photo.shape[0] / photo.shape[1] for line in photos for photo in line)
    size = (3 * len(column_titles) + 0.4, len(row_titles) * max(1.5, 3 * min(aspect, 1.5) + 0.05) + 0.95)
    figure = Figure(figsize=size, layout="constrained")
    grid = figure.subplots(len(row_titles), len(column_titles), squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        axes.imshow(photos[row][column][..., ::-1])
        axes.set(xticks=[], yticks=[], autoscale_on=False)
        axes.set_title("" if row else column_titles[column], size=9)
        axes.set_ylabel("" if column else row_titles[row], size=8)
    return figure, grid


def plot_history(history: Sequence[Mapping[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    losses, scores = figure.subplots(1, 2)
    loss_names = {name: name for name in history[0] if name.startswith("loss_")}
    score_names = {key: SCORE_TITLES[key] for key in ("map50", "map50_95", "precision", "recall")}
    for axes, names, title in ((losses, loss_names, "Training loss"), (scores, score_names, "Validation scores")):
        for key, label in names.items():
            axes.plot(
                *zip(*[(row["epoch"], row[key]) for row in history if key in row], strict=True), ".-", label=label
            )
        axes.set(title=title, xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        axes.legend()
    losses.set_ylim(bottom=0)
    scores.set_ylim(0, 1)
    save_figure(figure, path)


@plain_text()
def plot_pr_curves(curves: Mapping[str, np.ndarray], classes: Sequence[str], path: Path) -> None:
    """``curves`` has each class's precision at evenly spaced recalls from 0 to 1."""
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    named = [(legible(name, classes.index(name)), curve) for name, curve in curves.items()]
    if len(named) > 1:
        named.append(("all", np.mean(list(curves.values()), axis=0)))
    lines = [axes.plot(np.linspace(0, 1, len(curve)), curve, linewidth=1.2)[0] for _, curve in named]
    if len(named) > 1:
        lines[-1].set(color="black", linewidth=2.5)
    shown = slice(-1 if len(curves) > _MOST_CLASSES_LABELLED else 0, None)
    labels = [f"{name}: {100 * curve.mean():.1f}" for name, curve in named]
    figure.legend(lines[shown], labels[shown], loc="outside right upper", title="AP50")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02), title="Precision and recall at IoU 0.5")
    axes.grid(alpha=0.3)
    save_figure(figure, path)


@plain_text()
def plot_confusion(confusion: np.ndarray, classes: Sequence[str], path: Path) -> None:
    side = min(20, 3.5 + 0.45 * len(classes))
    figure = Figure(figsize=(side + 0.5, side), layout="constrained")
    draw_confusion(figure.subplots(), confusion, classes)
    save_figure(figure, path)


def draw_confusion(axes: Any, confusion: np.ndarray, classes: Sequence[str]) -> None:
    """Counts by true class (rows) and predicted class (columns), shaded by their share of the row."""
    shares = confusion / confusion.sum(1, keepdims=True).clip(min=1)
    classes = [legible(name, label) for label, name in enumerate(classes)]
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(confusion)), [*classes, "missed"], rotation=45, ha="right")
    axes.set_yticks(range(len(confusion)), [*classes, "background"])
    axes.set(xlabel="Predicted", ylabel="True", title="Confusion at IoU 0.5")
    for row, column in np.argwhere(confusion):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, confusion[row, column], ha="center", va="center", color=colour)
