"""Faults of lidar and radar, whose rows begin with x, y and z."""

import math

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.faults.strength import FaultStrength

Points = NDArray[np.float32]

_RANGE_ERROR = 0.25
"""The standard deviation of the logarithm of a range, at total severity."""
_VELOCITY_ERROR = 5.0
"""The standard deviation in m/s, at total severity."""
_RADAR_VELOCITY = 4


def dropout(points: Points, strength: FaultStrength) -> Points:
    return points[strength.fresh().random(len(points)) >= strength.severity]


def blind_sector(points: Points, strength: FaultStrength) -> Points:
    """Loses the points around the fault's direction. At total severity the sector covers the field of view."""
    direction = math.remainder(strength.fault.direction, math.tau)
    view = math.radians(strength.sensor.number("horizontal_fov")) if strength.sensor else math.tau
    widest = math.pi if strength.severity >= 1 else min(view / 2 + abs(direction), math.pi)
    bearings = np.arctan2(points[:, 1], points[:, 0], dtype=np.float64) - direction
    return points[np.cos(bearings) < math.cos(strength.severity * widest)]


def lidar_noise(points: Points, strength: FaultStrength) -> Points:
    """Moves each point along its ray."""
    noisy = points.copy()
    noisy[:, :3] *= _stretch(strength.fresh().standard_normal((len(points), 1)), strength)
    return noisy


def radar_noise(points: Points, strength: FaultStrength) -> Points:
    """Moves each point along its ray, with its range, and disturbs its velocity."""
    errors = strength.fresh().standard_normal((len(points), 2))
    noisy = points.copy()
    noisy[:, :_RADAR_VELOCITY] *= _stretch(errors[:, :1], strength)
    noisy[:, _RADAR_VELOCITY] += strength.severity * _VELOCITY_ERROR * errors[:, 1]
    return noisy


def _stretch(errors: NDArray[np.float64], strength: FaultStrength) -> NDArray[np.float64]:
    return np.exp(strength.severity * _RANGE_ERROR * errors)
