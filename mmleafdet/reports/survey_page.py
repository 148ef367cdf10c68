"""A survey's page: how common each disease is, and the worst pictures first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mmleafdet.core.letterbox import Letterbox
from mmleafdet.core.photos import PhotoError
from mmleafdet.core.prediction import Prediction
from mmleafdet.reports.drawing import class_colour, draw_boxes
from mmleafdet.reports.pages import embedded_jpeg, write_page
from mmleafdet.reports.survey_tables import Finding

_MOST_LISTED, _MOST_SHOWN, _SHOWN_PX = 100, 12, 720


@dataclass
class Tally:
    """Counts over the photos, or over the frames. ``affected`` and ``boxes`` have one entry a class."""

    affected: np.ndarray
    boxes: np.ndarray
    pictures: int = 0
    diseased: int = 0


class SurveyPage:
    """Keeps only the totals and the worst pictures. A video stands among those once, with its worst frame."""

    def __init__(self, classes: Sequence[str], healthy: Collection[str]) -> None:
        self.classes, self.healthy = classes, healthy
        self.tallies = {kind: Tally(*np.zeros((2, len(classes)), int)) for kind in ("photo", "frame")}
        self._worst: dict[str, tuple[Finding, Prediction]] = {}

    def add(self, found: Prediction, finding: Finding) -> None:
        tally = self.tallies["photo" if found.picture.frame is None else "frame"]
        tally.pictures += 1
        tally.diseased += finding.lesions > 0
        tally.affected += finding.counts > 0
        tally.boxes += finding.counts
        source = found.picture.source
        if finding.box_cover > (self._worst[source][0].box_cover if source in self._worst else 0):
            if found.picture.pixels is not None:
                shrunk = Letterbox.plan(found.size, _SHOWN_PX).fit(found.picture.pixels)
                found = replace(found, picture=replace(found.picture, pixels=shrunk))
            self._worst[source] = finding, found
            if len(self._worst) > _MOST_LISTED:
                del self._worst[min(self._worst, key=lambda name: self._worst[name][0].box_cover)]

    def write(self, path: Path, with_pictures: bool, **about: Any) -> None:
        worst = sorted(self._worst.values(), key=lambda entry: -entry[0].box_cover)
        write_page(
            path,
            "survey.html",
            classes=[
                (name, name in self.healthy, f"rgb{class_colour(label)}") for label, name in enumerate(self.classes)
            ],
            tallies={kind: tally for kind, tally in self.tallies.items() if tally.pictures},
            worst=worst,
            pictures=[_shown(found) for _, found in worst[: _MOST_SHOWN * with_pictures]],
            **about,
        )


def _shown(found: Prediction) -> str:
    letterbox = Letterbox.plan(found.size, _SHOWN_PX)
    try:
        photo = letterbox.fit(found.picture.read(_SHOWN_PX))
    except PhotoError:  # it has been moved since
        return ""
    return embedded_jpeg(draw_boxes(photo, found.xyxy * (letterbox.scale * 2), found.labels, found.classes))
