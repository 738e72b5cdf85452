"""The stop lines that a route crosses."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from anticarla_ros.model import Route
from anticarla_ros.roads.course import Course
from anticarla_ros.roads.locator import HEIGHT_TOLERANCE
from anticarla_ros.roads.road_map import RoadMap
from anticarla_ros.roads.signals import Signal, StopLine

StopKind = Literal["light", "stop_sign"]
_MIN_ALIGNMENT = 0.7  # the cosine of the angle between route and lane
_SIDE_MARGIN = 0.1  # m, so that no route slips between the lines of two lanes
_SAME_STOP = 5.0  # m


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
