"""All of a study's output: its tables, its figures, and one page that holds both."""

import base64
from collections.abc import Sequence
from pathlib import Path

from mmleafdet.data.dataset import Dataset
from mmleafdet.reports.pages import write_page
from mmleafdet.reports.plots import plain_text, save_figure
from mmleafdet.reports.study_figures import study_figures
from mmleafdet.reports.study_rows import Row
from mmleafdet.reports.study_tables import Table, make_tables, write_csv, write_tables

PAGE = "report.html"


@plain_text()
def write_study(folder: Path, title: str, rows: Sequence[Row], dataset: Dataset, fingerprint: str, split: str) -> Table:
    """The first row is the baseline. Returns the table of scores."""
    split = split if split in dataset.splits else "val"
    samples, finished = dataset.splits[split], [row for row in rows if row.results]
    versions = (", ".join(map(" ".join, each.items())) for row in rows for each in row.values("versions"))
    record = dict(
        data=f"{dataset.root.name}, {len(samples)} photos of the "
        + ("test split" if split == "test" else "validation split, which also chose each run's best epoch"),
        fingerprint=fingerprint[:16],
        versions="; ".join(dict.fromkeys(versions)),
        machine="; ".join(dict.fromkeys(each for row in rows for each in row.values("machine"))),
    )
    notes = [
        "Scores are in percent: the mean over seeds ± their standard deviation. P and R are at the threshold with the "
        "best F1 in validation. FPS is for the network alone on one square input, in PyTorch fp32.",
        f"Δ is the difference from {rows[0].name}, with a 95% interval over seeds and test photos. * marks one that "
        "leaves out zero; among many rows, one in twenty does so by chance. † marks one over photos alone, for want "
        "of a second seed.",
        *(f"{key.capitalize()}: {value}." for key, value in record.items() if value),
        *(f"{row.name}, seed {seed}, failed: {cause}" for row in rows for seed, cause in row.failures.items()),
    ]
    tables = make_tables(rows, dataset.classes)
    write_tables(folder, title, tables, notes)
    write_csv(folder / "table.csv", rows, dataset.classes, record)
    pictures = {}
    for name, figure in study_figures(finished, dataset.classes, samples) if finished else ():
        save_figure(figure, folder / "figures" / f"{name}.pdf", dpi=200)
        figure.set_layout_engine("none")  # it is laid out already
        save_figure(figure, path := folder / "figures" / f"{name}.png", dpi=200)
        pictures[name] = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
    write_page(folder / PAGE, "study.html", title=title, tables=tables, notes=notes, pictures=pictures)
    return tables[0]
