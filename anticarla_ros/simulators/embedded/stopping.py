"""The lines at which SUMO's vehicles must stop: lights, stop signs, and the ends of lanes that close."""

import math
from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np

from anticarla_ros.model import ActorClass, LightState
from anticarla_ros.roads import Movement

from .boxes import Floats
from .streets import LaneId
from .trips import Trip

FIRM_BRAKING = 4.5  # m/s², the hardest with which a driver gives way or stops for a light
STANDING = 0.1  # m/s
LINE_GAP = 1.0  # m short of a stop line
AT_THE_LINE = 0.5  # m

_SIGN_REACH = 25.0  # m from a stop line to its junction
_CLEARED = 2.0  # m that a car's rear is past a conflict when the next car sets off


def can_stop(speed: float, room: float) -> bool:
    return speed**2 <= 2 * FIRM_BRAKING * room


class StopLines:
    """At an all-way stop, cars go in the order in which they have stopped."""

    def __init__(self, trips: Sequence[Trip], closing: Mapping[LaneId, float], sight: float) -> None:
        self._trips, self._closing, self._sight = trips, closing, sight
        self._halts = [deque(trip.halts()) for trip in trips]
        self._ends = [self._end_of(trip) for trip in trips]
        self._queue: dict[int, tuple[float, Movement]] = {}

    def renew(self, car: int, distance: float) -> None:
        """Call it when a car's trip has changed."""
        self._halts[car] = deque(halt for halt in self._trips[car].halts() if halt.distance > distance)
        self._ends[car] = self._end_of(self._trips[car])

    def forget(self, car: int) -> None:
        self._halts[car].clear()
        self._queue.pop(car, None)

    def first(self, car: int) -> float:
        """The first place at which a car may have to stop, whatever the lights show."""
        departure = self._trips[car].departure
        return min([self._ends[car], *(line for line, _ in self._halts[car] if line > departure)])

    def places(self, distances: list[float], speeds: list[float], lights: list[int]) -> Floats:
        """Where each car must next be able to stop."""
        self._queue = {car: (at, way) for car, (at, way) in self._queue.items() if distances[car] < at + 2 * way.length}
        return np.array([self._place(car, distances, speed, lights) for car, speed in enumerate(speeds)])

    def _place(self, car: int, distances: list[float], speed: float, lights: list[int]) -> float:
        halts, distance = self._halts[car], distances[car]
        while halts:
            line, light = halts[0]
            has_stopped = light is None and speed < STANDING and line - distance < LINE_GAP + AT_THE_LINE
            if line >= distance and not (has_stopped and self._has_its_turn(car, distances)):
                break
            halts.popleft()
        for line, light in halts:
            must_stop = light is None or (
                lights[light] in (LightState.RED, LightState.YELLOW) and can_stop(speed, line - distance)
            )
            if must_stop or line - distance > self._sight:
                return min(line - LINE_GAP, self._ends[car])
        return self._ends[car]

    def _has_its_turn(self, car: int, distances: list[float]) -> bool:
        ahead = next(self._trips[car].movements(distances[car], distances[car] + _SIGN_REACH), None)
        if ahead is None:
            return True
        self._queue[car] = ahead
        shared = {each.other: each.other_s for each in ahead[1].conflicts if each.reason == "all_way_stop"}
        for other, (entry, way) in self._queue.items():
            if other == car:
                break
            if distances[other] < entry + shared.get(way.index, -math.inf) + self._trips[other].model.length + _CLEARED:
                return False
        return True

    def _end_of(self, trip: Trip) -> float:
        """Where a car waits for a gap, if its trip ends on a lane that closes."""
        is_closing = trip.lanes[-1] in self._closing and trip.model.actor_class is not ActorClass.BICYCLE
        return trip.starts[-2] + self._closing[trip.lanes[-1]] if is_closing else math.inf
