"""Faults of lidar and radar, whose rows begin with x, y and z."""

import math

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.faults.dose import Dose

Points = NDArray[np.float32]

_RANGE_ERROR = 0.25
"""The standard deviation of the logarithm of a range, at total severity."""
_VELOCITY_ERROR = 5.0
"""The standard deviation in m/s, at total severity."""
_RADAR_VELOCITY = 4


def dropout(points: Points, dose: Dose) -> Points:
    return points[dose.fresh().random(len(points)) >= dose.severity]


def blind_sector(points: Points, dose: Dose) -> Points:
    """Loses the points around the fault's direction. At total severity the sector covers the field of view."""
    direction = math.remainder(dose.fault.direction, math.tau)
    view = math.radians(dose.sensor.number("horizontal_fov")) if dose.sensor else math.tau
    widest = math.pi if dose.severity >= 1 else min(view / 2 + abs(direction), math.pi)
    bearings = np.arctan2(points[:, 1], points[:, 0], dtype=np.float64) - direction
    return points[np.cos(bearings) < math.cos(dose.severity * widest)]


def lidar_noise(points: Points, dose: Dose) -> Points:
    """Moves each point along its ray."""
    noisy = points.copy()
    noisy[:, :3] *= _stretch(dose.fresh().standard_normal((len(points), 1)), dose)
    return noisy


def radar_noise(points: Points, dose: Dose) -> Points:
    """Moves each point along its ray, with its range, and disturbs its velocity."""
    errors = dose.fresh().standard_normal((len(points), 2))
    noisy = points.copy()
    noisy[:, :_RADAR_VELOCITY] *= _stretch(errors[:, :1], dose)
    noisy[:, _RADAR_VELOCITY] += dose.severity * _VELOCITY_ERROR * errors[:, 1]
    return noisy


def _stretch(errors: NDArray[np.float64], dose: Dose) -> NDArray[np.float64]:
    return np.exp(dose.severity * _RANGE_ERROR * errors)
