"""Photos with their detections drawn on."""

import os
from collections.abc import Sequence
from pathlib import Path

from mmleafdet.core.detections import Detections
from mmleafdet.core.photos import read_photo, write_photo
from mmleafdet.data.dataset import Sample
from mmleafdet.data.progress import map_in_threads
from mmleafdet.reports.drawing import draw_boxes


def write_annotated(
    folder: Path, samples: Sequence[Sample], detections: Sequence[Detections], classes: Sequence[str]
) -> None:
    """Each photo keeps its name, and those of its folders that it does not share with all the others."""
    shared = os.path.commonpath([sample.path.parent for sample in samples])

    def write(index: int) -> None:
        path, found = samples[index].path, detections[index]
        write_photo(
            folder / path.relative_to(shared),
            draw_boxes(read_photo(path), found.xyxy, found.labels, classes, found.scores),
        )

    list(map_in_threads(write, range(len(samples)), "Drawing"))
