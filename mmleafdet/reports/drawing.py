"""Boxes and their labels on a photo."""

import colorsys
import contextlib
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

# Bright, far apart, and none of them a leaf's green. RGB.
_PALETTE = ((255, 64, 129), (0, 200, 255), (255, 214, 0), (179, 136, 255), (255, 128, 0), (64, 96, 255))
_BUILT_IN = "built in"
# Fonts that Linux, Windows and macOS tend to have: for accents, Greek and Cyrillic, then for Asian scripts.
_SYSTEM_FONTS = (
    "DejaVuSans.ttf",
    "arial.ttf",
    "NotoSansCJK-Regular.ttc",
    "wqy-microhei.ttc",
    "wqy-zenhei.ttc",
    "msyh.ttc",
    "malgun.ttf",
    "Nirmala.ttf",
    "Arial Unicode.ttf",
    "Hiragino Sans GB.ttc",
)


def class_colour(label: int) -> tuple[int, int, int]:
    """A class's colour in every picture and chart, as RGB from 0 to 255."""
    if label < len(_PALETTE):
        return _PALETTE[label]
    red, green, blue = colorsys.hsv_to_rgb((0.47 + label * 0.618034 % 1 * 0.7) % 1, 0.45 + 0.25 * (label % 3), 1)
    return round(255 * red), round(255 * green), round(255 * blue)


def draw_boxes(
    photo_bgr: np.ndarray,
    xyxy: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[str],
    scores: np.ndarray | None = None,
) -> np.ndarray:
    """A copy of the photo with boxes (N, 4), in its pixels, drawn on it.

    Lines run outside the box, so that a small lesion stays visible. A caption goes where it hides no other box or
    caption; if there is no such place it is left off, unless it is the first of its class.
    """
    canvas = photo_bgr.copy()
    side = max(canvas.shape[:2])
    line, text_px = max(1 + (side > 380), round(side / 400)), max(11, round(side / 55), min(13, side // 32))
    boxes = np.rint(np.asarray(xyxy, np.float64).reshape(-1, 4)).astype(int) + np.array([-line, -line, line, line])
    taken = np.zeros(canvas.shape[:2], bool)
    for (x1, y1, x2, y2), label in zip(boxes.tolist(), labels, strict=True):
        taken[max(y1, 0) : max(y2, 0), max(x1, 0) : max(x2, 0)] |= max(x2 - x1, y2 - y1) < 8 * text_px
        x1, y1, x2, y2 = max(x1, 0), max(y1, 0), min(x2, canvas.shape[1]), min(y2, canvas.shape[0])
        for inset in range(line):
            corners = (x1 + inset, y1 + inset), (x2 - 1 - inset, y2 - 1 - inset)
            cv2.rectangle(canvas, *corners, class_colour(int(label))[::-1])
    named = set()
    for index in range(len(boxes)) if scores is None else np.argsort(-np.asarray(scores)):
        label = int(labels[index])
        caption = _caption(classes[label], "" if scores is None else f" {scores[index]:.2f}", label, text_px)
        caption = caption[: canvas.shape[0], : canvas.shape[1]]
        places = _places(boxes[index].tolist(), caption.shape, canvas.shape)
        place = next((place for place in places if not taken[place].any()), None if label in named else places[0])
        if place is not None:
            canvas[place], taken[place] = caption, True
            named.add(label)
    return canvas


def legible(name: str, label: int) -> str:
    """A class's name, or its number if no font here has its letters."""
    return name if _font_for(name) else f"class {label}"


@cache
def font_files() -> list[str]:
    """Those of the fonts beside Pillow's own that this machine has."""
    matplotlib, files = find_spec("matplotlib"), []
    bundled = (
        [str(Path(matplotlib.origin or "").with_name("mpl-data") / "fonts/ttf/DejaVuSans.ttf")] if matplotlib else []
    )
    for name in (*bundled, *_SYSTEM_FONTS):
        with contextlib.suppress(OSError):
            files.append(str(ImageFont.truetype(name).path))
    return files


def _places(box: list[int], caption: tuple[int, ...], canvas: tuple[int, ...]) -> list[tuple[slice, slice]]:
    """Rows and columns for a caption above, below and beside a box, inside the picture."""
    (x1, y1, x2, y2), (height, width) = box, caption[:2]
    corners = [(x1, y1 - height), (x1, y2), (x2 - width, y1 - height), (x2 - width, y2), (x2, y1), (x1 - width, y1)]
    corners = [(min(max(x, 0), canvas[1] - width), min(max(y, 0), canvas[0] - height)) for x, y in corners]
    return [(slice(y, y + height), slice(x, x + width)) for x, y in corners]


def _caption(name: str, score: str, label: int, text_px: int) -> np.ndarray:
    text, font = legible(name, label) + score, _font(_font_for(name) or _BUILT_IN, text_px)
    margin = text_px // 5
    tag = Image.new("RGB", (round(font.getlength(text)) + 2 * margin, text_px + 2 * margin), class_colour(label))
    is_dark = np.dot(class_colour(label), (0.3, 0.59, 0.11)) < 120
    ImageDraw.Draw(tag).text((margin, text_px), text, "white" if is_dark else "black", font, anchor="ls")
    return np.asarray(tag)[..., ::-1]


@cache
def _font(file: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size) if file == _BUILT_IN else ImageFont.truetype(file, size)


@cache
def _font_for(text: str) -> str | None:
    """The first font with a glyph for each character: Pillow's own, then the system's. None if none has."""
    for file in (_BUILT_IN, *font_files()):
        font = _font(file, 16)
        missing = bytes(font.getmask("\uffff"))
        if text.isprintable() and all(bytes(font.getmask(letter)) != missing for letter in set(text) - {" "}):
            return file
    return None
