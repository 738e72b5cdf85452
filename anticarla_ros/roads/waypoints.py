"""Turns a path along lanes into a route."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Manoeuvre, Route, Waypoint
from anticarla_ros.roads.lanes import Floats, distances_along, resampled

_SPACING = 1.0  # m
_MIN_TURN = math.radians(35)


def turn_of(angle: float) -> Manoeuvre:
    """The manoeuvre for a change of heading across a junction."""
    if abs(angle) < _MIN_TURN:
        return Manoeuvre.STRAIGHT
    return Manoeuvre.LEFT if angle > 0 else Manoeuvre.RIGHT


def route_between(name: str, points: Floats, manoeuvres: NDArray[np.int_], start: float, end: float) -> Route:
    """The route along the part of a path from the distance `start` to `end`."""
    s = distances_along(points)
    kept = np.concatenate([[start], s[(s > start) & (s < end)], [end]])
    cut = np.column_stack([np.interp(kept, s, column) for column in points.T])
    return route_along(name, cut, manoeuvres[np.searchsorted(s, kept, side="right") - 1])


def route_along(name: str, points: Floats, manoeuvres: NDArray[np.int_] | Sequence[int]) -> Route:
    """Evenly spaced waypoints along N x 3 points. Points in junctions come as STRAIGHT, and get their turn here."""
    s = distances_along(points)
    even = resampled(points, _SPACING)
    dx, dy = np.gradient(even[:, :2], axis=0).T
    yaws = np.unwrap(np.arctan2(dy, dx))
    before = np.searchsorted(s, np.linspace(0.0, s[-1], len(even)), side="right") - 1
    waypoints: list[Waypoint] = []
    for label, run in itertools.groupby(np.asarray(manoeuvres)[before].tolist()):
        span = slice(len(waypoints), len(waypoints) + len(list(run)))
        manoeuvre = turn_of(yaws[span][-1] - yaws[span][0]) if label == Manoeuvre.STRAIGHT else Manoeuvre(label)
        waypoints += [
            Waypoint(x, y, z, math.remainder(yaw, math.tau), manoeuvre)
            for (x, y, z), yaw in zip(even[span].tolist(), yaws[span].tolist(), strict=True)
        ]
    return Route(name, tuple(waypoints))
