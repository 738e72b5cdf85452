"""What stays the same throughout a test: the road, the route and the rules."""

import math
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import numpy as np

from anticarla_ros.model import Manoeuvre, Route, Scene
from anticarla_ros.roads import Course, Lane, RoadMap, RouteMovement, load_map, movements_on, stops_on
from anticarla_ros.scoring.profiles import load_profile
from anticarla_ros.scoring.settings import settings_of
from anticarla_ros.signals.boxes import Complexes, Floats

_LANE_CHANGES = {Manoeuvre.CHANGE_LEFT, Manoeuvre.CHANGE_RIGHT}
_TURNS = {Manoeuvre.LEFT, Manoeuvre.RIGHT}
_PROJECTIONS = 5
_CACHED_ROUTES = 64


class ScoringContext:
    """The scene, its map and its settings. An `s` is a distance along the route."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.time = 0.0
        """Of the frame that is being scored."""
        self.settings = settings_of(scene.scoring)
        self.profile = load_profile(scene.scoring.profile)
        self.road_map = load_map(scene.town)
        self.course = Course(scene.route)
        self.stops = stops_on(self.road_map, scene.route)
        self.start = min(scene.ego.start_offset, self.course.length)
        self.distance = self.course.length - self.start
        waypoints = scene.route.waypoints
        self._stations = [0.0, *accumulate(math.hypot(b.x - a.x, b.y - a.y) for a, b in pairwise(waypoints))]
        self._has_lane_change = any(waypoint.manoeuvre in _LANE_CHANGES for waypoint in waypoints)
        self._lanes = _lanes_along(self.road_map, scene.route)

    def speed_limit(self, s: float) -> float:
        return self._lanes[self._index(s)].speed_limit

    def lawful_speed(self, s: float) -> float:
        return min(self.scene.target_speed, self.speed_limit(s))

    def manoeuvre(self, s: float) -> Manoeuvre:
        return self.scene.route.waypoints[self._index(s)].manoeuvre

    def changes_lane(self, start: float, end: float) -> bool:
        """Whether the route plans a lane change on that stretch."""
        if not self._has_lane_change:
            return False
        waypoints = self.scene.route.waypoints[self._index(start) : self._index(end) + 1]
        return any(waypoint.manoeuvre in _LANE_CHANGES for waypoint in waypoints)

    def turns(self, start: float, end: float) -> bool:
        """Whether the route turns off at a junction on that stretch."""
        waypoints = self.scene.route.waypoints[self._index(start) : self._index(end) + 1]
        return any(waypoint.manoeuvre in _TURNS for waypoint in waypoints)

    @cached_property
    def movements(self) -> tuple[RouteMovement, ...]:
        return movements_on(self.road_map, self.scene.route)

    def frames_at(self, s: Floats) -> tuple[Complexes, Complexes]:
        """The route's point and direction at each distance. Past its ends it goes on straight."""
        course = self.course
        axis = np.exp(1j * np.interp(s, course.s, course.yaw))
        return np.interp(s, course.s, course.xy @ (1, 1j)) + axis * (s - np.clip(s, 0.0, course.length)), axis

    def project_many(self, points: Complexes, near: Floats) -> tuple[Floats, Floats, Complexes]:
        """Each point's distance along the route, its offset to the left, and the route's direction there."""
        s = near
        for _ in range(_PROJECTIONS):
            origin, axis = self.frames_at(s)
            local = (points - origin) * axis.conj()
            # Outside a tight bend, a full step would overshoot.
            bend = np.interp(s, self.course.s, self.course.curvature)
            s = s + local.real / np.maximum(1 - bend * local.imag, 1.0)
        origin, axis = self.frames_at(s)
        local = (points - origin) * axis.conj()
        return s, np.copysign(abs(local), local.imag), axis

    def junction(self, start: float, end: float) -> tuple[float, float] | None:
        """Where the route enters and leaves the first junction that it touches on that stretch."""
        lanes = self._lanes
        indices = range(self._index(start), self._index(end) + 1)
        first = next((index for index in indices if lanes[index].junction is not None), None)
        if first is None:
            return None
        last = first
        while first > 0 and lanes[first - 1].junction == lanes[last].junction:
            first -= 1
        while last + 1 < len(lanes) and lanes[last + 1].junction == lanes[first].junction:
            last += 1
        return self._stations[first], self._stations[last]

    def stretch(self, start: float, end: float) -> slice:
        """The rows of the course's arrays on that stretch, and at least one."""
        first, last = self.course.s.searchsorted([min(start, self.course.length), end]).tolist()
        return slice(first, max(last, first + 1))

    def _index(self, s: float) -> int:
        return min(bisect_left(self._stations, s), len(self._stations) - 1)


@lru_cache(_CACHED_ROUTES)
def _lanes_along(road_map: RoadMap, route: Route) -> tuple[Lane, ...]:
    return tuple(road_map.locate(point.x, point.y, point.z, point.yaw).lane for point in route.waypoints)
