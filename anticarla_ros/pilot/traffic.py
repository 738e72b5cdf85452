"""Keeping clear of what is on the route, and giving way to what is about to cross it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anticarla_ros.model import ActorKind
from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.limit import Limit
from anticarla_ros.pilot.style import Style
from anticarla_ros.roads import Course

_RANGE = 60.0  # m
_SAME_LEVEL = 3.0  # m of height
_OTHERS_BRAKING = 5.0  # m/s²
_MOVING = 0.5  # m/s
_PEDESTRIAN_BERTH = 0.7  # m more beside somebody who walks towards the route
_PEDESTRIAN_FORESIGHT = 4.0  # s
_VEHICLE_FORESIGHT = 1.5  # s, and more for one that is too fast to stop
_PULLING_AWAY = 3.0  # m/s, with which a car that stands reckons its arrival
_TIME_GAP = 1.0  # s


@dataclass(frozen=True, slots=True)
class _Other:
    """An obstacle in the route's coordinates. `gap` and `aside` are between the bodies."""

    is_pedestrian: bool
    gap: float
    aside: float
    length: float
    """Of the stretch in which the two would touch."""
    width: float
    speed: float
    """Along the route."""
    closing: float
    """Towards the route."""


def traffic_limits(course: Course, belief: Belief, style: Style) -> Iterator[Limit]:
    for other in _along_route(course, belief):
        approaches = other.closing > _MOVING
        berth = style.lat_buffer_dist + _PEDESTRIAN_BERTH * (other.is_pedestrian and approaches)
        if other.aside < berth:
            yield _behind(other, style)
        elif approaches and (gap := _gap_to_crossing(other, berth, belief.ego.speed)) is not None:
            yield Limit(gap - style.yield_dist)


def _behind(other: _Other, style: Style) -> Limit:
    """Keeps room to stop even if the other brakes."""
    if other.speed < _MOVING:
        return Limit(other.gap - style.dynamic_obstacle_stop_dist)
    return Limit(other.gap - style.follow_dist + other.speed**2 / (2 * _OTHERS_BRAKING), receding=other.speed)


def _gap_to_crossing(other: _Other, berth: float, speed: float) -> float | None:
    """Where the other will be on the route when we are there too, if it keeps its velocity."""
    enters = (other.aside - berth) / other.closing
    leaves = (other.aside + other.width + berth) / other.closing
    too_fast_to_stop = other.closing / _OTHERS_BRAKING
    if enters > (_PEDESTRIAN_FORESIGHT if other.is_pedestrian else max(_VEHICLE_FORESIGHT, too_fast_to_stop)):
        return None
    gap = other.gap + other.speed * enters
    pace = max(speed, _PULLING_AWAY)
    we_pass_first = (gap + other.length) / pace < enters - _TIME_GAP
    it_passes_first = gap / pace > leaves + _TIME_GAP
    if we_pass_first or it_passes_first or gap < 0:
        return None
    return gap + max(other.speed, 0.0) ** 2 / (2 * _OTHERS_BRAKING)


def _along_route(course: Course, belief: Belief) -> Iterator[_Other]:
    """The obstacles that are ahead of the car's centre. Points are complex numbers."""
    ego, obstacles = belief.ego, belief.obstacles
    near = obstacles[np.hypot(obstacles["x"] - ego.x, obstacles["y"] - ego.y) < _RANGE]
    progress = min(max(belief.progress, 0.0), course.length)
    first, last = course.s.searchsorted((progress, progress + _RANGE))
    offsets = (near["x"] + 1j * near["y"])[:, None] - course.xy[first:last] @ (1, 1j)
    nearest = np.abs(offsets).argmin(axis=1)
    at = first + nearest
    to_route = np.exp(-1j * course.yaw[at])
    place = offsets[np.arange(len(near)), nearest] * to_route
    velocity = (near["vx"] + 1j * near["vy"]) * to_route
    heading = np.exp(1j * near["yaw"]) * to_route
    cos, sin = np.abs(heading.real), np.abs(heading.imag)
    length = near["length"] * cos + near["width"] * sin + ego.body.length
    # In a bend the car's corners swing out.
    swing = np.abs(course.curvature[at]) * ego.body.length**2 / 4
    width = near["length"] * sin + near["width"] * cos + ego.body.width + swing
    ahead = course.s[at] + place.real - belief.progress
    columns = (
        near["kind"] == ActorKind.PEDESTRIAN,
        ahead - length / 2,
        np.abs(place.imag) - width / 2,
        *(length, width, velocity.real, -velocity.imag * np.sign(place.imag)),
    )
    counts = (ahead > 0) & (np.abs(near["z"] - course.z[at]) < _SAME_LEVEL)
    return (_Other(*row) for row in np.array(columns).T[counts].tolist())
