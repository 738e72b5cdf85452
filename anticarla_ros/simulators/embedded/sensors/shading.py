"""From paints and distances to the pixels of an RGB camera, a row at a time so that the work stays in the cache.

`rays` and `light` are 3 x width: unit rays as forward, left and up, and linear red, green and blue. All is float32,
constants too, or else they would widen the arithmetic and halve its speed.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

_ZERO, _HALF, _ONE, _TWO, _FULL_SCALE = np.array([0, 0.5, 1, 2, 255], np.float32)
_SQUARE_DEGREES = np.float32(math.degrees(1) ** 2)
_LAMP_HEIGHT, _LAMP_AHEAD = np.float32(0.7), np.float32(2.3)  # m
_BEAM_SPREAD = np.float32(0.3)  # the tangent to the side at which the beam has fallen to a quarter
_BEAM_CUT_OFF = np.float32(0.03)  # the tangent upwards at which it has fallen to a half
_NEAR_FIELD = np.float32(150)  # m²; a dipped beam is weaker towards the road just ahead
_OPAQUE = np.uint32(0xFF000000)


class Conditions(NamedTuple):
    """`Lighting` as one camera has it. `up` and `sun` are in its frame, and `mount` is its pose on the ego."""

    shades: NDArray[Any]
    headlit: NDArray[Any]
    mount: NDArray[Any]
    horizon: NDArray[Any]
    zenith: NDArray[Any]
    airlight: NDArray[Any]
    veil: NDArray[Any]
    up: NDArray[Any]
    sun: NDArray[Any]


@njit(cache=True, error_model="numpy")
def shade(
    paints: NDArray[Any],
    rays: NDArray[Any],
    distances: NDArray[Any],
    transmission: NDArray[Any],
    conditions: Conditions,
    grain: tuple[NDArray[Any], NDArray[Any]],
) -> NDArray[Any]:
    """Gives packed BGRA pixels. `grain` is a stock of noise, and where in it each row begins."""
    height, width = paints.shape
    image = np.empty((height, width), np.uint32)
    light, scratch = np.empty((3, width), np.float32), np.empty(width, np.float32)
    noise, starts = grain
    for row in range(height):
        _add_surfaces(light, paints[row], rays[row], conditions, scratch)
        if len(conditions.headlit):
            _headlight_beam(rays[row], distances[row], transmission[row], conditions.mount, scratch)
            _add_headlights(light, paints[row], scratch, conditions.headlit)
        _add_haze(light, transmission[row], conditions.airlight)
        if conditions.veil[0] > 0:
            _add_glare(light, rays[row], conditions.sun, conditions.veil)
        _develop(light, noise[starts[row] :], image[row])
    return image


@njit(error_model="numpy")
def _add_surfaces(
    light: NDArray[Any], paints: NDArray[Any], rays: NDArray[Any], conditions: Conditions, gloss: NDArray[Any]
) -> None:
    """Daylit surfaces, and the sky: wholly where gloss is infinite, and at a grazing angle in a wet road."""
    shades, horizon, zenith = conditions.shades, _triple(conditions.horizon), _triple(conditions.zenith)
    up = _triple(conditions.up)
    for pixel in range(len(paints)):
        paint = paints[pixel]
        light[0, pixel], light[1, pixel], light[2, pixel] = shades[paint, 0], shades[paint, 1], shades[paint, 2]
        gloss[pixel] = shades[paint, 3]
    for pixel in range(len(paints)):
        level = _ONE - abs(_along(rays, pixel, up))
        grazing = level * level * level * level * level
        share = _ONE if gloss[pixel] > _ONE else gloss[pixel] * grazing
        for colour in range(3):
            light[colour, pixel] += share * (zenith[colour] + (horizon[colour] - zenith[colour]) * grazing)


@njit(error_model="numpy")
def _headlight_beam(
    rays: NDArray[Any], distances: NDArray[Any], transmission: NDArray[Any], mount: NDArray[Any], beam: NDArray[Any]
) -> None:
    """The lux that each pixel's point gets for one candela of dipped headlights."""
    forward, left, up = _triple(mount[0]), _triple(mount[1]), _triple(mount[2])
    x, y, z = mount[0, 3] - _LAMP_AHEAD, mount[1, 3], mount[2, 3] - _LAMP_HEIGHT
    for pixel in range(len(distances)):
        ahead = max(x + distances[pixel] * _along(rays, pixel, forward), _ZERO)
        aside = (y + distances[pixel] * _along(rays, pixel, left)) / (ahead * _BEAM_SPREAD + _HALF)
        above = max(z + distances[pixel] * _along(rays, pixel, up), _ZERO) / ((ahead + _HALF) * _BEAM_CUT_OFF)
        sideways = _ONE + aside * aside
        falloff = sideways * sideways * (_ONE + above * above) * (ahead * ahead + _NEAR_FIELD)
        beam[pixel] = min(ahead, _ONE) * transmission[pixel] / falloff


@njit
def _add_headlights(light: NDArray[Any], paints: NDArray[Any], beam: NDArray[Any], headlit: NDArray[Any]) -> None:
    for pixel in range(len(paints)):
        paint, lux = paints[pixel], beam[pixel]
        for colour in range(3):
            light[colour, pixel] += lux * headlit[paint, colour]


@njit
def _add_haze(light: NDArray[Any], transmission: NDArray[Any], airlight: NDArray[Any]) -> None:
    """Koschmieder's law."""
    for colour in range(3):
        far = airlight[colour]
        for pixel in range(len(transmission)):
            light[colour, pixel] = far + (light[colour, pixel] - far) * transmission[pixel]


@njit(error_model="numpy")
def _add_glare(light: NDArray[Any], rays: NDArray[Any], sun: NDArray[Any], veil: NDArray[Any]) -> None:
    """The veil of Stiles and Holladay, which falls with the square of the angle from the sun."""
    towards, brightest = _triple(sun), _triple(veil)
    for pixel in range(light.shape[1]):
        share = _ONE / max(_TWO * (_ONE - _along(rays, pixel, towards)) * _SQUARE_DEGREES, _ONE)
        for colour in range(3):
            light[colour, pixel] += share * brightest[colour]


@njit(error_model="numpy")
def _develop(light: NDArray[Any], noise: NDArray[Any], image: NDArray[Any]) -> None:
    width = len(image)
    red, green, blue = noise[:width], noise[width : 2 * width], noise[2 * width : 3 * width]
    for pixel in range(width):
        image[pixel] = (
            _OPAQUE
            | _level(light[0, pixel], red[pixel]) << 16
            | _level(light[1, pixel], green[pixel]) << 8
            | _level(light[2, pixel], blue[pixel])
        )


@njit(error_model="numpy")
def _level(light: np.float32, noise: np.float32) -> np.int32:
    """With a gamma of 2."""
    return np.int32(min(max(np.sqrt(light) + noise, _ZERO), _ONE) * _FULL_SCALE + _HALF)


@njit(inline="always")
def _along(rays: NDArray[Any], pixel: int, direction: tuple[np.float32, ...]) -> np.float32:
    return rays[0, pixel] * direction[0] + rays[1, pixel] * direction[1] + rays[2, pixel] * direction[2]


@njit
def _triple(vector: NDArray[Any]) -> tuple[np.float32, ...]:
    """A loop that reads values, not an array that it might overwrite, can be vectorised."""
    return vector[0], vector[1], vector[2]
