"""Scores and summaries as plain text."""

from collections.abc import Mapping, Sequence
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


def score_table(metrics: Mapping[str, Any]) -> str:
    """A row for the mean and one for each class, in percent, and the threshold of P, R and F1."""
    rows = [("class", list(SCORE_TITLES.values()))]
    for name, scores in [("all", metrics), *metrics["per_class"].items()]:
        rows.append((name, [percent(scores[key]) for key in SCORE_TITLES]))
    width = max(cell_len(name) for name, _ in rows)
    lines = [name + " " * (width - cell_len(name)) + "".join(f"{cell:>11}" for cell in cells) for name, cells in rows]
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
