"""The stop lines and junctions that a route crosses."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from anticarla_ros.model import Route
from anticarla_ros.roads.course import Course
from anticarla_ros.roads.junctions import Movement
from anticarla_ros.roads.lanes import Floats, distances_along
from anticarla_ros.roads.locator import HEIGHT_TOLERANCE
from anticarla_ros.roads.road_map import RoadMap
from anticarla_ros.roads.signals import Signal, StopLine

StopKind = Literal["light", "stop_sign"]
_MIN_ALIGNMENT = 0.7  # the cosine of the angle between route and lane
_SIDE_MARGIN = 0.1  # m, so that no route slips between the lines of two lanes
_SAME_STOP = 5.0  # m
_MAX_STRAY = 2.0  # m that a route lies beside a movement, on average


@dataclass(frozen=True)
class RouteStop:
    """A signal's stop line, `s` along a route."""

    s: float
    kind: StopKind
    signal: Signal


def stops_on(road_map: RoadMap, route: Route) -> tuple[RouteStop, ...]:
    """In the order in which they are met. A signal that a loop passes twice is there twice."""
    course = Course(route)
    signals: dict[StopKind, tuple[Signal, ...]] = {"light": road_map.lights, "stop_sign": road_map.stop_signs}
    stops = []
    for kind, of_kind in signals.items():
        for signal in of_kind:
            crossings = np.sort([s for line in signal.stop_lines for s in _crossings(course, line)])
            distinct = crossings[np.diff(crossings, prepend=-np.inf) > _SAME_STOP]
            stops += [RouteStop(s, kind, signal) for s in distinct.tolist()]
    return tuple(sorted(stops, key=lambda stop: stop.s))


@dataclass(frozen=True)
class RouteMovement:
    """A way through a junction, from `start` to `end` along a route. Either may lie beyond the route's ends."""

    start: float
    end: float
    movement: Movement


def movements_on(road_map: RoadMap, route: Route) -> tuple[RouteMovement, ...]:
    """The ways that a route takes through junctions, in order."""
    course = Course(route)
    low, high = course.xy.min(axis=0), course.xy.max(axis=0)
    fits = []
    for movement in road_map.movements:
        first = road_map.lanes[movement.lanes[0]]
        x, y, z = first.centre[0].tolist()
        if (low - movement.length - _MAX_STRAY > (x, y)).any() or (high + movement.length + _MAX_STRAY < (x, y)).any():
            continue
        path = np.vstack([road_map.lanes[index].centre for index in movement.lanes])
        starts = _crossings(course, StopLine(first.index, x, y, z, first.yaws.item(0), 2 * _MAX_STRAY, 0.0))
        gaps = np.linalg.norm(path - (*course.xy[0], course.z[0]), axis=1)
        if gaps.min() < _MAX_STRAY and 0 < gaps.argmin() < len(path) - 1:
            starts.append(-distances_along(path).item(gaps.argmin()))
        fits += [(_stray(course, path, start), start, movement) for start in starts]
    taken: list[RouteMovement] = []
    for stray, start, movement in sorted(fits, key=lambda fit: fit[0]):
        middle = start + movement.length / 2
        if stray < _MAX_STRAY and not any(
            each.start <= middle <= each.end or abs(each.start - start) < min(movement.length, each.movement.length) / 2
            for each in taken
        ):
            taken.append(RouteMovement(start, start + movement.length, movement))
    return tuple(sorted(taken, key=lambda each: each.start))


def _stray(course: Course, path: Floats, start: float) -> float:
    """The mean distance between a path and the route from `start` on, as far as the route goes."""
    s = start + distances_along(path)
    on_route = (s >= 0.0) & (s <= course.length)
    gaps = np.hypot(*(np.interp(s, course.s, course.xy[:, axis]) - path[:, axis] for axis in (0, 1)))
    return float(gaps[on_route].mean()) if on_route.any() else np.inf


def _crossings(course: Course, line: StopLine) -> list[float]:
    local = ((course.xy[:, 0] - line.x) + 1j * (course.xy[:, 1] - line.y)) * np.exp(-1j * line.yaw)
    ahead = local.real
    return [
        float(np.interp(0.0, ahead[at : at + 2], course.s[at : at + 2]))
        for at in np.flatnonzero((ahead[:-1] <= 0.0) & (ahead[1:] > 0.0))
        if abs(local[at].imag) < line.width / 2 + _SIDE_MARGIN
        and abs(course.z[at] - line.z) < HEIGHT_TOLERANCE
        and np.cos(course.yaw[at] - line.yaw) > _MIN_ALIGNMENT
    ]
