"""A survey: from a stream of predictions to a folder of tables, pictures and a page, in bounded memory."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from mmleafdet.core.errors import InputError
from mmleafdet.core.files import write_json
from mmleafdet.core.parallel import WORKERS, ordered_map
from mmleafdet.core.photos import PhotoError, photo_location, write_photo
from mmleafdet.core.prediction import Prediction
from mmleafdet.data.dataset import NO_SPLIT, Dataset, Sample
from mmleafdet.data.export import UniqueStems, export_dataset, writable_name
from mmleafdet.data.folders import new_folder, refuse_inside, write_text
from mmleafdet.data.layout import words_in
from mmleafdet.reports.annotated import VideoFile, annotate
from mmleafdet.reports.survey_page import SurveyPage
from mmleafdet.reports.survey_tables import DETECTIONS, PLACES, SUMMARY, Finding, SurveyTables

FORMAT_VERSION = 1
_ENOUGH_PX = 1920  # decoding all of a large photo would take longer than the model does
RECORD, PAGE, PICTURES, LABELLED = "survey.json", "report.html", "pictures", "labelled"


def healthy_classes(classes: Sequence[str], named: Collection[str]) -> set[str]:
    """Those that the user names, and those with the word "healthy" in their name."""
    if unknown := [name for name in named if name not in classes]:
        raise InputError(f"--healthy {unknown[0]}: the model has no such class. It has: {', '.join(classes)}.")
    words = {name: set(words_in(name)) for name in classes}
    return {*named, *(name for name in classes if "healthy" in words[name] and not words[name] & {"not", "non", "un"})}


def claim_folder(folder: Path, named: Sequence[Path], files: Sequence[Path], overwrite: bool) -> None:
    """Make sure that a survey touches neither the ``named`` folders, its input ``files``, nor anybody's own."""
    earlier = [folder / name for name in (RECORD, PAGE, DETECTIONS, SUMMARY, PLACES, PICTURES, LABELLED)]
    earlier = [path for path in earlier if path.exists()]
    for source in filter(Path.is_dir, named):
        refuse_inside(folder, source)
    if (pictures := (folder / PICTURES).resolve()).exists():
        for source in files:
            if source.resolve().is_relative_to(pictures):
                raise InputError(f"{source}: is an input, and would be replaced by the results. Name another --out.")
    if earlier and not (overwrite and (folder / RECORD).exists()):
        mend = ", or pass --overwrite" if (folder / RECORD).exists() else ""
        raise InputError(f"{earlier[0]}: is there already. Name another --out{mend}.")
    if (folder / LABELLED).exists():
        raise InputError(f"{folder / LABELLED}: may hold corrected labels. Move or remove it, or name another --out.")


@dataclass
class Survey:
    """What to write into a folder that ``claim_folder`` has passed.

    Attributes:
        about: ``model``, ``score_threshold``, and whatever else the record is to hold.
        healthy: The classes that are no disease.
        label_format: Also write the photos as a dataset in this format.
    """

    folder: Path
    classes: tuple[str, ...]
    about: dict[str, Any]
    healthy: set[str]
    with_pictures: bool = True
    label_format: str | None = None
    unreadable: list[dict[str, str]] = field(default_factory=list, init=False)

    def write(self, predictions: Iterable[Prediction], live: bool = False) -> dict[str, Any]:
        """Write everything, and return the record. Ctrl-C ends the survey, and keeps what it has seen."""
        self._page = SurveyPage(self.classes, self.healthy)
        self._video: VideoFile | None = None
        self._samples: list[Sample] = []
        shutil.rmtree(self.folder / PICTURES, ignore_errors=True)
        (self.folder / PLACES).unlink(missing_ok=True)
        (self.folder / PAGE).unlink(missing_ok=True)
        self._write_record(complete=False)
        complete = True
        with ExitStack() as stack:
            tables = SurveyTables(self.folder, self.classes, stack)
            stack.callback(self._close_video)
            workers = WORKERS if self.with_pictures and not live else 0
            try:
                for found, place, drawn in ordered_map(self._look_at, _named(predictions), workers):
                    self._add(tables, found, place, drawn)
            except KeyboardInterrupt:
                complete = live
        if self._samples:
            self._write_labels()
        record = self._write_record(complete)
        self._page.write(self.folder / PAGE, self.with_pictures, **{k: v for k, v in record.items() if k != "classes"})
        return record

    def _look_at(self, found: Prediction) -> tuple[Prediction, tuple[float, float] | None, np.ndarray | None]:
        """The slow part, in a thread: a photo's place and picture, or a frame's picture to add to its video."""
        picture = found.picture
        if found.error:
            return found, None, None
        try:
            drawn = self._drawn(found) if self.with_pictures else None
            if picture.frame is not None:
                return found, None, drawn
            if drawn is not None:
                write_photo(self.folder / PICTURES / writable_name(picture.name), drawn)
            return found, photo_location(picture.path) if picture.path else None, None
        except PhotoError as error:  # it has changed since the model read it
            return replace(found, picture=replace(picture, error=error.cause)), None, None

    def _drawn(self, found: Prediction) -> np.ndarray:
        photo = found.picture.read(None if self.about.get("tile") else _ENOUGH_PX)
        return annotate(photo, replace(found, xyxy=found.xyxy * photo.shape[1] / found.size[0]), self.classes)

    def _add(
        self, tables: SurveyTables, found: Prediction, place: tuple[float, float] | None, drawn: np.ndarray | None
    ) -> None:
        picture = found.picture
        if picture.error:
            self.unreadable.append(dict(source=picture.source, error=picture.error))
            return
        finding = Finding.of(found, self.healthy)
        tables.add(found, finding, place)
        self._page.add(found, finding)
        if drawn is not None and picture.fps:
            path = self.folder / PICTURES / PurePosixPath(picture.name).with_suffix(".mp4")
            if not self._video or self._video.path != path:
                self._close_video()
                self._video = VideoFile(path, picture.fps, found.size)
            self._video.add(drawn)
        if self.label_format and picture.path and picture.frame is None:
            self._samples.append(Sample(picture.path, picture.name, found.size, found.xyxy.astype(float), found.labels))

    def _close_video(self) -> None:
        if self._video:
            self._video.close()

    def _write_labels(self) -> None:
        with new_folder(self.folder / LABELLED) as folder:
            export_dataset(Dataset(folder, self.classes, {NO_SPLIT: self._samples}), folder, str(self.label_format))
            write_text(folder / "README.md", f"Model-labelled, by {self.about['model']}. Correct before training.\n")

    def _write_record(self, complete: bool) -> dict[str, Any]:
        record = dict(format_version=FORMAT_VERSION, **self.about, classes=self.classes, healthy=sorted(self.healthy))
        for kind, tally in self._page.tallies.items():
            record |= {f"{kind}s": tally.pictures, f"diseased_{kind}s": tally.diseased}
        record |= dict(complete=complete, unreadable=self.unreadable)
        write_json(self.folder / RECORD, record)
        return record


def _named(predictions: Iterable[Prediction]) -> Iterator[Prediction]:
    """The same, with a name for each photo and video that no other has."""
    stems, source, name = UniqueStems(), None, ""
    for found in predictions:
        if found.picture.source != source or not found.picture.frame:
            source, name = found.picture.source, stems.claim(found.picture.name)
        yield replace(found, picture=replace(found.picture, name=name))
