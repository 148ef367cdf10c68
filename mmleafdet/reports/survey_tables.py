"""A survey's rows: one for each detection, one for each picture, and a point for each photo that has a place."""

import json
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmleafdet.core.boxes import union_area
from mmleafdet.core.files import write_readable
from mmleafdet.core.prediction import Prediction
from mmleafdet.reports.spreadsheet import open_csv

DETECTIONS, SUMMARY, PLACES = "detections.csv", "summary.csv", "survey.geojson"
_SUMMARY_COLUMNS = ("source", "frame", "width", "height", "lesions", "box_cover")


@dataclass(frozen=True, eq=False)
class Finding:
    """What a picture says of disease.

    Attributes:
        counts: Its boxes of each class, the healthy ones too.
        lesions: Its boxes of the classes that are diseases.
        box_cover: The share of the picture that lies in at least one of those.
    """

    counts: np.ndarray
    lesions: int
    box_cover: float

    @classmethod
    def of(cls, found: Prediction, healthy: Collection[str]) -> Finding:
        diseased = found.xyxy[np.array([name not in healthy for name in found.names], bool)]
        counts = np.bincount(found.labels, minlength=len(found.classes))
        return cls(counts, len(diseased), union_area(diseased) / (found.size[0] * found.size[1]))


class SurveyTables:
    """Writes each row as it comes, until ``stack`` closes."""

    def __init__(self, folder: Path, classes: Sequence[str], stack: ExitStack) -> None:
        self._folder = folder
        self._columns = [
            *_SUMMARY_COLUMNS,
            *(f"class {name}" if name in _SUMMARY_COLUMNS else name for name in classes),
        ]
        self._detections = stack.enter_context(open_csv(folder / DETECTIONS))
        self._summary = stack.enter_context(open_csv(folder / SUMMARY))
        self._detections(["source", "frame", "class", "score", "x1", "y1", "x2", "y2"])
        self._summary(self._columns)
        self._points: list[str] = []
        stack.callback(self._write_places)

    def add(self, found: Prediction, finding: Finding, place: tuple[float, float] | None) -> None:
        where = [found.picture.source, found.picture.frame or 0]
        for name, score, box in zip(found.names, found.scores.tolist(), found.xyxy.tolist(), strict=True):
            self._detections([*where, name, round(score, 4), *(round(value, 1) for value in box)])
        row: list[Any] = [*where, *found.size, finding.lesions, round(finding.box_cover, 6), *finding.counts.tolist()]
        self._summary(row)
        if place:
            geometry = dict(type="Point", coordinates=[round(degrees, 7) for degrees in place])
            properties = dict(zip(self._columns, row, strict=True))
            self._points.append(
                json.dumps(dict(type="Feature", geometry=geometry, properties=properties), ensure_ascii=False)
            )

    def _write_places(self) -> None:
        if self._points:
            features = ",\n".join(self._points)
            write_readable(self._folder / PLACES, f'{{"type": "FeatureCollection", "features": [\n{features}\n]}}\n')
