"""Training curves, PR curves and the confusion matrix."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mmleafdet.core.files import write_atomically
from mmleafdet.reports.score_table import SCORE_TITLES

# A class name such as "$5_spot" is text, and not a formula.
_plain_text = matplotlib.rc_context({"text.parse_math": False})
_MOST_CLASSES_LABELLED = 20


def _save(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:], dpi=150)
    write_atomically(path, picture.getbuffer())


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
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
        axes.legend()
    losses.set_ylim(bottom=0)
    scores.set_ylim(0, 1)
    _save(figure, path)


@_plain_text
def plot_pr_curves(curves: Mapping[str, np.ndarray], path: Path) -> None:
    """``curves`` has each class's precision at evenly spaced recalls from 0 to 1."""
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    named = list(curves.items())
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
    _save(figure, path)


@_plain_text
def plot_confusion(confusion: np.ndarray, classes: Sequence[str], path: Path) -> None:
    """Counts by true class (rows) and predicted class (columns), shaded by their share of the row."""
    side = min(20, 3.5 + 0.45 * len(classes))
    figure = Figure(figsize=(side + 0.5, side), layout="constrained")
    axes = figure.subplots()
    shares = confusion / confusion.sum(1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(confusion)), [*classes, "missed"], rotation=45, ha="right")
    axes.set_yticks(range(len(confusion)), [*classes, "background"])
    axes.set(xlabel="Predicted", ylabel="True", title="Confusion at IoU 0.5")
    for row, column in np.argwhere(confusion):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, confusion[row, column], ha="center", va="center", color=colour)
    _save(figure, path)
