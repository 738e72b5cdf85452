"""GNSS and IMU, which have only the noise that their attributes ask for."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Frame, Gnss, Imu, Reading, Sensor

from .geometry import from_middle, in_map, on_ego, quaternion
from .surroundings import Surroundings

_GRAVITY = 9.81  # m/s²
_GYROSCOPE_SIGNS = (-1, 1, -1)
"""The attributes give a bias in CARLA's frame."""


class GnssReceiver:
    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._bias = _numbers(sensor, "noise_{}_bias", ("lat", "lon", "alt"))
        self._spread = _numbers(sensor, "noise_{}_stddev", ("lat", "lon", "alt"))

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        position = in_map(self._sensor.mount, frame.ego)[:3, 3]
        fix = surroundings.world.road_map.to_geo(*position) + self._bias
        if self._spread.any():
            fix += self._spread * surroundings.random(self._sensor, frame.step).standard_normal(3)
        return Gnss(*fix.tolist())


class InertialUnit:
    """Away from the car's centre it also feels the centripetal pull of a turn."""

    def __init__(self, sensor: Sensor) -> None:
        self._sensor = sensor
        self._axes = on_ego(sensor.mount)[:3, :3]
        self._bias = _numbers(sensor, "noise_gyro_bias_{}", "xyz") * _GYROSCOPE_SIGNS
        self._spread = np.array([_numbers(sensor, f"noise_{part}_stddev_{{}}", "xyz") for part in ("gyro", "accel")])

    def read(self, frame: Frame, surroundings: Surroundings) -> Reading:
        ego, mount = frame.ego, from_middle(self._sensor.mount, frame.ego.body)
        pose = in_map(self._sensor.mount, ego)
        pull = ego.yaw_rate**2
        own = [(0, 0, ego.yaw_rate), (ego.acceleration - pull * mount.x, ego.lateral_acceleration - pull * mount.y, 0)]
        felt = own @ self._axes + (self._bias, _GRAVITY * pose[2, :3])
        if self._spread.any():
            felt += self._spread * surroundings.random(self._sensor, frame.step).standard_normal((2, 3))
        turning, acceleration = map(tuple, felt.tolist())
        return Imu(quaternion(pose), turning, acceleration)


def _numbers(sensor: Sensor, pattern: str, axes: Iterable[str]) -> NDArray[Any]:
    return np.array([sensor.number(pattern.format(axis)) for axis in axes])
