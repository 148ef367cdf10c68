"""How a photo becomes a model's input. Training, testing and prediction all go through here."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mmleafdet.core.errors import InputError
from mmleafdet.core.photos import read_photo

PAD_VALUE = 114
STRIDE = 32
MAX_IMGSZ = 4096


def check_imgsz(imgsz: int) -> None:
    if not 2 * STRIDE <= imgsz <= MAX_IMGSZ:
        raise InputError(f"imgsz is {imgsz}, but must be from {2 * STRIDE} to {MAX_IMGSZ}.")
    if imgsz % STRIDE:
        below = imgsz - imgsz % STRIDE
        raise InputError(f"imgsz is {imgsz}, but must be a multiple of {STRIDE}, such as {below} or {below + STRIDE}.")


@dataclass(frozen=True)
class Letterbox:
    """Where a photo of one size lies in the input. Every size is (width, height) in pixels."""

    photo_size: tuple[int, int]
    fitted_size: tuple[int, int]
    input_size: tuple[int, int]

    @classmethod
    def plan(cls, photo_size: tuple[int, int], imgsz: int, square: bool = False) -> Letterbox:
        """Scale the longer side to ``imgsz``, and pad to a square or to the next multiple of the stride."""
        in_square = cls.into(photo_size, (imgsz, imgsz))
        width, height = in_square.fitted_size
        return (
            in_square
            if square
            else cls(photo_size, (width, height), (width + -width % STRIDE, height + -height % STRIDE))
        )

    @classmethod
    def into(cls, photo_size: tuple[int, int], input_size: tuple[int, int]) -> Letterbox:
        """Scale the photo to the largest size that fits an input of a fixed shape."""
        scale = min(room / side for room, side in zip(input_size, photo_size, strict=True))
        width, height = (max(1, round(side * scale)) for side in photo_size)
        return cls(photo_size, (width, height), input_size)

    @property
    def scale(self) -> tuple[float, float]:
        """Input pixels for each pixel of the photo, along x and y."""
        return self.fitted_size[0] / self.photo_size[0], self.fitted_size[1] / self.photo_size[1]

    def read(self, path: Path) -> np.ndarray:
        """Decode the photo at its fitted size, with no padding."""
        return self.fit(read_photo(path, max(self.fitted_size)))

    def fit(self, photo: np.ndarray) -> np.ndarray:
        """Resize the photo, or an already shrunk copy of it, to its fitted size."""
        # Linear interpolation skips pixels beyond a factor of 2, and with them small lesions. Halving
        # first is as quick, and nearly what a JPEG decoder does at a reduced size.
        while photo.shape[1] >= 2 * self.fitted_size[0] and photo.shape[0] >= 2 * self.fitted_size[1]:
            photo = cv2.resize(photo, (photo.shape[1] // 2, photo.shape[0] // 2), interpolation=cv2.INTER_AREA)
        return photo if photo.shape[1::-1] == self.fitted_size else cv2.resize(photo, self.fitted_size)

    def pad(self, fitted: np.ndarray) -> np.ndarray:
        """Pad on the right and below, so that boxes map back by ``scale`` alone, as every mmdet head assumes."""
        right, below = (padded - side for padded, side in zip(self.input_size, self.fitted_size, strict=True))
        return cv2.copyMakeBorder(fitted, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(PAD_VALUE,) * 3)
