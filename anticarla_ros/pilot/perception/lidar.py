"""Boxes around what a lidar sees standing on the road, and how far it can see."""

import math
from collections import deque
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, KOSCHMIEDER, STEP, ActorKind, Actors, Ego, Sensor
from anticarla_ros.pilot.perception.rig import Placement
from anticarla_ros.pilot.perception.road_surface import RoadSurface

_LOWEST, _HIGHEST = 0.35, 1.4  # m above the road: over kerbs, and under car roofs, whose echoes move with us
_BEHIND = 30.0  # m; enough to check a gap in town
_CELL = 0.6  # m
_UNSEEN = 0.25  # m of an obstacle that lie between the rays
_LARGEST_PERSON = 0.9  # m

# On a grid this small, OpenCV's threads spend longer spinning than working.
cv2.setNumThreads(1)


class LidarDetector:
    def __init__(self, sensor: Sensor, surface: RoadSurface) -> None:
        self._sensor = sensor
        self._placement = Placement(sensor.mount)
        self._surface = surface
        turns = sensor.number("rotation_frequency") * sensor.period * STEP
        self._turn: deque[NDArray[Any]] = deque(maxlen=max(math.ceil(round(1 / turns, 3)), 1))
        self._cloud: NDArray[Any] = np.empty((0, 4), np.float32)

    def add(self, cloud: NDArray[Any], ego: Ego) -> None:
        """A reading may be only part of a turn."""
        self._cloud = cloud
        origin, axes = self._placement.in_map(ego)
        x, y, z = axes.astype(np.float32) @ cloud.T[:3] + origin.astype(np.float32)[:, None]
        self._surface.follow(ego)
        heights = z - self._surface.height_at(x, y)
        is_standing = (heights > _LOWEST) & (heights < _HIGHEST)
        standing = x[is_standing] + 1j * y[is_standing]
        local = (standing - complex(ego.x, ego.y)) * np.exp(-1j * ego.yaw)
        is_own = (abs(local.real) < ego.body.length / 2) & (abs(local.imag) < ego.body.width / 2)
        self._turn.append(standing[(local.real > -_BEHIND) & ~is_own])

    def detect(self) -> Actors:
        """Of a car it sees only the near faces, so boxes are smaller than the truth. Velocities are zero."""
        xy = np.concatenate(self._turn, dtype=np.complex64).view(np.float32).reshape(-1, 2)
        boxes = np.array([_box(cluster) for cluster in _clusters(xy)], ACTOR)
        boxes["z"] = self._surface.height_at(boxes["x"], boxes["y"])
        return boxes

    def visibility(self) -> float:
        """From how fast echoes fade with distance, there and back, beyond what they do in clear air."""
        distances = np.linalg.norm(self._cloud[:, :3], axis=1)
        heard = (self._cloud[:, 3] > 0) & (distances > 0)
        if not heard.any():
            return 0.0
        fading = float(np.median(-np.log(self._cloud[heard, 3]) / distances[heard]))
        extinction = (fading - self._sensor.number("atmosphere_attenuation_rate")) / 2
        return KOSCHMIEDER / extinction if extinction > 0 else math.inf


def _clusters(xy: NDArray[Any]) -> list[NDArray[Any]]:
    """Points in cells that touch belong together."""
    if len(xy) == 0:
        return []
    cells = tuple(((xy - xy.min(axis=0)) / _CELL).astype(np.intp).T)
    occupied = np.zeros([axis.max() + 1 for axis in cells], np.uint8)
    occupied[cells] = 1
    count, image = cv2.connectedComponents(occupied)
    labels = image[cells]
    return [xy[labels == label] for label in range(1, count)]


def _box(xy: NDArray[Any]) -> tuple[float, ...]:
    (x, y), (length, width), degrees = cv2.minAreaRect(xy)
    kind = ActorKind.PEDESTRIAN if max(length, width) < _LARGEST_PERSON else ActorKind.VEHICLE
    return 0, kind, x, y, 0, math.radians(degrees), 0, 0, length + _UNSEEN, width + _UNSEEN, _HIGHEST
