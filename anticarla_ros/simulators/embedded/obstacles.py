"""What SUMO's cars must keep clear of although SUMO does not know of it: the ego, scripted actors, people crossing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Actors, Ego, Frame, LightState
from anticarla_ros.roads import Course, RouteMovement, RouteStop

from .boxes import Boxes, ego_velocity, velocities

_FORESIGHT = 2.5  # s of its own motion that a road user claims
_STANDING = 0.3  # m/s
_CLAIM_SPACING = 2.5  # m
_SHORTEST_CLAIM = 4.0  # m
_LONGEST_CLAIM = 50.0  # m
_CLAIM_OF_A_MOVING_EGO = 15.0  # m at least, which takes it well into a junction that it is entering
_PATIENCE = 4.0  # s; traffic stops waiting for an ego that has stood for so long
_ON_ROUTE_OFFSET = 2.0  # m
_ON_ROUTE_ANGLE = math.radians(45)
_OVERSHOOT = 2.5  # m past a line, within which an ego that stands is still waiting at it
_CRAWL = 2.0  # m/s
_ACCEPTED_GAP = 6.0  # s until the ego arrives, for a car that has to give way to it
_EGO_BRAKING = 4.5  # m/s²; an ego that would need more to give way is plainly not going to
_UNCLEAR = ("side", "all_way_stop", "lights")  # reasons for which no car insists on its right of way


@dataclass(frozen=True)
class Obstacle:
    """A `body` that no car drives into, and boxes along its way ahead that cars keep out of if they can stop gently."""

    body: Boxes
    velocity: complex
    claim: Boxes | None = None
    yields_to: frozenset[int] = frozenset()
    """The movements that have the right of way over it. Cars on them ignore the claim."""
    goes_before: frozenset[int] = frozenset()
    """The movements that have to wait for it now."""


def obstacles_among(actors: Actors) -> Iterator[Obstacle]:
    for actor in actors:
        body, velocity = Boxes.of_actors(actor), complex(velocities(actor))
        yield Obstacle(body, velocity, straight_claim(body, velocity))


def straight_claim(body: Boxes, velocity: complex) -> Boxes | None:
    speed = abs(velocity)
    if speed < _STANDING:
        return None
    half, heading = min(speed * _FORESIGHT, _LONGEST_CLAIM) / 2, velocity / speed
    centre = body.centre + heading * (body.half_length + half)
    return Boxes(np.array([centre]), heading, half, body.half_width, body.z)


class EgoWatch:
    """Sees the ego as other drivers do. The route stands in for its indicators, for as long as it keeps to it."""

    def __init__(self, course: Course, stops: Sequence[RouteStop], ways: Sequence[RouteMovement], start: float) -> None:
        self._ways = [way for way in ways if way.movement.conflicts]
        self._course = course
        self._stops = stops
        self._s = start
        self._last_moved = 0.0
        self._stations = np.arange(0.0, course.length, _CLAIM_SPACING)
        self._centres = np.interp(self._stations, course.s, course.xy @ (1, 1j))
        self._headings = np.exp(1j * np.interp(self._stations, course.s, course.yaw))
        self._heights = np.interp(self._stations, course.s, course.z)

    def obstacle(self, frame: Frame) -> Obstacle:
        ego = frame.ego
        body, velocity = Boxes.of_ego(ego), ego_velocity(ego)
        self._s, offset = self._course.project(ego.x, ego.y, self._s)
        if abs(velocity) > _STANDING:
            self._last_moved = frame.time
        angle = math.remainder(ego.yaw - self._course.pose_at(self._s).yaw, math.tau)
        if abs(offset) > _ON_ROUTE_OFFSET or abs(angle) > _ON_ROUTE_ANGLE or ego.speed < -_STANDING:
            return Obstacle(body, velocity, straight_claim(body, velocity))
        if frame.time - self._last_moved > _PATIENCE:
            return Obstacle(body, velocity)
        room = self._room_to_stop_line(ego, frame.lights)
        return Obstacle(body, velocity, self._claim(ego, room), *self._right_of_way(ego, room))

    def _right_of_way(self, ego: Ego, room: float) -> tuple[frozenset[int], frozenset[int]]:
        """The movements that the ego has to give way to while it still can, and those that have to wait for it."""
        first, after = [], []
        nose, speed = self._s + ego.body.length / 2, max(ego.speed, 0.0)
        for way in self._ways:
            if way.start - nose > _LONGEST_CLAIM + speed * _ACCEPTED_GAP:
                break
            for conflict in way.movement.conflicts if way.end > self._s else ():
                ahead = way.start + conflict.s - nose
                if conflict.gives_way:
                    if conflict.reason not in _UNCLEAR and speed**2 < 2 * _EGO_BRAKING * (ahead - 1):
                        first.append(conflict.other)
                elif conflict.reason not in _UNCLEAR[1:] and 0 < ahead < min(speed * _ACCEPTED_GAP, room):
                    after.append(conflict.other)
        return frozenset(first), frozenset(after)

    def _claim(self, ego: Ego, room: float) -> Boxes | None:
        least = _CLAIM_OF_A_MOVING_EGO if ego.speed > _STANDING else _SHORTEST_CLAIM
        reach = min(max(ego.speed * _FORESIGHT, least), _LONGEST_CLAIM, room)
        span = slice(*self._stations.searchsorted((self._s + _CLAIM_SPACING / 2, self._s + reach)))
        if span.start >= span.stop:
            return None
        body = ego.body
        return Boxes(self._centres[span], self._headings[span], body.length / 2, body.width / 2, self._heights[span])

    def _room_to_stop_line(self, ego: Ego, lights: NDArray[np.uint8]) -> float:
        """Others expect the ego to obey red lights and stop signs, so it claims nothing beyond them."""
        nose = self._s + ego.body.length / 2
        for stop in self._stops:
            is_red = stop.kind == "light" and lights[stop.signal.index] == LightState.RED
            overshoot = _OVERSHOOT if is_red and ego.speed < _CRAWL else 0.0
            if stop.s > nose - overshoot and (is_red or stop.kind == "stop_sign"):
                return stop.s - nose
        return math.inf
