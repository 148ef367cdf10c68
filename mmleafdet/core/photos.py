"""Reading and writing photos. In memory a photo is upright, H x W x 3, uint8, in BGR order."""

from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from mmleafdet.core.errors import InputError

_REDUCED = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}


def photo_size(path: Path) -> tuple[int, int]:
    """Width and height of the upright photo, from its header."""
    with Image.open(path) as image:
        turned = image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else image.size


def read_photo(path: Path, longest_side: int | None = None) -> np.ndarray:
    """Decode a photo. With ``longest_side``, a JPEG may come back shrunk, but never to less than that."""
    flag = cv2.IMREAD_COLOR
    if longest_side and path.suffix.lower() in (".jpg", ".jpeg"):
        spare = max(photo_size(path)) // longest_side
        flag = next((reduced for factor, reduced in _REDUCED.items() if factor <= spare), flag)
    photo = cv2.imdecode(np.fromfile(path, np.uint8), flag)
    if photo is None:
        raise InputError(f"{path}: not a readable picture. Replace or remove the file.")
    return photo


def write_photo(path: Path, photo: np.ndarray) -> None:
    """Encode a photo in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, photo)[1].tobytes())
