"""Faults of cameras. Colour images are BGRA, and stay opaque."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.faults.strength import FaultStrength

Image = NDArray[Any]
"""Colours, or depths."""

_WHITE = 255
_BLACK = np.array([0, 0, 0, _WHITE], np.uint8)
_DEPTH_ERROR = 0.5
"""The standard deviation of the logarithm of a depth, at total severity."""


def blur(image: Image, strength: FaultStrength) -> Image:
    """A box filter. Its side grows with the square of the severity, because a few pixels already hide much."""
    import cv2

    side = max(1, round(strength.severity**2 * image.shape[1]))
    return cv2.blur(image, (side, side))


def occlusion(image: Image, strength: FaultStrength) -> Image:
    """Covers a share of the image, from the left."""
    return _erase(image, np.s_[:, : round(strength.severity * image.shape[1])])


def exposure(image: Image, strength: FaultStrength) -> Image:
    """Raises each colour towards white."""
    levels = np.minimum(np.arange(_WHITE + 1) + round(strength.severity * _WHITE), _WHITE)
    return levels.astype(np.uint8).take(image)


def darken(image: Image, strength: FaultStrength) -> Image:
    return _fade(image, 0, strength.severity)


def snow(image: Image, strength: FaultStrength) -> Image:
    """Fades into the static of a broken video link."""
    return _fade(image, strength.fresh().integers(_WHITE + 1, size=image.shape, dtype=np.uint8), strength.severity)


def dead_pixels(image: Image, strength: FaultStrength) -> Image:
    """The blackout of depths and classes, which cannot be dimmed."""
    return _erase(image, strength.steady().random(image.shape[:2]) < strength.severity)


def depth_noise(depths: Image, strength: FaultStrength) -> Image:
    return depths * np.exp(
        strength.severity * _DEPTH_ERROR * strength.fresh().standard_normal(depths.shape, np.float32)
    )


def class_noise(image: Image, strength: FaultStrength) -> Image:
    """Gives a share of the pixels the class of some other pixel."""
    random = strength.fresh()
    wrong = random.random(image.shape[:2]) < strength.severity
    noisy = image.copy()
    noisy[wrong] = random.choice(image.reshape(-1, 4), size=wrong.sum())
    return noisy


def _erase(image: Image, where: Any) -> Image:
    erased = image.copy()
    erased[where] = _BLACK if image.ndim == 3 else 0.0
    return erased


def _fade(image: Image, into: Image | int, share: float) -> Image:
    faded = np.rint(image * np.float32(1 - share) + into * np.float32(share)).astype(np.uint8)
    faded[..., 3] = _WHITE
    return faded
