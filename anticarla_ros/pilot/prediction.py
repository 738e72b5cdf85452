"""Where the other road users are along the route, and where they are going. Points are complex numbers."""

import math
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import ActorKind
from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.limit import COMFORTABLE_BRAKING
from anticarla_ros.roads import Course, RoadMap

MOVING = 0.5  # m/s

_REACH = 55.0  # m, or the braking distance if that is longer
_RANGE = 150.0  # m, for what is fast
_POINTS = 60  # of the route, to which each road user is compared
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
        columns = (self._points, np.exp(-1j * course.yaw), course.s, course.z, course.curvature)
        self._spacing = course.length / (len(course.s) - 1)
        self._rows = list(zip(*(column.tolist() for column in columns), strict=True))

    def predict(self, belief: Belief) -> list[RoadUser]:
        """Those that matter, in their order along the route."""
        course, ego = self._course, belief.ego
        reach = max(ego.speed**2 / (2 * COMFORTABLE_BRAKING) + 2 * ego.speed, _REACH)
        points = belief.obstacles["x"] + 1j * belief.obstacles["y"]
        velocities, towards_us = belief.obstacles["vx"] + 1j * belief.obstacles["vy"], complex(ego.x, ego.y) - points
        speeds = np.abs(velocities)
        # What is slow, or drives away, matters only within our own reach.
        approaching = speeds * ((velocities.conj() * towards_us).real > 0)
        near = (np.abs(towards_us) < np.minimum(reach + approaching * _FORESIGHT, max(reach, _RANGE))).nonzero()[0]
        if not len(near):
            return []
        progress = min(max(belief.progress, 0.0), course.length)
        first, last = course.s.searchsorted((progress - reach, progress + max(reach, _RANGE))).tolist()
        stride = (last - first) // _POINTS + 1
        apart = np.abs(points[near, None] - self._points[first:last:stride])
        is_kept = apart.min(axis=1) < _BESIDE + belief.obstacles["length"][near] + speeds[near] * _FORESIGHT
        near, nearest_points = near[is_kept], apart.argmin(axis=1)[is_kept].tolist()
        columns = (belief.obstacles.take(near).tolist(), belief.braking[near].tolist(), nearest_points)
        users = []
        for (_, kind, x, y, z, yaw, vx, vy, length, width, _), braking, nearest in zip(*columns, strict=True):
            origin, to_route, s, level, curvature = self._rows[first + stride * nearest]
            point, velocity = complex(x, y), complex(vx, vy)
            place = (point - origin) * to_route
            if abs(place.imag) < _BESIDE and stride > 1:
                # The points that were compared lie too far apart for a bend.
                index = min(max(first + stride * nearest + round(place.real / self._spacing), 0), len(self._rows) - 1)
                origin, to_route, s, level, curvature = self._rows[index]
                place = (point - origin) * to_route
            motion = velocity * to_route
            is_leaving = motion.imag * place.imag > 0
            if (
                abs(place.imag) > _BESIDE + length + abs(velocity) * (not is_leaving) * _FORESIGHT
                or abs(z - level) > _SAME_LEVEL
            ):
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
        end = belief.nose + _TURNING_FORESIGHT * max(belief.ego.speed, _WALKING_PACE)
        route = self._points[slice(*self._course.s.searchsorted((belief.progress, end)))]
        distance = float(np.abs(route - point).min(initial=math.inf))
        if distance > max(_LANES_AHEAD, abs(velocity) * _TURNING_FORESIGHT):
            return distance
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
        return float(np.abs(np.concatenate(parts)[:, None] - route).min(initial=math.inf))
