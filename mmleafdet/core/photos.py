"""Reading and writing photos. In memory a photo is upright, H x W x 3, uint8, in BGR order."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from mmleafdet.core.errors import InputError

PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".jpe", ".png", ".bmp", ".tif", ".tiff", ".webp"})
UNREAD_SUFFIXES = frozenset({".heic", ".heif", ".avif", ".gif", ".dng", ".cr2", ".cr3", ".nef", ".arw"})
MAX_PIXELS = 250_000_000

# Pillow's own limit is below what a 200-megapixel phone takes.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # Cameras' flawed EXIF blocks.

# A file is known by its content: pictures from the web often carry another format's suffix.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP")
_REDUCED = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
# What makes a stored picture upright, by EXIF orientation: (transpose, then mirror x, then mirror y).
ORIENTATIONS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


class PhotoError(InputError):
    """A photo that cannot be used. ``cause`` is the message without the path."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.args[0]}: {self.cause}"


@dataclass(frozen=True)
class Header:
    """What a photo says of itself: its upright (width, height), its EXIF orientation, and whether it is a JPEG."""

    size: tuple[int, int]
    orientation: int
    is_jpeg: bool

    @property
    def stored_size(self) -> tuple[int, int]:
        """Width and height as a program that ignores EXIF sees them."""
        return self.size[::-1] if ORIENTATIONS[self.orientation][0] else self.size


def read_header(path: Path) -> Header:
    """Read the size and orientation, with no decoding."""
    with _opened(path) as image:
        return _header(image)


def photo_size(path: Path) -> tuple[int, int]:
    """Width and height of the upright photo, from its header."""
    return read_header(path).size


def photo_location(path: Path) -> tuple[float, float] | None:
    """Longitude and latitude in degrees, if the photo's EXIF block has them."""
    with _opened(path) as image:
        try:
            gps = image.getexif().get_ifd(ExifTags.IFD.GPSInfo) if _has_exif(image) else {}
            longitude, latitude = (
                float(np.dot(np.array(gps[tag], float), (1, 1 / 60, 1 / 3600))) * (-1 if gps[tag - 1][0] in "SW" else 1)
                for tag in (ExifTags.GPS.GPSLongitude, ExifTags.GPS.GPSLatitude)  # each follows its hemisphere's tag
            )
        except LookupError, TypeError, ValueError, SyntaxError, struct.error:
            return None
    # A camera with no fix writes zeros.
    return (longitude, latitude) if abs(longitude) <= 180 and abs(latitude) <= 90 and (longitude or latitude) else None


def read_photo(path: Path, longest_side: int | None = None, header: Header | None = None) -> np.ndarray:
    """Decode a photo. With ``longest_side``, a JPEG may come back shrunk, but never to less than that.

    Grey, palette, CMYK and 16-bit pictures become 8-bit colour, and alpha is dropped. A caller that has the file's
    ``header`` saves reading it again.
    """
    header = header or read_header(path)
    if not header.is_jpeg:
        with _opened(path) as image:
            # Pillow turns a TIFF as it loads it.
            return orient_photo(to_bgr(image), 1 if image.format == "TIFF" else header.orientation)
    spare = max(header.size) // longest_side if longest_side else 1
    flag = next((reduced for factor, reduced in _REDUCED.items() if factor <= spare), cv2.IMREAD_COLOR)
    photo = cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), flag | cv2.IMREAD_IGNORE_ORIENTATION)
    if photo is None:
        raise PhotoError(path, "the JPEG is truncated or damaged. Copy it again from its source, or remove it.")
    return orient_photo(photo, header.orientation)


def write_photo(path: Path, photo: np.ndarray) -> None:
    """Encode a photo in the format that the suffix names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, photo)[1].tobytes())


def orient_photo(photo: np.ndarray, orientation: int) -> np.ndarray:
    """Flip and turn a picture as an EXIF orientation says."""
    transpose, mirror_x, mirror_y = ORIENTATIONS[orientation]
    if transpose:
        photo = cv2.transpose(photo)
    return cv2.flip(photo, -1 if mirror_x and mirror_y else int(mirror_x)) if mirror_x or mirror_y else photo


def orient_boxes(xyxy: np.ndarray, size: tuple[int, int], orientation: int) -> np.ndarray:
    """Move boxes (N, 4) as ``orient_photo`` moves a picture whose (width, height) was ``size``."""
    transpose, mirror_x, mirror_y = ORIENTATIONS[orientation]
    width, height = size[::-1] if transpose else size
    moved = xyxy[:, [1, 0, 3, 2]] if transpose else xyxy.copy()
    if mirror_x:
        moved[:, [0, 2]] = width - moved[:, [2, 0]]
    if mirror_y:
        moved[:, [1, 3]] = height - moved[:, [3, 1]]
    return moved


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise PhotoError(path, f"it has more than {MAX_PIXELS // 10**6} megapixels. Cut it into tiles.") from None
    except UnidentifiedImageError:
        raise PhotoError(path, "not a JPEG, PNG, BMP, TIFF or WebP picture. Save it as JPEG, or remove it.") from None
    except (OSError, SyntaxError, ValueError, EOFError, struct.error) as error:
        cause = getattr(error, "strerror", None) or f"truncated or damaged: {error}"
        raise PhotoError(path, f"the picture cannot be read ({cause}). Copy it again, or remove it.") from None


def _has_exif(image: Image.Image) -> bool:
    # Asked for EXIF that it has not met yet, a PNG decodes all its pixels to look behind them.
    return image.format == "TIFF" or "exif" in image.info


def _header(image: Image.Image) -> Header:
    orientation = 1
    if _has_exif(image):
        try:
            found = image.getexif().get(ExifTags.Base.Orientation)
        except SyntaxError, struct.error:  # Viewers show a photo with a broken EXIF block as it is stored.
            found = None
        orientation = int(found) if found in ORIENTATIONS else 1
    transposed = ORIENTATIONS[orientation][0] and image.format != "TIFF"  # A TIFF's size is upright already.
    return Header(image.size[::-1] if transposed else image.size, orientation, image.format in ("JPEG", "MPO"))


def to_bgr(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these at 255.
        grey = np.asarray(image, np.float32)
        scale = 1 / 257 if image.mode != "F" else 255 if grey.max() <= 1 else 1
        return cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=scale), cv2.COLOR_GRAY2BGR)
    image.info.pop("transparency", None)
    return cv2.cvtColor(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), cv2.COLOR_RGB2BGR)
