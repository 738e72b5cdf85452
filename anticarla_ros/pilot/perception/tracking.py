"""Follows obstacles over time: from scan to scan for their velocity, and by their ids for their braking."""

import cmath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, Actors, Ego

_GATE = 2.0  # m between a prediction and its detection
_SMOOTHING = 0.25
"""The weight of the newest measurement of a velocity."""
_SCANS_TO_TRUST = 3
"""After this many, a track's velocity is reported."""
_SCANS_TO_FORGET = 3
_RESIZED = 0.8  # m; a box that grows or shrinks by more has been uncovered or hidden, and its centre has not moved so
_FAST = 15.0  # m/s; above this, the cars around move further between two scans than the gate
_FASTEST = 45.0  # m/s
_CLOSE = 12.0  # m
_BRAKING_SMOOTHING = 0.5
_HARDEST_BRAKING = 13.0  # m/s²


class Tracker:
    """Gives the lidar's detections a velocity."""

    def __init__(self) -> None:
        self._tracks: Actors = np.empty(0, ACTOR)
        self._seen = np.empty(0, int)
        self._missed = np.empty(0, int)

    def update(self, detections: Actors, seconds: float, ego: Ego | None = None) -> Actors:
        from scipy.optimize import linear_sum_assignment

        tracks = self._tracks
        tracks["x"] += tracks["vx"] * seconds
        tracks["y"] += tracks["vy"] * seconds
        errors = (detections["x"] - tracks["x"][:, None]) + 1j * (detections["y"] - tracks["y"][:, None])
        apart = abs(errors)
        if ego is not None and ego.speed > _FAST:
            # What has been seen only once may drive along the road at any speed.
            local = errors[self._seen == 1] / cmath.rect(1.0, ego.yaw)
            apart[self._seen == 1] = np.hypot(local.real * min(_GATE / (_FASTEST * seconds), 1.0), local.imag)
        old, new = linear_sum_assignment(np.minimum(apart, _GATE))
        is_match = apart[old, new] < _GATE
        old, new = old[is_match], new[is_match]

        is_alike = abs(_size(detections[new]) - _size(tracks[old])) < _RESIZED
        correction = errors[old, new] / seconds * np.maximum(1 / self._seen[old], _SMOOTHING) * is_alike
        detections["vx"][new] = tracks["vx"][old] + correction.real
        detections["vy"][new] = tracks["vy"][old] + correction.imag
        seen = np.ones(len(detections), int)
        seen[new] = self._seen[old] + is_alike

        coasting = (self._missed < _SCANS_TO_FORGET) & (self._seen >= _SCANS_TO_TRUST)
        coasting[old] = False
        self._tracks = np.concatenate([detections, tracks[coasting]])
        self._seen = np.concatenate([seen, self._seen[coasting]])
        self._missed = np.concatenate([np.zeros(len(detections), int), self._missed[coasting] + 1])

        reported = self._tracks.copy()
        if ego is not None and ego.speed > _FAST:
            # Taking a new track for one that stands would mean an emergency stop for every car that comes into range.
            return reported[(self._seen > 1) | (np.hypot(reported["x"] - ego.x, reported["y"] - ego.y) < _CLOSE)]
        reported["vx"] *= self._seen >= _SCANS_TO_TRUST
        reported["vy"] *= self._seen >= _SCANS_TO_TRUST
        return reported


class MotionTracker:
    """Tells how hard each obstacle brakes. The lidar's have no ids, and their speeds are too noisy for this."""

    def __init__(self) -> None:
        self._ids: list[int] = []
        self._speeds, self._braking = np.zeros((2, 0))

    def update(self, obstacles: Actors, seconds: float) -> tuple[Actors, NDArray[np.float64]]:
        """The obstacles to plan with, and their braking."""
        ids, speeds = obstacles["id"].tolist(), np.hypot(obstacles["vx"], obstacles["vy"])
        if ids != self._ids:
            rows = dict(zip(self._ids, range(len(self._ids)), strict=True))
            order = [rows.get(actor, -1) for actor in ids]
            self._speeds, self._braking = (np.append(each, np.nan)[order] for each in (self._speeds, self._braking))
        measured = (self._speeds - speeds) / seconds
        # A greater change is a jump in the data.
        is_known = (np.abs(measured) < _HARDEST_BRAKING) & (obstacles["id"] != 0)
        self._braking = np.where(is_known, self._braking + _BRAKING_SMOOTHING * (measured - self._braking), 0.0)
        self._ids, self._speeds = ids, speeds
        return obstacles, self._braking


def _size(boxes: Actors) -> NDArray[Any]:
    return np.hypot(boxes["length"], boxes["width"])
