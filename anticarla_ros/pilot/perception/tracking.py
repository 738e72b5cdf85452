"""Gives detections a velocity, by following them from scan to scan."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from anticarla_ros.model import ACTOR, Actors

_GATE = 2.0  # m between a prediction and its detection
_SMOOTHING = 0.25
"""The weight of the newest measurement of a velocity."""
_SCANS_TO_TRUST = 3
"""After this many, a track's velocity is reported."""
_SCANS_TO_FORGET = 3
_RESIZED = 0.8  # m; a box that grows or shrinks by more has been uncovered or hidden, and its centre has not moved so


class Tracker:
    def __init__(self) -> None:
        self._tracks: Actors = np.empty(0, ACTOR)
        self._seen = np.empty(0, int)
        self._missed = np.empty(0, int)

    def update(self, detections: Actors, seconds: float) -> Actors:
        tracks = self._tracks
        tracks["x"] += tracks["vx"] * seconds
        tracks["y"] += tracks["vy"] * seconds
        errors = (detections["x"] - tracks["x"][:, None]) + 1j * (detections["y"] - tracks["y"][:, None])
        old, new = linear_sum_assignment(np.minimum(abs(errors), _GATE))
        is_match = abs(errors[old, new]) < _GATE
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
        reported["vx"] *= self._seen >= _SCANS_TO_TRUST
        reported["vy"] *= self._seen >= _SCANS_TO_TRUST
        return reported


def _size(boxes: Actors) -> NDArray[Any]:
    return np.hypot(boxes["length"], boxes["width"])
