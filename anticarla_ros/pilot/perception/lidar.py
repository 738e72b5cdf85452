"""Boxes around what a lidar sees standing on the road, and how far it can see."""

import math
from collections import deque

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from anticarla_ros.model import ACTOR, KOSCHMIEDER, STEP, ActorKind, Actors, Ego, Sensor
from anticarla_ros.pilot.perception.rig import Placement
from anticarla_ros.pilot.perception.road_surface import RoadSurface

_LOWEST, _HIGHEST = 0.35, 1.4  # m above the road: over kerbs, and under car roofs, whose echoes move with us
_BEHIND = 5.0  # m
_CELL = 0.25  # m
_LINK = 1.0  # m between points of one obstacle
_LARGEST_PERSON = 0.9  # m
_OWN_BODY = 0.2  # m


class LidarDetector:
    def __init__(self, sensor: Sensor, surface: RoadSurface) -> None:
        self._sensor = sensor
        self._placement = Placement(sensor.mount)
        self._surface = surface
        turns = sensor.number("rotation_frequency") * sensor.period * STEP
        self._turn: deque[np.ndarray] = deque(maxlen=math.ceil(round(1 / turns, 3)))
        self._cloud = np.empty((0, 4), np.float32)

    def add(self, cloud: np.ndarray, ego: Ego) -> None:
        """A reading may be only part of a turn."""
        self._cloud = cloud
        origin, axes = self._placement.in_map(ego)
        points = cloud[:, :3] @ axes.T + origin
        self._surface.follow(ego)
        heights = points[:, 2] - self._surface.height_at(points)
        standing = points[(heights > _LOWEST) & (heights < _HIGHEST), :2] @ (1, 1j)
        local = (standing - complex(ego.x, ego.y)) * np.exp(-1j * ego.yaw)
        is_own = (abs(local.real) < ego.body.length / 2 + _OWN_BODY) & (abs(local.imag) < ego.body.width / 2)
        self._turn.append(standing[(local.real > -_BEHIND) & ~is_own])

    def detect(self) -> Actors:
        """Of a car it sees only the near faces, so boxes are smaller than the truth. Velocities are zero."""
        points = np.concatenate([np.empty(0, complex), *self._turn])
        _, one_to_a_cell = np.unique((points / _CELL).round(), return_index=True)
        xy = points[one_to_a_cell].view(float).reshape(-1, 2)
        links = KDTree(xy).query_pairs(_LINK, output_type="ndarray")
        count, labels = connected_components(coo_array((np.ones(len(links)), links.T), (len(xy),) * 2), directed=False)
        boxes = np.array([_box(xy[labels == label]) for label in range(count)], ACTOR)
        boxes["z"] = self._surface.height_at(np.column_stack([boxes["x"], boxes["y"]]))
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


def _box(xy: np.ndarray) -> tuple[float, ...]:
    (x, y), (length, width), degrees = cv2.minAreaRect((xy - xy[0]).astype(np.float32))
    kind = ActorKind.PEDESTRIAN if max(length, width) < _LARGEST_PERSON else ActorKind.VEHICLE
    return 0, kind, x + xy[0, 0], y + xy[0, 1], 0, math.radians(degrees), 0, 0, length + _CELL, width + _CELL, _HIGHEST
