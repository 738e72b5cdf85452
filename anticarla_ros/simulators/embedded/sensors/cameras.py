"""RGB, depth and semantic cameras."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from anticarla_ros.model import Frame, Reading, Sensor

from . import shading
from .atmosphere import Atmosphere
from .geometry import on_ego
from .pinhole import FARTHEST, SKY, Pinhole, View
from .surfaces import FACINGS, MATERIALS
from .surroundings import Surroundings

_SPARE_GRAIN = 2**16
_STREAKS_PER_MM = 5
"""Raindrops near enough to be seen in one image, for each mm/h."""
_STREAK_LENGTH = 0.07  # of the image's height
_STREAK_OPACITY = 0.22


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
        air, lighting = surroundings.air, surroundings.lighting
        random = surroundings.random(self._sensor, frame.step)
        distances = 1 / (view.nearness.ravel() * self._rays[0])

        light = self._light_from_surfaces(view, distances, surroundings)
        shading.add_haze(light, air.camera_transmission(distances), _single(lighting.airlight))
        self._add_rain(light, air, lighting.airlight, random)
        self._add_glare(light, view.pose, surroundings)

        start = random.integers(_SPARE_GRAIN)
        grain = self._grain[start : start + light.size].reshape(light.shape)
        image = np.empty(view.paints.size, np.uint32)
        shading.develop(light, grain, np.float32(lighting.noise), image)
        return image.view(np.uint8).reshape(*view.paints.shape, 4)

    @cached_property
    def _rays(self) -> np.ndarray:
        return self._pinhole.rays()

    @cached_property
    def _grain(self) -> np.ndarray:
        """Each image takes a random window of this noise: drawing it anew would cost as much as the rest of it."""
        return np.random.default_rng(0).standard_normal(self._rays.size + _SPARE_GRAIN, np.float32)

    def _light_from_surfaces(self, view: View, distances: np.ndarray, surroundings: Surroundings) -> np.ndarray:
        lighting, paints = surroundings.lighting, view.paints.ravel()
        light = np.empty_like(self._rays)
        shading.look_up(paints, lighting.shades, light)
        sky = _single([lighting.horizon, lighting.zenith])
        shading.add_sky(light, self._rays, _single(view.pose[2, :3]), paints == SKY, lighting.gloss.take(paints), sky)
        if lighting.headlights:
            beam, albedos = np.empty_like(distances), np.empty_like(light)
            shading.headlight_beam(self._rays, distances, _single(on_ego(self._sensor.mount)), beam)
            shading.look_up(paints, lighting.albedos, albedos)
            albedos *= beam * lighting.headlights * surroundings.air.camera_transmission(distances)
            light += albedos
        return light

    def _add_rain(self, light: np.ndarray, air: Atmosphere, colour: np.ndarray, random: np.random.Generator) -> None:
        """Near drops smear into streaks, which the wind slants."""
        width, height = self._pinhole.width, self._pinhole.height
        if count := round(air.rain_rate * _STREAKS_PER_MM):
            fall = np.arange(math.ceil(_STREAK_LENGTH * height))
            rows = (random.integers(height, size=(count, 1)) + fall) % height
            columns = (random.integers(width, size=(count, 1)) + (fall * (0.15 + air.wind)).astype(int)) % width
            pixels = (rows * width + columns).ravel()
            light[:, pixels] += _STREAK_OPACITY * (1.5 * colour[:, None] - light[:, pixels])

    def _add_glare(self, light: np.ndarray, pose: np.ndarray, surroundings: Surroundings) -> None:
        """The sun dazzles only while it is in front of the lens, and no building hides it."""
        sun = surroundings.air.sun @ pose[:3, :3]
        if sun[0] <= 0 or not surroundings.lighting.veil.any():
            return
        if surroundings.world.distances(pose[:3, 3], _single([surroundings.air.sun]), FARTHEST)[0] >= FARTHEST:
            shading.add_glare(light, self._rays, _single(sun), _single(surroundings.lighting.veil * sun[0]))


def _single(values: ArrayLike) -> np.ndarray:
    return np.ascontiguousarray(values, np.float32)
