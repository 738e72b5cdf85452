"""When a car changes lane, and the path that it then takes. SUMO cannot decide this, as it does not see the ego."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import ActorClass

from .beat import BEAT
from .boxes import SAME_LEVEL, Boxes, Complexes
from .network import NARROWEST_LANE, Leg
from .trips import Router, Trip

BEATS_BETWEEN_THOUGHTS = 2

_DURATION = 3.8  # s
_SHORTEST = 3.0  # lengths of the vehicle
_LEAD_IN = 2.5  # m from the bumper to where the new path parts from the old
_AFTER_JUNCTION, _BEFORE_JUNCTION = 10.0, 20.0  # m in which nobody changes lane by choice
_ROOM_TO_PASS = 20.0  # m behind something that stands
_RANGE = 200.0  # m
_HELD_UP = 0.88  # of the speed that a driver wants
_WORTHWHILE = 1.5  # m/s
_NEAR_TIME = 5.0  # s; a slower vehicle further ahead does not matter yet
_KEEPING_TO_THE_KERB, _WHIM = 0.2, 0.02  # chances in a second
_CRAWL = 3.0  # m/s
_STANDSTILL_GAP = 2.5  # m
_HEADWAY_AHEAD, _HEADWAY_BEHIND = 1.0, 1.4  # s
_BRAKING = 2.0  # m/s², the most that a change asks of anybody
_SIDE_GAP = 0.5  # m
_FANNING = 0.1  # m more for each metre beyond the street's ends, where its line is only a guess
_STRIDE = 4  # points
_TO_KERB, _TO_MIDDLE = -1, 1


@dataclass(frozen=True)
class LaneChange:
    """The trip by way of the new `lane`. Until the distance `end`, the car also follows the road user `leader`."""

    trip: Trip
    lane: int
    end: float
    leader: int | None


class Surroundings(NamedTuple):
    """All road users. The first `cars` are SUMO's, and a `z` of infinity marks one that has left."""

    boxes: Boxes
    velocities: Complexes
    cars: int


class _Neighbour(NamedTuple):
    gap: float
    speed: float
    user: int


class _View:
    """The road users near a car, along its lane."""

    def __init__(self, car: int, leg: Leg, s: float, everybody: Surroundings) -> None:
        boxes = everybody.boxes
        near = (np.abs(boxes.centre - boxes.centre[car]) < _RANGE) & (boxes.z < np.inf)
        near[car] = False
        users = near.nonzero()[0]
        first, last = leg.distances.searchsorted((s - _RANGE, s + _RANGE))
        rows = np.arange(first, min(last, len(leg.points) - 1), _STRIDE)
        line, onward = (leg.points[rows + step, 0] + 1j * leg.points[rows + step, 1] for step in (0, 1))
        between = boxes.centre[users, None] - line
        nearest = np.abs(between).argmin(axis=1)
        to_lane = np.exp(-1j * np.angle(onward - line))[nearest]
        place, heading = between[np.arange(len(users)), nearest] * to_lane, boxes.heading[users] * to_lane
        cos, sin = np.abs(heading.real), np.abs(heading.imag)
        ahead = leg.distances[rows[nearest]] + place.real - (s - boxes.half_length[car])
        reach = boxes.half_length[users] * cos + boxes.half_width[users] * sin + boxes.half_length[car]
        width = boxes.half_length[users] * sin + boxes.half_width[users] * cos + boxes.half_width[car] + _SIDE_GAP
        width += _FANNING * np.maximum(np.abs(place.real) - _STRIDE, 0.0) * (heading.real > 0)
        columns = (ahead, np.abs(ahead) - reach, place.imag, width, (everybody.velocities[users] * to_lane).real, users)
        is_level = np.abs(boxes.z[users] - leg.points[rows[nearest], 2]) < 2 * SAME_LEVEL
        self._rows = np.array(columns).T[is_level].tolist()

    def lane(self, offset: float) -> tuple[list[_Neighbour], list[_Neighbour]]:
        """Those ahead and those behind, nearest first, on a line `offset` to the left."""
        sides: tuple[list[_Neighbour], list[_Neighbour]] = ([], [])
        for ahead, gap, aside, width, speed, user in self._rows:
            if abs(aside - offset) < width:
                sides[ahead < 0].append(_Neighbour(gap, speed, int(user)))
        return sorted(sides[0]), sorted(sides[1])


