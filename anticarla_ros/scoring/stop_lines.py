"""Where the ego is in relation to the stop lines of lights and signs, on its route or off it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from anticarla_ros.roads import Signal, StopLine
from anticarla_ros.scoring.reference import stopping_distance
from anticarla_ros.scoring.situation import LEVEL, Situation, angle_between

_RANGE = 40.0  # m before a line
_PAST = 10.0  # m after it
_REFRESH = 20.0  # m of travel between two searches of the whole map
_FACING = math.radians(60)
_TURN = math.radians(15)  # between two searches for the lines that the ego may face
_SPEED_TOLERANCE = 1.1
_FULL_BRAKING = 8.0  # m/s2


class Approach(NamedTuple):
    """A signal that binds the ego's lane. `distance` runs from the ego's centre to the line, negative past it."""

    signal: Signal
    distance: float


class StopLines:
    """Follows the ego past the stop lines of some signals."""

    def __init__(self, signals: Sequence[Signal]) -> None:
        self._all = [(signal, line) for signal in signals for line in signal.stop_lines]
        self._near: list[tuple[Signal, StopLine]] = []
        self._facing = self._near
        self._searched_at = (math.inf, math.inf)
        self._faced_at = math.inf
        self._distances: dict[int, float] = {}
        self._crossed_at = (math.inf, math.inf)

    def advance(self, now: Situation) -> tuple[list[Approach], Signal | None]:
        """The signals that the ego faces, and the one whose line its tail has just crossed."""
        approaches = self._approaches(now)
        if not approaches:
            self._distances = {}
            return approaches, None
        tail, here = -now.ego.body.length / 2, (now.ego.x, now.ego.y)
        crossed = next(
            (signal for signal, distance in approaches if distance <= tail < self._distances.get(signal.index, tail)),
            None,
        )
        self._distances = {signal.index: distance for signal, distance in approaches}
        # A car between two lanes crosses the lines of both, which may belong to two signals.
        if crossed is None or math.dist(here, self._crossed_at) < -tail:
            return approaches, None
        self._crossed_at = here
        return approaches, crossed

    def _approaches(self, now: Situation) -> list[Approach]:
        ego = now.ego
        here = (ego.x, ego.y)
        if math.dist(here, self._searched_at) > _REFRESH:
            self._searched_at = here
            self._near = [each for each in self._all if math.dist(here, (each[1].x, each[1].y)) < _RANGE + _REFRESH]
            self._faced_at = math.inf
        if abs(ego.yaw - self._faced_at) >= _TURN:
            self._faced_at = ego.yaw
            self._facing = [each for each in self._near if angle_between(each[1].yaw, ego.yaw) < _FACING + _TURN]
        # The tail is judged, and in a turn it stays in the lane for longer than the centre does.
        half_length = ego.body.length / 2
        tail_x, tail_y = ego.x - half_length * now.cos, ego.y - half_length * now.sin
        approaches = []
        for signal, line in self._facing:
            if angle_between(line.yaw, ego.yaw) > _FACING or abs(line.z - ego.z) > LEVEL:
                continue
            cos, sin = math.cos(line.yaw), math.sin(line.yaw)
            east, north = line.x - tail_x, line.y - tail_y
            distance = east * cos + north * sin - half_length
            is_in_lane = abs(north * cos - east * sin) < line.width * now.context.profile.stop_line_reach
            if is_in_lane and -_PAST < distance < _RANGE:
                approaches.append(Approach(signal, distance))
        return approaches


def room_to_stop(speed: float, distance: float) -> float:
    """Near 1 while gentle braking stops the ego within the distance, and 0 when it takes all that the brakes have."""
    needed = speed**2 / (2 * distance) if distance > 0 else math.inf
    return 1 - min(needed / _FULL_BRAKING, 1.0) ** 2


def no_room_to_stop(now: Situation, since: Situation) -> str:
    """Why no car could have stopped, from `since` on, for the line that the ego's tail has just crossed. Or nothing.

    A stop with the nose over the line would do, as long as the middle of the car is not.
    """
    driven = [moment for moment in now.log.history if moment.time >= since.time]
    way = sum(math.dist((a.ego.x, a.ego.y), (b.ego.x, b.ego.y)) for a, b in pairwise(driven))
    room = way - now.ego.body.length / 2
    # The scene chose the first speed. Any later one is the ego's own choice.
    speed = min(since.speed, _SPEED_TOLERANCE * since.speed_limit) if since.frame.step else since.speed
    needed = stopping_distance(speed, since.full_braking)
    if needed <= room or any(moment.is_standing for moment in driven):
        return ""
    return f"the ego's middle was {room:.1f} m from the line, and a stop from {speed:.1f} m/s takes {needed:.1f} m"
