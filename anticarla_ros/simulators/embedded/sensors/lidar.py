"""A rotating lidar."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import RATE, Frame, Reading, Sensor

from .geometry import in_map, unit_vectors
from .scanner import scan
from .surroundings import Surroundings

_REFLECTIVITY = 0.3
_RATED_REFLECTIVITY, _RATED_RANGE = 0.1, 120.0
"""In clear air the receiver just detects so dark a target at this many metres, or at its `range` if that is more."""


class Lidar:
    """As in CARLA, a reading holds what was swept since the last one: part of a turn, unless the sensor is slow enough.

    The world stands still during a sweep. Points run from right to left, and from the lowest channel up.
    """

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._range = sensor.number("range")
        self._weakest_echo = _RATED_REFLECTIVITY / max(_RATED_RANGE, self._range) ** 2
        channels = int(sensor.number("channels"))
        upper, lower = np.radians([sensor.number("upper_fov"), sensor.number("lower_fov")])
        self._elevations = np.sort(np.linspace(upper, lower, channels))
        self._turns = sensor.number("rotation_frequency") * sensor.period / RATE
        # Further turns within one reading would only repeat the first.
        points = sensor.number("points_per_second") * sensor.period / RATE / max(self._turns, 1)
        self._sweep = np.linspace(0, min(self._turns, 1), max(round(points / channels), 1), endpoint=False)
        self._fan_from = lru_cache(maxsize=4)(self._fan)

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        sensor, air = self._sensor, surroundings.air
        bearings, rays = self._fan_from(round(frame.step // sensor.period * self._turns, 6) % 1)
        pose = in_map(sensor.mount, frame.ego)
        distances = scan(pose, bearings, self._elevations, self._range, surroundings.world, frame)[0].ravel()

        transmission = air.lidar_transmission(distances)
        heard = (distances < self._range) & (_REFLECTIVITY * transmission >= self._weakest_echo * distances**2)
        intensities = transmission * np.exp(-sensor.number("atmosphere_attenuation_rate") * distances)
        if air.lidar_range_error or sensor.number("noise_stddev"):
            spread = np.sqrt((air.lidar_range_error * distances) ** 2 + sensor.number("noise_stddev") ** 2)
            distances += spread * surroundings.random(sensor, frame.step).standard_normal(len(distances), np.float32)
        return np.column_stack([*(rays * distances), intensities]).compress(heard, axis=0)

    def _fan(self, start: float) -> tuple[NDArray[Any], NDArray[Any]]:
        """The bearings, and the 3 x N unit rays, of a clockwise sweep that starts this share of the way round."""
        bearings = np.sort(0.5 - (start + self._sweep) % 1) * math.radians(self._sensor.number("horizontal_fov"))
        return bearings, np.ascontiguousarray(unit_vectors(bearings[:, None], self._elevations).T, np.float32)
