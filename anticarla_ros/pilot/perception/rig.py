"""Which of the car's sensors the pilot uses, and where they are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Ego, Mount, Sensor, SensorKind

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

_NEEDED = (SensorKind.RGB, SensorKind.LIDAR, SensorKind.GNSS, SensorKind.IMU)
_FORWARD = math.radians(20)
_LEAST_LIDAR_RANGE = 25.0  # m


@dataclass(frozen=True)
class Rig:
    camera: Sensor
    lidar: Sensor
    gnss: Sensor
    imu: Sensor

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(sensor.id for sensor in (self.camera, self.lidar, self.gnss, self.imu))


def rig_problem(sensors: Sequence[Sensor]) -> str | None:
    """Why the pilot cannot perceive with these sensors, and the fix."""
    usable = {sensor.kind for sensor in sensors if _is_usable(sensor)}
    if not (lacking := [kind.value for kind in _NEEDED if kind not in usable]):
        return None
    return (
        f"the pilot perceives with a forward camera, a lidar with a range of {_LEAST_LIDAR_RANGE:g} m or more, GNSS and"
        f" an IMU, and has no such {' or '.join(lacking)}; add that, or set 'perception: ground_truth'"
    )


def choose_sensors(sensors: Sequence[Sensor]) -> Rig:
    """The first usable sensor of each kind."""
    if problem := rig_problem(sensors):
        raise ValueError(problem)
    return Rig(*(next(sensor for sensor in sensors if sensor.kind is kind and _is_usable(sensor)) for kind in _NEEDED))


def _is_usable(sensor: Sensor) -> bool:
    if sensor.kind is SensorKind.RGB:
        return math.cos(sensor.mount.yaw) > math.cos(_FORWARD) and sensor.mount.x >= 0
    return sensor.kind is not SensorKind.LIDAR or sensor.number("range") >= _LEAST_LIDAR_RANGE


def rotation_of(mount: Mount) -> "Rotation":
    from scipy.spatial.transform import Rotation

    return Rotation.from_euler("xyz", (mount.roll, mount.pitch, mount.yaw))


class Placement:
    """A sensor's pose on the car. A mount is measured from the body's origin."""

    def __init__(self, mount: Mount) -> None:
        self._axes = rotation_of(mount).as_matrix()
        self._origin = np.array([mount.x, mount.y, mount.z])

    def in_map(self, ego: Ego) -> tuple[NDArray[Any], NDArray[Any]]:
        """The sensor's origin, and its axes as columns."""
        cos, sin, level, dip = math.cos(ego.yaw), math.sin(ego.yaw), math.cos(ego.pitch), math.sin(ego.pitch)
        car = np.array([[cos * level, -sin, cos * dip], [sin * level, cos, sin * dip], [-dip, 0.0, level]])
        return car @ self._origin + car[:, 0] * ego.body.origin + (ego.x, ego.y, ego.z), car @ self._axes
