"""Where the other road users are along the route, and where they are going. Points are complex numbers."""

import math
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import ActorKind
from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.limit import COMFORTABLE_BRAKING
from anticarla_ros.roads import Course, RoadMap

MOVING = 0.5  # m/s

_RANGES = (150.0, 300.0)  # m; the longer one at motorway speed
_BEHIND = 0.5  # of the range
_POINTS = 110  # of the route, to which each road user is compared
_SAME_LEVEL = 3.0  # m of height
_BESIDE, _FORESIGHT = 9.0, 8.0  # m and s; what will not come this near the route within this time does not matter
_NARROW = 1.0  # m
_BENT = 1.0  # m; eight times the distance by which the route leaves a straight line beside a road user
_TURNING = 0.25  # the least share of a vehicle's speed that is towards the route, for its lane to be looked up
_TURNING_FORESIGHT = 4.0  # s
_IN_ITS_LANE, _ALONG_ITS_LANE = 0.8, 0.95  # m, and the cosine of an angle
_LANES_AHEAD = 30.0  # m
_WALKING_PACE = 2.0  # m/s
_CLEAR_OF_US = 1.5  # m from our side to the middle of another lane


class RoadUser(NamedTuple):
    """An obstacle in the route's coordinates, in which it is expected to keep its velocity.

    So a car that follows its lane round a bend is expected to stay in that lane.
    """

    kind: int
    is_vulnerable: bool
    """A person, an animal, or a vehicle on two wheels."""
    s: float
    offset: float
    half_length: float
    half_width: float
    """Of the box around it that lies along the route."""
    speed: float
    """Along the route."""
    lateral_speed: float
    braking: float
    point: complex
    velocity: complex
    """In the map."""

    @property
    def is_standing(self) -> bool:
        return abs(self.velocity) < MOVING

    @property
    def stopping_distance(self) -> float:
        """If it goes on braking as it does."""
        return abs(self.velocity) ** 2 / (2 * self.braking) if self.braking > 1.0 else math.inf


class Predictor:
    def __init__(self, road_map: RoadMap, course: Course) -> None:
        self._road_map, self._course = road_map, course
        self._points = course.xy @ (1, 1j)
        self._to_route = np.exp(-1j * course.yaw)

    def predict(self, belief: Belief) -> list[RoadUser]:
        """Those that matter, in their order along the route."""
        course, ego = self._course, belief.ego
        reach = min(max(ego.speed**2 / (2 * COMFORTABLE_BRAKING) + 2 * ego.speed, _RANGES[0]), _RANGES[1])
        points = belief.obstacles["x"] + 1j * belief.obstacles["y"]
        is_near = np.abs(points - complex(ego.x, ego.y)) < reach
        if not is_near.any():
            return []
        progress = min(max(belief.progress, 0.0), course.length)
        first, last = course.s.searchsorted((progress - _BEHIND * reach, progress + reach)).tolist()
        stride = (last - first) // _POINTS + 1
        at = first + stride * np.abs(points[is_near, None] - self._points[first:last:stride]).argmin(axis=1)
        route = (self._points[at], self._to_route[at], course.s[at], course.z[at], course.curvature[at])
        columns = (belief.obstacles.compress(is_near), belief.braking[is_near], *route)
        users = []
        for row, braking, origin, to_route, s, level, curvature in zip(
            *(each.tolist() for each in columns), strict=True
        ):
            _, kind, x, y, z, yaw, vx, vy, length, width, _ = row
            point, velocity = complex(x, y), complex(vx, vy)
            place, motion = (point - origin) * to_route, velocity * to_route
            if abs(place.imag) > _BESIDE + length + abs(velocity) * _FORESIGHT or abs(z - level) > _SAME_LEVEL:
                continue
            heading = complex(math.cos(yaw), math.sin(yaw)) * to_route
            cos, sin = abs(heading.real), abs(heading.imag)
            # In a bend our own corners swing out, which is as if the other were wider.
            swing = abs(curvature) * ego.body.length**2 / 4
            where = s + place.real, place.imag, (length * cos + width * sin) / 2, (length * sin + width * cos) / 2
            if abs(curvature) * length**2 > _BENT and abs(place.imag) < length + ego.body.width:
                where = self._round_the_bend(point, heading / to_route, length, width, where[0])
            is_vulnerable = kind == ActorKind.PEDESTRIAN or (
                kind == ActorKind.VEHICLE and width < _NARROW < length < 2.5
            )
            is_turning_in = -motion.imag * place.imag > max(_TURNING * abs(motion), MOVING) * abs(place.imag)
            if kind == ActorKind.VEHICLE and is_turning_in and abs(place.imag / motion.imag) < _TURNING_FORESIGHT:
                is_passing_by = self._nearest_approach(point, z, velocity, belief) > ego.body.width / 2 + _CLEAR_OF_US
                motion = complex(motion.real, 0.0 if is_passing_by else motion.imag)
            box = (*where[:3], where[3] + swing / 2)
            users.append(RoadUser(kind, is_vulnerable, *box, motion.real, motion.imag, braking, point, velocity))
        return sorted(users, key=lambda user: user.s)

    def _round_the_bend(
        self, point: complex, heading: complex, length: float, width: float, s: float
    ) -> tuple[float, float, float, float]:
        """The middle and the half sizes of a box along a route that bends, from points on its outline."""
        outline = [point + heading * complex(x * length, y * width) for x in (-0.5, 0, 0.5) for y in (-0.5, 0.5)]
        along, aside = zip(*(self._course.project(each.real, each.imag, s) for each in outline), strict=True)
        (rear, front), (right, left) = (min(along), max(along)), (min(aside), max(aside))
        return (rear + front) / 2, (right + left) / 2, (front - rear) / 2, (left - right) / 2

    def _nearest_approach(self, point: complex, z: float, velocity: complex, belief: Belief) -> float:
        """How near a vehicle comes to the route ahead if it follows its lane. It is 0 for one that follows no lane."""
        yaw, lanes = math.atan2(velocity.imag, velocity.real), self._road_map.lanes
        at = self._road_map.locate(point.real, point.imag, z, yaw)
        if abs(at.offset) > _IN_ITS_LANE or math.cos(at.yaw - yaw) < _ALONG_ITS_LANE:
            return 0.0
        starts = {at.lane.index: -at.s}
        pending, parts = list(starts), []
        for index in pending:
            lane, along = lanes[index], lanes[index].s + starts[index]
            parts.append(lane.centre[(along >= -1.0) & (along < _LANES_AHEAD), :2] @ (1, 1j))
            for onward in lane.successors if along[-1] < _LANES_AHEAD else ():
                if onward not in starts:
                    starts[onward] = along[-1]
                    pending.append(onward)
        end = belief.nose + _TURNING_FORESIGHT * max(belief.ego.speed, _WALKING_PACE)
        route = self._points[slice(*self._course.s.searchsorted((belief.progress, end)))]
        return float(np.abs(np.concatenate(parts)[:, None] - route).min(initial=math.inf))
