"""Many points at once, relative to a route or to the lanes that they are on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.roads import RoadMap
from anticarla_ros.signals.boxes import Boxes, Complexes, Floats

_ROUNDS = 3
_LOOK_AHEAD = 300  # frames
_IN_LANE = 0.45  # of a lane's width from its middle
_IN_JUNCTION = 0.08
"""Lanes overlap in a junction, so there a point stays with its lane only near the middle."""


class Polyline:
    """Past its ends it goes on straight."""

    def __init__(self, xy: Floats, s: Floats) -> None:
        self._points: Complexes = xy[:, 0] + 1j * xy[:, 1]
        self._s = s
        self._directions: Complexes = np.diff(self._points) / np.maximum(np.diff(s), 1e-9)

    def rows(self, s: Floats) -> NDArray[np.intp]:
        return np.searchsorted(self._s[1:-1], s)

    def direction(self, s: Floats) -> Complexes:
        return self._directions[self.rows(s)]

    def project(self, points: Complexes, guess: Floats) -> tuple[Floats, Complexes, Complexes]:
        """Slides from a guess to each point's distance along the line.

        It also gives the point in the line's frame after the last move but one, and the line's direction there.
        """
        s = guess
        for _ in range(_ROUNDS):
            rows = self.rows(s)
            direction = self._directions[rows]
            local = (points - self._points[rows]) * direction.conj() - (s - self._s[rows])
            s = s + local.real
        return s, local, direction


class OnLanes(NamedTuple):
    """For each box: its offset to its own left from the middle of its lane, and the speed limit there."""

    offset: Floats
    speed_limit: Floats


def on_lanes(road_map: RoadMap, boxes: Boxes) -> OnLanes:
    """For one actor in consecutive frames. It looks a lane up only when the actor has left the one before."""
    count, first = len(boxes.centre), 0
    found, travelled = OnLanes(np.empty(count), np.empty(count)), np.r_[0.0, np.cumsum(np.abs(np.diff(boxes.centre)))]
    while first < count:
        point, direction = boxes.centre[first], boxes.direction[first]
        position = road_map.locate(point.real, point.imag, boxes.z[first], float(np.angle(direction)))
        lane, sign = position.lane, -1.0 if (direction * np.exp(-1j * position.yaw)).real < -0.5 else 1.0
        found.offset[first], found.speed_limit[first] = sign * position.offset, lane.speed_limit
        first += 1
        reach = position.width * (_IN_LANE if lane.junction is None and lane.twin is None else _IN_JUNCTION)
        if first == count or abs(position.offset) >= reach or lane.limits:
            continue
        rest = slice(first, first + _LOOK_AHEAD)
        guess = position.s + sign * (travelled[rest] - travelled[first - 1])
        s, local, _ = Polyline(lane.centre, lane.s).project(boxes.centre[rest], guess)
        stays = int(np.argmin(np.r_[(s >= 0.0) & (s <= lane.length) & (abs(local) < reach), False]))
        found.offset[first : first + stays] = sign * local.imag[:stays]
        found.speed_limit[first : first + stays] = lane.speed_limit
        first += stays
    return found
