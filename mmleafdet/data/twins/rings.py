"""A square picture as waves around concentric rings. A turn shifts their phases, and a zoom shifts the rings."""

from collections.abc import Sequence
from functools import cache

import numpy as np

SIDE = 64  # Pixels a side of a view.
ZOOM_STEP = 2 ** (1 / 6)  # Between the radii of two rings.
ZOOMS = 7  # Up to 2: a 2:1 photo shrinks by about that when it is rotated and its corners are kept.
_RINGS = 12  # Compared at one zoom.
_WAVES = 12  # 0 to 11 waves around a ring.
_DESCRIBED_WAVES = 9
_ANGLES = 120


def ring_waves(views: Sequence[np.ndarray]) -> np.ndarray:
    """The complex amplitudes (N, rings, waves) of N views of SIDE x SIDE, from the outer ring in."""
    parts = [np.reshape(views[start : start + 1024], (-1, SIDE**2)) @ _basis() for start in range(0, len(views), 1024)]
    return np.concatenate(parts).view(np.complex64).reshape(len(views), -1, _WAVES)


def describe(waves: np.ndarray, zoom: int) -> np.ndarray:
    """Unit vectors (N, D) for the disc that is ``zoom`` rings inside the view's edge. Phases are left out."""
    disc = waves[:, zoom : zoom + _RINGS : 2, :_DESCRIBED_WAVES]
    strength = np.abs(disc) * np.sqrt(np.arange(_DESCRIBED_WAVES, dtype=np.float32))
    strength[..., 0] = disc[..., 0].real - disc[..., 0].real.mean(axis=1, keepdims=True)
    return _unit(strength).reshape(len(waves), -1)


def best_turns(first: np.ndarray, second: np.ndarray, zooms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """How each of N pictures best fits the disc ``zooms`` rings inside its partner.

    Args:
        first, second: Waves (N, rings, waves).

    Returns:
        The correlation, from -1 to 1; the angle in radians; and whether the first is mirrored before it is turned.
    """
    weight = np.sqrt(np.arange(_WAVES, dtype=np.float32))  # Fine waves are weak, but they tell leaves apart.
    ours = _unit(first[:, :_RINGS] * weight)
    theirs = _unit(second[np.arange(len(second))[:, None], zooms[:, None] + np.arange(_RINGS)] * weight)
    products = np.stack([(theirs * ours.conj()).sum(axis=1), (theirs * ours).sum(axis=1)], axis=1)
    fits = (np.fft.irfft(products, _ANGLES) * (_ANGLES / 2)).reshape(len(first), -1)
    mirrored, step = np.divmod(fits.argmax(axis=1), _ANGLES)
    return fits.max(axis=1), step * (2 * np.pi / _ANGLES), mirrored.astype(bool)


def _unit(values: np.ndarray) -> np.ndarray:
    return values / (np.linalg.norm(values, axis=(1, 2), keepdims=True) + np.float32(1e-3))


@cache
def _basis() -> np.ndarray:
    """The weights (pixels, rings * waves * 2) that give the waves' real and imaginary parts."""
    y, x = (np.indices((SIDE, SIDE)).reshape(2, -1, 1) - (SIDE - 1) / 2).astype(np.float32)
    radii = 0.43 * SIDE / ZOOM_STEP ** np.arange(_RINGS + ZOOMS - 1)
    rings = np.exp(-0.5 * ((np.hypot(x, y) - radii) / np.maximum(0.07 * radii, 0.6)) ** 2)
    rings /= rings.sum(axis=0)
    basis = rings[:, :, None] * np.exp(-1j * np.arctan2(y, x)[:, :, None] * np.arange(_WAVES))
    # On a square grid a ring is not quite round, and an even grey would show as 4 and 8 waves.
    basis[..., 1:] -= rings[:, :, None] * basis[..., 1:].sum(axis=0)
    return basis.astype(np.complex64).reshape(SIDE * SIDE, -1).view(np.float32)
