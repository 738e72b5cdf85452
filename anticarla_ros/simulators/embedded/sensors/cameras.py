"""RGB, depth and semantic cameras."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from anticarla_ros.model import Body, Frame, Reading, Sensor

from . import shading
from .atmosphere import Atmosphere
from .geometry import in_map, on_ego
from .pinhole import FARTHEST, Pinhole
from .surfaces import FACINGS, MATERIALS
from .surroundings import GRAIN, Surroundings

_STREAKS_PER_MM = 5
"""Raindrops near enough to be seen in one image, for each mm/h."""
_STREAK_LENGTH = 0.07  # of the image's height
_STREAK_SLANT = 0.15  # in still air
_STREAK_OPACITY = 0.25
_DEFAULT_LENGTH = Body().length


class DepthCamera:
    def __init__(self, sensor: Sensor) -> None:
        self._pinhole = Pinhole(sensor)

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        nearness = self._pinhole.view(surroundings.world, frame).nearness
        return np.minimum(1 / nearness, np.float32(FARTHEST))


class SemanticCamera:
    def __init__(self, sensor: Sensor) -> None:
        self._pinhole = Pinhole(sensor)
        colours = [(*reversed(material.label.value), 255) for material in MATERIALS.values()]
        self._colours = np.repeat(np.array(colours, np.uint8), FACINGS, axis=0)

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        return self._colours.take(self._pinhole.view(surroundings.world, frame).paints, axis=0)


class RgbCamera:
    """Follows light from surfaces through the air and the lens to the imager."""

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._pinhole = Pinhole(sensor)

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        view = self._pinhole.view(surroundings.world, frame)
        random = surroundings.random(self._sensor, frame.step)
        distances = np.divide(self._slant, view.nearness, out=view.nearness)
        transmission = surroundings.air.camera_transmission(distances)
        _add_streaks(transmission, surroundings.air, random)
        grain = (surroundings.grain, random.integers(GRAIN - 3 * self._pinhole.width, size=self._pinhole.height))
        conditions = self._conditions(frame, surroundings)
        image = shading.shade(view.paints, self._rays, distances, transmission, conditions, grain)
        return image.view(np.uint8).reshape(*image.shape, 4)

    @cached_property
    def _rays(self) -> NDArray[Any]:
        return self._pinhole.rays()

    @cached_property
    def _slant(self) -> NDArray[Any]:
        """Each pixel's distance for a depth of one."""
        return 1 / self._rays[:, 0]

    def _conditions(self, frame: Frame, surroundings: Surroundings) -> shading.Conditions:
        lighting, mount = surroundings.lighting, self._sensor.mount
        pose = in_map(mount, frame.ego)
        sun = surroundings.air.sun @ pose[:3, :3]
        dazzles = sun[0] > 0 and lighting.veil.any() and surroundings.world.is_open(pose[:3, 3], surroundings.air.sun)
        veil = lighting.veil * sun[0] * dazzles
        vectors = _single([lighting.horizon, lighting.zenith, lighting.airlight, veil, pose[2, :3], sun])
        # The shading has its headlights at the front of the default car.
        on_default_car = _single(on_ego(mount))
        on_default_car[0, 3] += frame.ego.body.origin - (frame.ego.body.length - _DEFAULT_LENGTH) / 2
        return shading.Conditions(lighting.shades, lighting.headlit, on_default_car, *vectors)


def _add_streaks(transmission: NDArray[Any], air: Atmosphere, random: np.random.Generator) -> None:
    """Near raindrops smear into streaks, which the wind slants."""
    height, width = transmission.shape
    if count := round(air.rain_rate * _STREAKS_PER_MM):
        fall = np.arange(math.ceil(_STREAK_LENGTH * height))
        streak = fall * width + (fall * (_STREAK_SLANT + air.wind)).astype(int)
        pixels = (random.integers(transmission.size, size=(count, 1)) + streak) % transmission.size
        transmission.ravel()[pixels] *= 1 - _STREAK_OPACITY


def _single(values: ArrayLike) -> NDArray[Any]:
    return np.ascontiguousarray(values, np.float32)
