"""From pictures to predictions, in order and in bounded memory. Decoding overlaps with the network."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from mmleafdet.core.card import ModelCard
from mmleafdet.core.detections import Detections
from mmleafdet.core.letterbox import Letterbox
from mmleafdet.core.nms import Selection
from mmleafdet.core.parallel import WORKERS, ordered_map
from mmleafdet.core.photos import PhotoError, read_header, read_photo
from mmleafdet.core.prediction import Picture, Prediction
from mmleafdet.inference.runtime import Network
from mmleafdet.inference.tiles import join_tiles, plan_tiles

_NOTHING = Detections(np.zeros((0, 4), np.float32), np.zeros(0, np.float32), np.zeros(0, np.int64))


@dataclass(frozen=True, eq=False)
class _View:
    """One input of the network: a whole picture, or tile ``index`` of its ``tiles``. If unreadable, no pixels."""

    picture: Picture
    tiles: np.ndarray
    index: int = 0
    letterbox: Letterbox | None = None
    pixels: np.ndarray | None = None


@dataclass(frozen=True)
class Pipeline:
    card: ModelCard
    network: Network
    selection: Selection
    tile: int | None = None

    def run(self, pictures: Iterable[Picture], ahead: bool) -> Iterator[Prediction]:
        """Without ``ahead``, a picture is taken only when the one before it has been handed over."""
        if not ahead:
            for picture in pictures:
                yield from self._predict(self._views(picture), self.network.threads if self.tile else 0)
            return
        # A photo that is to be tiled is decoded whole, and the network is then by far the slower part.
        views = ordered_map(self._views, pictures, 1 if self.tile else WORKERS)
        yield from self._predict(itertools.chain.from_iterable(views), self.network.threads)

    def _views(self, picture: Picture) -> list[_View]:
        if picture.error:
            return [_View(picture, np.zeros((1, 4), int))]
        try:
            size, photo = self._read(picture)
        except PhotoError as error:
            return self._views(replace(picture, error=error.cause))
        if not self.tile:
            letterbox = self.card.letterbox(size)
            return [_View(picture, np.array([[0, 0, *size]]), 0, letterbox, letterbox.fit(photo))]
        tiles = plan_tiles(size, Letterbox.plan(self.card.input_size or (1, 1), self.tile).fitted_size)
        letterbox = self.card.letterbox(tuple(tiles[0, 2:].tolist()))
        return [_View(picture, tiles, i, letterbox, photo[y1:y2, x1:x2]) for i, (x1, y1, x2, y2) in enumerate(tiles)]

    def _read(self, picture: Picture) -> tuple[tuple[int, int], np.ndarray]:
        """The picture's size, and its pixels, of which it may decode fewer if they are not needed."""
        if picture.pixels is not None or picture.path is None:
            return (picture.read().shape[1], picture.read().shape[0]), picture.read()
        header = read_header(picture.path)
        needed = None if self.tile else max(self.card.letterbox(header.size).fitted_size)
        return header.size, read_photo(picture.path, needed, header)

    def _predict(self, views: Iterable[_View], threads: int) -> Iterator[Prediction]:
        parts = []
        for view, found in itertools.chain.from_iterable(ordered_map(self._detect, self._batches(views), threads)):
            parts.append(found)
            if len(parts) == len(view.tiles):
                found = join_tiles(view.tiles, parts) if len(parts) > 1 else found
                size = tuple(view.tiles[-1, 2:].tolist())
                yield Prediction(found.xyxy, found.scores, found.labels, view.picture, size, self.card.classes)
                parts = []

    def _batches(self, views: Iterable[_View]) -> Iterator[list[_View]]:
        for _, same_shape in itertools.groupby(views, lambda view: view.letterbox and view.letterbox.input_size):
            while batch := list(itertools.islice(same_shape, self.network.batch)):
                yield batch

    def _detect(self, batch: list[_View]) -> list[tuple[_View, Detections]]:
        """Each view's detections, in pixels of its picture."""
        ready = [(view, view.letterbox, view.pixels) for view in batch if view.letterbox and view.pixels is not None]
        if not ready:
            return [(view, _NOTHING) for view in batch]
        inputs = [letterbox.pad(letterbox.fit(pixels)) for _, letterbox, pixels in ready]
        results = []
        for (view, letterbox, _), found in zip(ready, self.network.run(inputs, self.selection), strict=True):
            found = replace(found, xyxy=found.xyxy / np.array(letterbox.scale * 2, np.float32)).within(
                letterbox.photo_size
            )
            results.append(
                (view, replace(found, xyxy=found.xyxy + np.tile(view.tiles[view.index, :2], 2).astype(np.float32)))
            )
        return results
