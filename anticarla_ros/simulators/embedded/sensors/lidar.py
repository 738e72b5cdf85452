"""A rotating lidar."""

import math
from functools import lru_cache

import numpy as np

from anticarla_ros.model import RATE, Frame, Reading, Sensor

from .geometry import in_map, unit_vectors
from .rays import cast
from .surroundings import Surroundings

_REFLECTIVITY = 0.3
_RATED_REFLECTIVITY, _RATED_RANGE = 0.1, 120.0
"""In clear air the receiver just detects so dark a target at this many metres, or at its `range` if that is more."""


class Lidar:
    """As in CARLA, a reading holds what was swept since the last one: part of a turn, unless the sensor is slow enough.

    The world stands still during a sweep. Points run channel by channel from the top, and clockwise within each.
    """

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._range = sensor.number("range")
        self._weakest_echo = _RATED_REFLECTIVITY / max(_RATED_RANGE, self._range) ** 2
        channels = int(sensor.number("channels"))
        self._elevations = np.radians(np.linspace(sensor.number("upper_fov"), sensor.number("lower_fov"), channels))
        self._turns = sensor.number("rotation_frequency") * sensor.period / RATE
        # Further turns within one reading would only repeat the first.
        points = sensor.number("points_per_second") * sensor.period / RATE / max(self._turns, 1)
        self._sweep = np.linspace(0, min(self._turns, 1), max(round(points / channels), 1), endpoint=False)
        self._rays_from = lru_cache(maxsize=4)(self._rays)

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        sensor, air = self._sensor, surroundings.air
        rays = self._rays_from(round(frame.step // sensor.period * self._turns, 6) % 1)
        distances, _ = cast(in_map(sensor.mount, frame.ego), rays, self._range, surroundings.world, frame.actors)

        transmission = air.lidar_transmission(distances)
        heard = (distances < self._range) & (_REFLECTIVITY * transmission >= self._weakest_echo * distances**2)
        distances = distances[heard]
        points = np.empty((len(distances), 4), np.float32)
        points[:, 3] = transmission[heard] * np.exp(-sensor.number("atmosphere_attenuation_rate") * distances)
        if air.lidar_range_error or sensor.number("noise_stddev"):
            spread = np.sqrt((air.lidar_range_error * distances) ** 2 + sensor.number("noise_stddev") ** 2)
            distances += spread * surroundings.random(sensor, frame.step).standard_normal(len(distances), np.float32)
        for axis in range(3):
            points[:, axis] = rays[:, axis][heard] * distances
        return points

    def _rays(self, start: float) -> np.ndarray:
        """The rays of a sweep that starts this share of the way through a turn."""
        bearings = (0.5 - (start + self._sweep) % 1) * math.radians(self._sensor.number("horizontal_fov"))
        return unit_vectors(bearings, self._elevations[:, None]).astype(np.float32)
