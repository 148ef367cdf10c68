"""Scores and summaries as plain text."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len

SCORE_TITLES = {
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "map50": "mAP50",
    "map50_95": "mAP50:95",
    "map_small": "mAP small",
}


def percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def titled_lines(lines: Sequence[tuple[str, str]]) -> str:
    return "\n".join(f"{title:<10}{text}" for title, text in lines)


def duration(seconds: float) -> str:
    if seconds < 60:
        return "under 1 min"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Columns of text, the first flush left and the others flush right. A row may end early."""
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    lines = []
    for name, *cells in rows:
        numbers = (" " * (width + 3 - cell_len(cell)) + cell for cell, width in zip(cells, widths[1:], strict=False))
        lines.append((name + " " * (widths[0] - cell_len(name)) + "".join(numbers)).rstrip())
    return "\n".join(lines)


def score_table(metrics: Mapping[str, Any]) -> str:
    """A row for the mean and one for each class, in percent, and the threshold of P, R and F1."""
    named = [("all", metrics), *metrics["per_class"].items()]
    rows = [[name, *(percent(scores[key]) for key in SCORE_TITLES)] for name, scores in named]
    lines = [aligned([["class", *SCORE_TITLES.values()], *rows])]
    if metrics["score_threshold"] is not None:
        threshold = f"{metrics['score_threshold']:.3g}"
        lines.append(f"P, R and F1 are at IoU 0.5 and scores from {threshold}, {metrics['threshold_source']}.")
    return "\n".join(lines)


def cost_line(cost: Mapping[str, Any]) -> str:
    shape = "x".join(map(str, cost["imgsz"] if isinstance(cost["imgsz"], list) else [cost["imgsz"]] * 2))
    operations = f"{cost['gflops']:.2f} GFLOPs, " if cost["gflops"] else ""
    return (
        f"{cost['params']:,} parameters, {operations}{cost['size_mb']:.2f} MiB of weights\n"
        f"{cost['latency_ms']:.1f} ms, {cost['fps']:.1f} FPS: the network alone on one {shape} input, "
        f"{cost['runtime']}, {cost['device']}"
    )
