"""A study's tables, in Markdown, LaTeX and CSV. Users' text stays text in each."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mmleafdet.core.files import write_readable
from mmleafdet.evaluation.uncertainty import Difference
from mmleafdet.reports.score_table import SCORE_TITLES, percent
from mmleafdet.reports.spreadsheet import open_csv
from mmleafdet.reports.study_rows import Row

_SCORES, _COMPARED = ("precision", "recall", "map50", "map50_95"), ("map50", "map50_95")
_COSTS = {
    "params": ("Parameters", ",.0f"),
    "gflops": ("GFLOPs", ".2f"),
    "size_mb": ("MiB", ".2f"),
    "fps": ("FPS", ".1f"),
}
_LATEX = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{"±": r"$\pm$", "Δ": r"$\Delta$", "†": r"\dag{}"},
}


@dataclass(frozen=True)
class Table:
    """``groups`` are lines of cells under a heading, which is empty if there is one group only."""

    title: str
    header: list[str]
    groups: dict[str, list[list[str]]]


def make_tables(rows: Sequence[Row], classes: Sequence[str]) -> list[Table]:
    def table(title: str, header: Sequence[str], cells: Callable[[Row], list[str]]) -> Table:
        headings = {"From scratch": False, "From pretrained weights": True}
        members = {
            heading: [row for row in rows if row.results and bool(row.values("pretrained")) == pretrained]
            for heading, pretrained in headings.items()
        } | {"Without a result": [row for row in rows if not row.results]}
        groups = {heading: [[row.name, *cells(row)] for row in group] for heading, group in members.items() if group}
        return Table(
            title, ["Model", *header], {"": groups["From scratch"]} if list(groups) == ["From scratch"] else groups
        )

    def scores(row: Row) -> list[str]:
        gaps = (_gap(row.against(rows[0], key)) for key in _COMPARED)
        return [_seeds(row), *(_spread(row.values("metrics", key)) for key in _SCORES), *gaps]

    def by_class(row: Row) -> list[str]:
        return [_spread(row.values("metrics", "per_class", name, key)) for name in classes for key in _COMPARED]

    def costs(row: Row) -> list[str]:
        values = ((row.values("metrics", key), form) for key, (_, form) in _COSTS.items())
        recipe = "; ".join(dict.fromkeys([*row.values("recipe"), *(f"from {x}" for x in row.values("pretrained"))]))
        return [*(format(statistics.median_low(each), form) if each else "-" for each, form in values), recipe]

    titles = [*(SCORE_TITLES[key] for key in _SCORES), *(f"Δ {SCORE_TITLES[key]}" for key in _COMPARED)]
    return [
        table("Scores", ["Seeds", *titles], scores),
        table("AP by class", [f"{name}: {SCORE_TITLES[key][1:]}" for name in classes for key in _COMPARED], by_class),
        table("Cost and recipe", [*(title for title, _ in _COSTS.values()), "Recipe"], costs),
    ]


def _seeds(row: Row) -> str:
    done = str(len(row.results)) + (f" of {len(row.seeds)}" if len(row.results) < len(row.seeds) else "")
    return done + (f", {len(row.failures)} failed" if row.failures else "")


def _spread(values: Sequence[float]) -> str:
    if len(values) < 2:
        return percent(next(iter(values), None))
    return f"{percent(statistics.mean(values))} ± {percent(statistics.stdev(values))}"


def _gap(gap: Difference | None) -> str:
    if not gap:
        return "-"
    mark = " *" if gap.is_real else "" if gap.covers_seeds else " †"
    return f"{100 * gap.value:+.1f} ({100 * gap.low:+.1f} to {100 * gap.high:+.1f}){mark}"


def as_markdown(title: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    def text(cell: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(cell.split()))

    lines = [f"# {text(title)}"]
    for table in tables:
        lines += [
            "",
            f"## {table.title}",
            "",
            f"| {' | '.join(map(text, table.header))} |",
            "|---" * len(table.header) + "|",
        ]
        for heading, group in table.groups.items():
            lines += [f"| **{heading}** |"] * bool(heading) + [f"| {' | '.join(map(text, cells))} |" for cells in group]
    return "\n".join([*lines, "", *(f"- {text(note)}" for note in notes), ""])


def as_latex(title: str, tables: Sequence[Table], notes: Sequence[str]) -> str:
    def text(cell: str) -> str:
        return " ".join(cell.split()).translate(str.maketrans(_LATEX))

    lines = [r"% Needs \usepackage{booktabs,adjustbox}."]
    for table in tables:
        columns = len(table.header)
        lines += [r"\begin{table}", r"\centering", rf"\caption{{{text(title)}: {table.title}}}"]
        lines += [
            rf"\begin{{adjustbox}}{{max width=\linewidth}}\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
            r"\toprule",
        ]
        lines.append(" & ".join(map(text, table.header)) + r" \\")
        for heading, group in table.groups.items():
            lines += [r"\midrule"] + [rf"\multicolumn{{{columns}}}{{l}}{{\emph{{{heading}}}}} \\"] * bool(heading)
            lines += [" & ".join(map(text, cells)) + r" \\" for cells in group]
        lines += [r"\bottomrule", r"\end{tabular}\end{adjustbox}"]
        lines += [rf"\par\smallskip{{\footnotesize {' '.join(map(text, notes))}\par}}"] * (table is tables[0])
        lines += [r"\end{table}", ""]
    return "\n".join(lines)


def write_tables(folder: Path, title: str, tables: Sequence[Table], notes: Sequence[str]) -> None:
    for name, render in (("table.md", as_markdown), ("table.tex", as_latex)):
        write_readable(folder / name, render(title, tables, notes))


def write_csv(path: Path, rows: Sequence[Row], classes: Sequence[str], record: dict[str, str]) -> None:
    """A line for each row, with plain numbers: scores run from 0 to 1. Each line ends with ``record``."""
    lines = []
    for row in rows:
        line: dict[str, object] = dict(model=row.name, seeds=len(row.results), failed=len(row.failures))
        scores = {key: row.values("metrics", key) for key in _SCORES}
        scores |= {
            f"{key} {name}": row.values("metrics", "per_class", name, key) for name in classes for key in _COMPARED
        }
        for key, values in scores.items():
            line[key] = statistics.mean(values) if values else None
            line[f"{key} sd"] = statistics.stdev(values) if len(values) > 1 else None
        for key in _COMPARED:
            gap = row.against(rows[0], key)
            line |= {f"{key} difference {part}": gap and getattr(gap, part) for part in Difference.__dataclass_fields__}
        line |= {key: statistics.median_low(row.values("metrics", key)) if row.results else None for key in _COSTS}
        lines.append(
            line | {key: "; ".join(dict.fromkeys(row.values(key))) for key in ("pretrained", "recipe")} | record
        )
    with open_csv(path) as write:
        write(lines[0].keys())
        for line in lines:
            write(line.values())
