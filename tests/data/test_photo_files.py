import struct
import zlib

import numpy as np
import pytest
from data_builders import photo, put
from PIL import Image, ImageOps

from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import orient_boxes, orient_photo, photo_size, read_photo


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif"])
def test_a_photo_comes_out_upright(tmp_path, suffix, orientation):
    stored = Image.open(photo(tmp_path / f"plain{suffix}")).convert("RGB")
    stored.getexif()[0x0112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(stored))[..., ::-1]
    path = photo(tmp_path / f"叶 {suffix}", orientation=orientation)
    assert photo_size(path) == expected.shape[1::-1]
    assert np.abs(read_photo(path).astype(int) - expected).max() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_turn_with_their_pixels(orientation):
    stored = np.zeros((50, 100), np.uint8)
    stored[5:12, 20:60] = 1
    rows, columns = np.nonzero(orient_photo(stored, orientation))
    moved = orient_boxes(np.array([[20.0, 5, 60, 12]]), (100, 50), orientation)
    assert moved.tolist() == [[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]]


@pytest.mark.parametrize(
    ("mode", "value", "suffix", "bgr"),
    [
        ("L", 90, ".jpg", (90, 90, 90)),
        ("LA", (90, 255), ".png", (90, 90, 90)),
        ("RGBA", (200, 100, 50, 255), ".png", (50, 100, 200)),
        ("P", (200, 100, 50), ".png", (50, 100, 200)),
        ("CMYK", (55, 155, 205, 0), ".jpg", (50, 100, 200)),
        ("CMYK", (55, 155, 205, 0), ".tif", (50, 100, 200)),
        ("I;16", 90 * 257, ".png", (90, 90, 90)),
        ("I;16", 90 * 257, ".tif", (90, 90, 90)),
    ],
)
def test_every_mode_becomes_8_bit_colour(tmp_path, mode, value, suffix, bgr):
    Image.new(mode, (16, 8), value).save(tmp_path / f"a{suffix}")
    pixels = read_photo(tmp_path / f"a{suffix}")
    assert (pixels.shape, pixels.dtype) == ((8, 16, 3), np.uint8)
    assert np.abs(pixels.astype(int) - bgr).max() <= 2


def test_a_jpeg_shrinks_but_not_below_what_is_asked(tmp_path):
    path = photo(tmp_path / "a.jpg", (800, 400), orientation=6)
    assert [read_photo(path, side).shape[:2] for side in (100, 101, 401)] == [(100, 50), (200, 100), (800, 400)]


def test_a_png_that_is_named_jpg_is_read(tmp_path):
    real = photo(tmp_path / "a.png")
    assert np.array_equal(read_photo(put(tmp_path / "a.jpg", real.read_bytes()), 10), read_photo(real))


@pytest.mark.parametrize("kept", [0, 0.02, 0.6, 0.9])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".bmp"])
def test_a_truncated_photo_is_refused(tmp_path, suffix, kept):
    content = photo(tmp_path / f"a{suffix}", (200, 200)).read_bytes()
    with pytest.raises(InputError, match=f"cut{suffix}"):
        read_photo(put(tmp_path / f"cut{suffix}", content[: int(len(content) * kept)]), 20)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [16_000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    content = bytearray(photo(tmp_path / "a.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(InputError, match="250 megapixels"):
        read_photo(put(tmp_path / "huge.png", bytes(content)))
