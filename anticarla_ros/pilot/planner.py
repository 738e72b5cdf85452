"""Which line to drive, and how hard to speed up or brake."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Route
from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.junctions import Junctions
from anticarla_ros.pilot.limit import COMFORTABLE_BRAKING, SPEED_GAIN, Limit
from anticarla_ros.pilot.passing import Passing
from anticarla_ros.pilot.path import Path
from anticarla_ros.pilot.prediction import RoadUser
from anticarla_ros.pilot.style import Style
from anticarla_ros.pilot.traffic import traffic_limits
from anticarla_ros.roads import Course, RoadMap, RouteStop, movements_on

_ACCELERATION = 2.5  # m/s²
_SLOWING = 3.3  # m/s², at most, where nothing is in the way
_CORNERING = 2.5  # m/s²
_SLOWEST_BEND = 3.5  # m/s
_BEND_SMOOTHING = 5  # waypoints
_PREVIEW = 0.7  # s
_JUNCTION_PREVIEW = 12.0  # m
_DRY_BRAKING = 8.0  # m/s²
_SLOWEST_ON_POOR_GRIP = 0.7  # of the speed that it would drive on a dry road
_STOP_IN_SIGHT = 0.5  # the share of its brakes with which it means to stop within what it sees
_CRAWL = 3.0  # m/s
_BEYOND_THE_GOAL = 60.0  # m


@dataclass(frozen=True, slots=True)
class Plan:
    path: Path
    acceleration: float


class Planner:
    def __init__(self, road_map: RoadMap, route: Route, course: Course, stops: Sequence[RouteStop]) -> None:
        self._road_map, self._course = road_map, course
        ways = movements_on(road_map, route)
        busy = [(way.start, way.end) for way in ways if way.movement.conflicts] + [(stop.s, stop.s) for stop in stops]
        self.junctions = Junctions(road_map, ways)
        self.passing = Passing(road_map, route, course, [*busy, *_junction_beyond(road_map, course)])
        padded = np.pad(course.curvature, _BEND_SMOOTHING // 2, "symmetric")
        curvature = np.abs(np.convolve(padded, np.ones(_BEND_SMOOTHING), "valid")) / _BEND_SMOOTHING
        self._bend_speeds = _reachable(course, np.maximum(_CORNERING / np.maximum(curvature, 1e-4), _SLOWEST_BEND**2))

    def plan(self, belief: Belief, users: Sequence[RoadUser], stop_lines: Sequence[Limit], style: Style) -> Plan:
        speed = max(belief.ego.speed, 0.0)
        self.passing.update(users, belief, style)
        places = (belief.progress, belief.progress + speed * _PREVIEW, belief.nose + speed + _JUNCTION_PREVIEW)
        profile = self._lawful_speeds if style.obey_limits else self._bend_speeds
        here, soon, further = np.interp(places, self._course.s, profile).tolist()
        wanted = min(self._top_speed(belief, style), here, soon)
        limits = [
            *stop_lines,
            *traffic_limits(users, self.passing.path, belief, style),
            *self.junctions.limits(users, belief, min(style.top_speed, further)),
            *self.passing.limits(users, belief),
        ]
        if wanted == 0:
            limits.append(Limit(speed**2 / (2 * _SLOWING)))
        cruising = min(max(SPEED_GAIN * (wanted - speed), -_SLOWING), _ACCELERATION)
        return Plan(self.passing.path, min([cruising, *(limit.acceleration(speed) for limit in limits)]))

    def _top_speed(self, belief: Belief, style: Style) -> float:
        braking, path = min(belief.hardest_braking, _DRY_BRAKING), self.passing.path
        speed = style.top_speed * max(math.sqrt(braking / _DRY_BRAKING), _SLOWEST_ON_POOR_GRIP)
        if style.slow_for_sight:
            speed = min(speed, max(math.sqrt(2 * _STOP_IN_SIGHT * braking * belief.sight), _CRAWL))
        if belief.rear_axle < path.end and path.curvature:
            speed = min(speed, math.sqrt(_CORNERING / path.curvature))
        return speed

    @cached_property
    def _lawful_speeds(self) -> NDArray[Any]:
        course = self._course
        poses = zip(*course.xy.T.tolist(), course.z.tolist(), course.yaw.tolist(), strict=True)
        limits = np.array([self._road_map.locate(*pose).lane.speed_limit for pose in poses])
        return np.minimum(self._bend_speeds, _reachable(course, limits**2))


def _junction_beyond(road_map: RoadMap, course: Course) -> list[tuple[float, float]]:
    """The queue of a junction that lies just past the goal can reach back onto the route."""
    goal = course.pose_at(course.length)
    at = road_map.locate(goal.x, goal.y, goal.z, goal.yaw)
    lane, start = at.lane, course.length - at.s
    while lane.junction is None and lane.successors and start < course.length + _BEYOND_THE_GOAL:
        lane, start = road_map.lanes[lane.successors[0]], start + lane.length
    return [(start, start)] if lane.junction is not None and start > course.length else []


def _reachable(course: Course, squares: NDArray[Any]) -> NDArray[Any]:
    """At each waypoint, the speed from which every later one, given as its square, can be reached in comfort."""
    braked = 2 * COMFORTABLE_BRAKING * course.s
    return np.sqrt(np.minimum.accumulate((squares + braked)[::-1])[::-1] - braked)