class LaneChooser:
    """A driver overtakes, leaves a lane that ends, keeps to the kerb's side of a fast road, or just changes lane."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._ways = router.ways

    def wish(self, trip: Trip, distance: float, speed: float, wanted: float) -> list[tuple[int, bool]]:
        """The sides worth a look, each with whether the other lane has to be faster. It is quick, and mostly empty."""
        index = trip.leg_at(distance)
        if index % 2 or trip.model.actor_class is ActorClass.BICYCLE:
            return []
        lane, leg, s = trip.lanes[index // 2], trip.legs[index], distance - trip.starts[index]
        sides = [side for side in (_TO_MIDDLE, _TO_KERB) if (lane[0], lane[1] + side) in self._ways.lanes]
        if lane in self._ways.closing:
            return [(side, False) for side in sides] if s > trip.model.length else []
        if (
            not sides
            or speed < _CRAWL
            or s < _AFTER_JUNCTION
            or s + _length(trip, speed) > leg.length - _BEFORE_JUNCTION
        ):
            return []
        if leg.is_fast and lane[1] >= 1 and trip.model.actor_class in {ActorClass.TRUCK, ActorClass.BUS}:
            sides = [side for side in sides if side == _TO_KERB]
        draw = trip.random.random() / (BEATS_BETWEEN_THOUGHTS * BEAT)
        if leg.is_fast:
            wishes = [(_TO_MIDDLE, True)] * (speed < _HELD_UP * wanted)
            wishes += [(_TO_KERB, False)] * (draw < _KEEPING_TO_THE_KERB)
            return [wish for wish in wishes if wish[0] in sides]
        return [(side, draw >= _WHIM) for side in sides if speed < _HELD_UP * wanted or draw < _WHIM]

    def change(
        self, car: int, trip: Trip, distance: float, wanted: float, wishes: list[tuple[int, bool]], around: Surroundings
    ) -> LaneChange | None:
        """The first of the wishes that is worthwhile and safe."""
        index, speed = trip.leg_at(distance), abs(around.velocities.item(car))
        lane, s = trip.lanes[index // 2], distance - trip.starts[index]
        leg, is_forced = self._ways.lanes[lane], lane in self._ways.closing
        length = _length(trip, speed)
        if is_forced and s + _LEAD_IN + length > leg.length:
            length = _length(trip, 0.8 * speed)
        view = _View(car, leg, s, around)
        leaders, followers = view.lane(0.0)
        leader = next(iter(leaders), None)
        # An ego that comes up fast from behind may be about to pull out too.
        overtakers = [other for other in followers if other.user >= around.cars and other.speed > speed + _CRAWL]
        # A car that came to a halt half way across would block both lanes.
        is_too_close = leader and leader.gap + leader.speed * _DURATION / 2 < _LEAD_IN + 0.75 * length
        is_queueing = leader and leader.speed < _CRAWL and (leader.user < around.cars or leader.gap < _ROOM_TO_PASS)
        if is_too_close or (is_queueing and not is_forced) or s + _LEAD_IN + length > leg.length:
            return None
        rows = slice(leg.distances.searchsorted(s), leg.distances.searchsorted(s + _LEAD_IN + length) + 1)
        for side, must_be_faster in wishes:
            target = (lane[0], lane[1] + side)
            other = self._ways.lanes[target]
            is_open = other.widths[rows].min() >= NARROWEST_LANE and (
                leg.is_dashed[rows, max(side, 0)].all() or is_forced
            )
            if not is_open or not self._leads_on(lane, target):
                continue
            ahead, behind = view.lane(_offset(leg, other, int(rows.start)))
            here, there = (_pace(first, speed, wanted) for first in (leader, next(iter(ahead), None)))
            is_better = there > here + _WORTHWHILE if must_be_faster else there >= here
            if (is_forced or is_better) and _is_safe(speed, ahead, behind + overtakers):
                legs = (*trip.legs[:index], _blended(trip.legs[index], other, s + _LEAD_IN, length))
                begun = replace(trip, lanes=(*trip.lanes[: index // 2], target), legs=legs)
                end = distance + _LEAD_IN + length + trip.model.length
                return LaneChange(self._router.continued(begun, distance), target[1], end, leader and leader.user)
        return None

    def _leads_on(self, lane: tuple[int, int], target: tuple[int, int]) -> bool:
        closing, lasting = self._ways.closing, self._router.lasting
        if lane in closing:
            beyond = (target[0], 2 * target[1] - lane[1])
            return target not in closing or (beyond in self._ways.lanes and beyond not in closing)
        return target not in closing and (target in lasting or lane not in lasting)


def _length(trip: Trip, speed: float) -> float:
    return max(speed * _DURATION, min(_SHORTEST * trip.model.length, 15.0))


def _offset(leg: Leg, other: Leg, row: int) -> float:
    """How far to the left of one lane its neighbour is."""
    (x, y), (next_x, next_y) = leg.points[row : row + 2, :2].tolist()
    along = complex(next_x - x, next_y - y)
    return ((complex(*other.points[row, :2]) - complex(x, y)) * along.conjugate()).imag / max(abs(along), 1e-9)


def _pace(leader: _Neighbour | None, speed: float, wanted: float) -> float:
    """How fast a car could drive behind this leader."""
    if leader is None or leader.gap > _NEAR_TIME * speed + max(speed - leader.speed, 0.0) ** 2 / (2 * _BRAKING):
        return wanted
    return min(leader.speed, wanted)


def _is_safe(speed: float, ahead: list[_Neighbour], behind: list[_Neighbour]) -> bool:
    def needed(follower: float, leader: float, headway: float) -> float:
        closing = max(follower - leader, 0.0)
        return (
            _STANDSTILL_GAP + max(follower, 0.0) * headway + closing * max(follower + leader, closing) / (4 * _BRAKING)
        )

    # The car needs room to get all the way across, also behind one that stands.
    return all(
        other.gap > max(needed(speed, other.speed, _HEADWAY_AHEAD), _ROOM_TO_PASS - other.speed * _DURATION)
        for other in ahead
    ) and all(other.gap > needed(other.speed, speed, _HEADWAY_BEHIND) for other in behind)


def _blended(old: Leg, new: Leg, start: float, length: float) -> Leg:
    """A lane that is `old` up to `start`, and then goes over to `new` with no jump in its curvature."""
    done = np.clip((old.distances - start) / length, 0.0, 1.0)
    shares = done - np.sin(2 * np.pi * done) / (2 * np.pi)
    points = old.points + (new.points - old.points) * shares[:, None]
    distances = np.maximum.accumulate(old.distances + (new.distances - old.distances) * shares)
    return replace(new, points=points, distances=distances)
