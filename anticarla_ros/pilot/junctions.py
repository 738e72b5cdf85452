"""Giving way at junctions, to the vehicles on the lanes that the map gives the right of way."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from anticarla_ros.model import ActorKind
from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.limit import COMFORTABLE_BRAKING, Limit
from anticarla_ros.pilot.prediction import RoadUser
from anticarla_ros.roads import Conflict, RoadMap, RouteMovement

_LOOK_BACK_TIME, _LONGEST_LOOK_BACK = 8.0, 200.0  # s at the limit and m, up the other road
_LOOK_BACK_IN_A_RING = 25.0  # m
_ON_A_LANE, _ON_A_CYCLE_LANE = 1.9, 3.2  # m from one of its points, which are 2 m apart
_SAME_WAY = 0.7  # the cosine of the angle between a vehicle and its lane
_OWN_LANE = 1.2  # m
_SHARED = 4.5  # m of each way that the other crosses
_OUR_ACCELERATION, _THEIR_ACCELERATION = 2.0, 1.0  # m/s²
_THEIR_BRAKING = 3.0  # m/s²; after a merge they slow down to our speed
_TIME_GAP = 1.0  # s
_AT_THE_ENTRY, _AT_A_CONFLICT = 0.5, 2.5  # m short of these
_DEEP = 14.0  # m; it drives up to a conflict that lies further inside a junction
_BRAKING_TO_WAIT, _BRAKING_ONCE_WAITING = 3.5, 6.0  # m/s²; it drives on if a stop would take more
_OVERSHOOT = 1.0  # m
_NOTICE = 15.0  # m, and the braking distance


class Junctions:
    """The junctions still ahead in which the pilot may have to wait."""

    def __init__(self, road_map: RoadMap, ways: Sequence[RouteMovement]) -> None:
        self._road_map = road_map
        self._ways = deque(way for way in ways if any(map(_may_go_first, way.movement.conflicts)))
        self._watches: dict[float, _Watch] = {}

    def limits(self, users: Sequence[RoadUser], belief: Belief, speed_there: float) -> Iterator[Limit]:
        """`speed_there` is how fast the pilot will be able to drive through."""
        while self._ways and self._ways[0].end < belief.progress:
            self._watches.pop(self._ways.popleft().start, None)
        for way in self._ways:
            if way.start - belief.nose > _NOTICE + belief.ego.speed**2 / (2 * COMFORTABLE_BRAKING):
                break
            if way.start not in self._watches:
                self._watches[way.start] = _Watch(self._road_map, way)
            yield from self._watches[way.start].limits(users, belief, speed_there)


def _may_go_first(conflict: Conflict) -> bool:
    return conflict.gives_way or conflict.reason == "all_way_stop"


class _Watch:
    """The lanes that lead to the conflicts of one way through a junction, as points."""

    def __init__(self, road_map: RoadMap, way: RouteMovement) -> None:
        self._way = way
        self._conflicts = sorted(filter(_may_go_first, way.movement.conflicts), key=lambda conflict: conflict.s)
        parts = [
            (lane.centre[rows, 0] + 1j * lane.centre[rows, 1], lane.yaws[rows], to_go[rows], np.full(len(rows), number))
            for number, conflict in enumerate(self._conflicts)
            for index, before, reach in _lanes_to(road_map, conflict, way.movement.entry)
            for lane in [road_map.lanes[index]]
            for to_go in [before - lane.s]
            for rows in [np.flatnonzero(to_go <= reach)[::2]]
        ]
        self._points, yaws, self._to_go, self._numbers = map(np.concatenate, zip(*parts, strict=True))
        self._to_lane = np.exp(-1j * yaws)
        self._is_waiting = False

    def limits(self, users: Sequence[RoadUser], belief: Belief, speed_there: float) -> Iterator[Limit]:
        way, speed = self._way, belief.ego.speed
        hardest, self._is_waiting = _BRAKING_ONCE_WAITING if self._is_waiting else _BRAKING_TO_WAIT, False
        for conflict, user, to_go in self._approaching(users):
            if not _is_too_close(conflict, user, to_go, way.start + conflict.s - belief.nose, belief, speed_there):
                continue
            places = [self._conflicts[0].s - _AT_A_CONFLICT, conflict.s - _AT_A_CONFLICT]
            # At a light it moves up, and can then turn when the oncoming traffic stops.
            if way.movement.control != "light" and self._conflicts[0].s < _DEEP:
                places.insert(0, min(places[0], -_AT_THE_ENTRY))
            for limit in (Limit(way.start + place - belief.nose) for place in places):
                if limit.room > -_OVERSHOOT and limit.braking_needed(speed) < hardest:
                    self._is_waiting = True
                    yield limit
                    break

    def _approaching(self, users: Sequence[RoadUser]) -> Iterator[tuple[Conflict, RoadUser, float]]:
        """Each vehicle that drives towards a conflict, and how far its middle has to go. Its turn is unknown."""
        for user in users:
            is_on_our_way = abs(user.offset) < _OWN_LANE and user.speed > 0.95 * abs(user.velocity)
            if user.kind != ActorKind.VEHICLE or user.is_standing or is_on_our_way:
                continue
            near = np.abs(self._points - user.point) < (_ON_A_CYCLE_LANE if user.is_vulnerable else _ON_A_LANE)
            found = {}
            for row in near.nonzero()[0].tolist():
                to_lane = self._to_lane.item(row)
                if (user.velocity * to_lane).real > _SAME_WAY * abs(user.velocity):
                    past = ((user.point - self._points.item(row)) * to_lane).real
                    found[self._numbers.item(row)] = self._to_go.item(row) - past
            yield from ((self._conflicts[number], user, to_go) for number, to_go in found.items())


def _lanes_to(road_map: RoadMap, conflict: Conflict, own: int | None) -> Iterator[tuple[int, float, float]]:
    """Each lane on the way to a conflict, the distance from its start, and the longest distance that matters."""
    movement, lanes = road_map.movements[conflict.other], road_map.lanes
    reach = min(lanes[movement.lanes[0]].speed_limit * _LOOK_BACK_TIME, _LONGEST_LOOK_BACK)
    if movement.entry is not None:
        reach = max(reach, min(lanes[movement.entry].speed_limit * _LOOK_BACK_TIME, _LONGEST_LOOK_BACK))
    # At an all-way stop, whoever has already set off goes first.
    reach = 3.0 if conflict.reason == "all_way_stop" else _LOOK_BACK_IN_A_RING if movement.circulating else reach
    reach += conflict.other_s
    before = conflict.other_s
    for index in movement.lanes:
        yield index, before, reach
        before -= lanes[index].length
    pending, seen = [(movement.entry, conflict.other_s)], {own, None, *movement.lanes}
    for entry, after in pending:
        if entry is not None and entry not in seen and after < reach:
            seen.add(entry)
            yield entry, after + lanes[entry].length, reach
            pending += [(earlier, after + lanes[entry].length) for earlier in lanes[entry].predecessors]


def _is_too_close(conflict: Conflict, user: RoadUser, to_go: float, ahead: float, belief: Belief, top: float) -> bool:
    """Whether the two would be in the shared stretch at about the same time. Ours begins `ahead` of the nose."""
    ours, theirs = max(belief.ego.speed, 0.0), abs(user.velocity)
    half = max(user.half_length, user.half_width)
    we_enter = _time_for(ahead, ours, _OUR_ACCELERATION, max(top, ours))
    we_leave = _time_for(ahead + _SHARED + belief.ego.body.length, min(ours, top), _OUR_ACCELERATION, top)
    they_enter = _time_for(to_go - half, theirs, _THEIR_ACCELERATION, theirs + 3.0)
    they_leave = (to_go + half + _SHARED) / theirs
    margin = _TIME_GAP + (conflict.kind == "merge") * max(theirs - top, 0.0) / (2 * _THEIR_BRAKING)
    return they_leave > max(we_enter - _TIME_GAP, 0.0) and they_enter < we_leave + margin


def _time_for(distance: float, speed: float, acceleration: float, top: float) -> float:
    speeding_up = min(max(distance, 0.0), (top**2 - speed**2) / (2 * acceleration))
    reached = math.sqrt(speed**2 + 2 * acceleration * speeding_up)
    return (reached - speed) / acceleration + max(distance - speeding_up, 0.0) / max(top, 0.1)
