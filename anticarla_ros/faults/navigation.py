"""Faults of GNSS and IMU. Bias, drift and noise differ only in how one error develops over time."""

import math

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.faults.strength import FaultStrength
from anticarla_ros.model import Gnss, Imu, Quaternion, Vector

_POSITION_ERROR = 10.0  # m
_HEADING_ERROR = math.radians(30)
_TURN_RATE_ERROR = 0.3  # rad/s
_ACCELERATION_ERROR = 3.0  # m/s²
_DRIFT_SECONDS = 10.0
"""A drift grows by one bias of the same severity in this time."""
_METRES_PER_DEGREE = math.radians(6_378_137.0)


def bias(reading: Gnss | Imu, strength: FaultStrength) -> Gnss | Imu:
    return _disturb(reading, strength.severity * _steady_error(strength))


def drift(reading: Gnss | Imu, strength: FaultStrength) -> Gnss | Imu:
    return _disturb(reading, strength.severity * strength.seconds / _DRIFT_SECONDS * _steady_error(strength))


def noise(reading: Gnss | Imu, strength: FaultStrength) -> Gnss | Imu:
    return _disturb(reading, strength.severity * strength.fresh().standard_normal(4))


def _steady_error(strength: FaultStrength) -> NDArray[np.float64]:
    bearing = strength.steady().uniform(-math.pi, math.pi)
    turn = math.copysign(1, bearing)
    return np.array([math.cos(bearing), math.sin(bearing), turn, turn])


def _disturb(reading: Gnss | Imu, error: NDArray[np.float64]) -> Gnss | Imu:
    """`error` holds two horizontal parts, a heading and a turn rate, as shares of the total errors."""
    x, y, heading, turn_rate = error.tolist()
    if isinstance(reading, Gnss):
        degrees = _POSITION_ERROR / _METRES_PER_DEGREE
        east = x * degrees / math.cos(math.radians(reading.latitude))
        return Gnss(reading.latitude + y * degrees, reading.longitude + east, reading.altitude)
    return Imu(
        _turn(reading.orientation, heading * _HEADING_ERROR),
        _add(reading.angular_velocity, (0.0, 0.0, turn_rate * _TURN_RATE_ERROR)),
        _add(reading.acceleration, (x * _ACCELERATION_ERROR, y * _ACCELERATION_ERROR, 0.0)),
    )


def _add(first: Vector, second: Vector) -> Vector:
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


def _turn(orientation: Quaternion, yaw: float) -> Quaternion:
    """Rotates about the map's vertical axis."""
    x, y, z, w = orientation
    sine, cosine = math.sin(yaw / 2), math.cos(yaw / 2)
    return cosine * x - sine * y, cosine * y + sine * x, cosine * z + sine * w, cosine * w - sine * z
