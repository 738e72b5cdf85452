"""From paints and distances to the pixels of an RGB camera.

Images are flat here. `rays` and `light` are 3 x pixels: unit rays in the frame of the camera (forward, left, up),
and linear red, green and blue. Constants are float32, or else they would widen the arithmetic and halve its speed.
"""

import math

import numpy as np
from numba import njit

_ZERO, _HALF, _ONE, _TWO, _FULL_SCALE = np.float32([0, 0.5, 1, 2, 255])
_SQUARE_DEGREES = np.float32(math.degrees(1) ** 2)
_MIRROR = np.float32(0.45)
"""How much of the sky a wet road shows at a grazing angle."""
_LAMP_HEIGHT, _LAMP_AHEAD = np.float32([0.7, 2.3])  # m
_BEAM_SPREAD, _BEAM_CUT_OFF = np.float32([0.3, 0.03])  # tangents at which the beam has fallen to a quarter and a half
_NEAR_FIELD = np.float32(150)  # m²; a dipped beam is weaker towards the road just ahead
_OPAQUE = np.uint32(0xFF000000)


@njit(cache=True, error_model="numpy")
def look_up(paints: np.ndarray, table: np.ndarray, light: np.ndarray) -> None:
    for pixel in range(len(paints)):
        for colour in range(3):
            light[colour, pixel] = table[paints[pixel], colour]


@njit(cache=True, error_model="numpy")
def add_sky(
    light: np.ndarray, rays: np.ndarray, up: np.ndarray, open_sky: np.ndarray, gloss: np.ndarray, colours: np.ndarray
) -> None:
    """Adds the sky where it is seen, directly or in a wet road. `colours` are the horizon's and the zenith's."""
    for colour in range(3):
        horizon, zenith = colours[0, colour], colours[1, colour]
        for pixel in range(light.shape[1]):
            level = _ONE - abs(_along(rays, pixel, up))
            grazing = level * level * level * level * level
            share = _ONE if open_sky[pixel] else gloss[pixel] * _MIRROR * grazing
            light[colour, pixel] += share * (zenith + (horizon - zenith) * grazing)


@njit(cache=True, error_model="numpy")
def headlight_beam(rays: np.ndarray, distances: np.ndarray, mount: np.ndarray, beam: np.ndarray) -> None:
    """The lux that each pixel's point gets for one candela of dipped headlights. `mount` is the camera on the ego."""
    forward, left, up = mount[0], mount[1], mount[2]
    for pixel in range(len(distances)):
        ahead = max(forward[3] + distances[pixel] * _along(rays, pixel, forward) - _LAMP_AHEAD, _ZERO) + _HALF
        aside = (left[3] + distances[pixel] * _along(rays, pixel, left)) / (ahead * _BEAM_SPREAD)
        above = max(up[3] + distances[pixel] * _along(rays, pixel, up) - _LAMP_HEIGHT, _ZERO) / (ahead * _BEAM_CUT_OFF)
        sideways = _ONE + aside * aside
        beam[pixel] = _ONE / (sideways * sideways * (_ONE + above * above) * (ahead * ahead + _NEAR_FIELD))


@njit(cache=True, error_model="numpy")
def add_haze(light: np.ndarray, transmission: np.ndarray, airlight: np.ndarray) -> None:
    """Koschmieder's law."""
    for colour in range(3):
        far = airlight[colour]
        for pixel in range(light.shape[1]):
            light[colour, pixel] = far + (light[colour, pixel] - far) * transmission[pixel]


@njit(cache=True, error_model="numpy")
def add_glare(light: np.ndarray, rays: np.ndarray, sun: np.ndarray, veil: np.ndarray) -> None:
    """The veil of Stiles and Holladay, which falls with the square of the angle from the sun."""
    for colour in range(3):
        brightest = veil[colour]
        for pixel in range(light.shape[1]):
            square_degrees = _TWO * (_ONE - _along(rays, pixel, sun)) * _SQUARE_DEGREES
            light[colour, pixel] += brightest / max(square_degrees, _ONE)


@njit(cache=True, error_model="numpy")
def develop(light: np.ndarray, grain: np.ndarray, noise: np.float32, image: np.ndarray) -> None:
    """Packs BGRA pixels, with a gamma of 2. `grain` is unit noise of the shape of `light`."""
    for pixel in range(len(image)):
        red = _level(light[0, pixel], noise * grain[0, pixel])
        green = _level(light[1, pixel], noise * grain[1, pixel])
        blue = _level(light[2, pixel], noise * grain[2, pixel])
        image[pixel] = _OPAQUE | red << 16 | green << 8 | blue


@njit(inline="always")
def _along(rays: np.ndarray, pixel: int, direction: np.ndarray) -> np.float32:
    return rays[0, pixel] * direction[0] + rays[1, pixel] * direction[1] + rays[2, pixel] * direction[2]


@njit(error_model="numpy")
def _level(light: np.float32, noise: np.float32) -> np.int32:
    return np.int32(min(max(np.sqrt(light) + noise, _ZERO), _ONE) * _FULL_SCALE + _HALF)
