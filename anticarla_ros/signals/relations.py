"""Signals from one actor to another, or to the nearest of a group."""

import math
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import ActorKind
from anticarla_ros.signals import boxes
from anticarla_ros.signals.boxes import SAME_LEVEL, Boxes, Complexes, Floats
from anticarla_ros.signals.window import EGO, Sightings, Steps, Window, once

FRONT, PEDESTRIAN, ANY = GROUPS = ("front", "pedestrian", "any")
_FRONT_RANGE = 250.0  # m
_PATH_MARGIN = 0.3  # m beside the first actor's body
_ROAD_HALF_WIDTH = 15.0  # m; an actor further from the route is on another road
_STANDSTILL = 0.1  # m/s


class _Pairs(NamedTuple):
    """`subject` says which of the first actor's sightings is in the same frame as each of `others`."""

    subject: Steps
    others: Sightings

    def take(self, rows: Steps) -> "_Pairs":
        return _Pairs(self.subject[rows], self.others.take(rows))


class _AlongRoute(NamedTuple):
    """For each pair: how far the other is ahead and to the left, their gap, and their half widths together.

    `facing` is -1 if the first faces against the route. The real part of a velocity is along the route.
    """

    ahead: Floats
    aside: Floats
    gap: Floats
    widths: Floats
    facing: Floats
    own_velocity: Complexes
    velocity: Complexes


def distance(window: Window, first: str, second: str) -> Floats:
    pairs = _pairs(window, first, second)
    mine = window.named(first).boxes
    if _is_group(window, second):
        # Only a box whose circle is nearer than the nearest centre can be the nearest.
        apart: Floats = np.abs(pairs.others.boxes.centre - mine.centre[pairs.subject])
        nearest = window.spread(pairs.others.steps, apart)[pairs.others.steps]
        pairs = pairs.take(np.flatnonzero(apart - pairs.others.boxes.radius - mine.radius[pairs.subject] <= nearest))
    return window.spread(pairs.others.steps, boxes.distance(mine.take(pairs.subject), pairs.others.boxes), math.inf)


def time_to_collision(window: Window, first: str, second: str) -> Floats:
    """On a bend, what is ahead in the lane is not straight ahead. So it is the sooner of the two ways to get there."""
    straight = _time_straight_on(window, first, second)
    if second == PEDESTRIAN and _is_group(window, second):
        return straight
    return np.minimum(straight, _time_along_route(window, first, FRONT if _is_group(window, second) else second))


def _time_along_route(window: Window, first: str, second: str) -> Floats:
    """To an actor that is in the way and stays there, as it moves along the route or not at all."""
    pairs = _pairs(window, first, second)
    way = _along_route(window, first, pairs, None if _is_group(window, second) else second)
    closing = (way.own_velocity - way.velocity).real * way.facing
    times = way.gap / np.maximum(closing, _STANDSTILL)
    aside_then = way.aside + (way.velocity - way.own_velocity).imag * times
    meet = (way.ahead > 0.0) & (closing > _STANDSTILL) & (np.maximum(abs(way.aside), abs(aside_then)) < way.widths)
    return window.spread(pairs.others.steps[meet], times[meet], math.inf)


def _time_straight_on(window: Window, first: str, second: str) -> Floats:
    pairs = _pairs(window, first, second)
    mine = window.named(first).boxes
    if _is_group(window, second):
        # Boxes can meet only if their circles do.
        others = pairs.others.boxes
        rate = others.velocity - mine.velocity[pairs.subject]
        miss = abs(((others.centre - mine.centre[pairs.subject]) * rate.conj()).imag)
        pairs = pairs.take(np.flatnonzero(miss <= abs(rate) * (others.radius + mine.radius[pairs.subject])))
    times = boxes.time_to_collision(mine.take(pairs.subject), pairs.others.boxes)
    return window.spread(pairs.others.steps, times, math.inf)


def gap(window: Window, first: str, second: str) -> Floats:
    pairs, _, gaps = _gaps(window, first, second)
    return window.spread(pairs.others.steps, gaps, math.inf)


def headway(window: Window, first: str, second: str) -> Floats:
    pairs, ahead, gaps = _gaps(window, first, second)
    speed = abs(window.named(first).boxes.velocity)[pairs.subject]
    follows = (ahead > 0.0) & (speed > _STANDSTILL)
    return window.spread(pairs.others.steps[follows], gaps[follows] / speed[follows], math.inf)


def _is_group(window: Window, name: str) -> bool:
    """An actor's own name wins over a group's."""
    return name in GROUPS and name not in window.setting.ids


@once
def _pairs(window: Window, first: str, second: str) -> _Pairs:
    mine = window.named(first)
    if not _is_group(window, second):
        others = window.named(second)
    elif second == FRONT:
        return _front(window, first)
    else:
        others = _everybody(window, first, second == PEDESTRIAN)
    index = np.full(len(window), -1)
    index[mine.steps] = np.arange(len(mine.steps))
    pairs = _Pairs(index[others.steps], others)
    if len(mine.steps) < len(window):
        pairs = pairs.take(np.flatnonzero(pairs.subject >= 0))
    if _is_group(window, second):
        is_level = abs(pairs.others.boxes.z - mine.boxes.z[pairs.subject]) < SAME_LEVEL
        return pairs if is_level.all() else pairs.take(np.flatnonzero(is_level))
    return pairs


def _everybody(window: Window, first: str, on_foot: bool) -> Sightings:
    steps, rows = window.actors
    if on_foot or first != EGO:
        wanted = rows["id"] != window.setting.ids.get(first, -1)
        if on_foot:
            wanted &= rows["kind"] == ActorKind.PEDESTRIAN
        steps, rows = steps[wanted], rows[wanted]
    others = Sightings(steps, Boxes.of(rows))
    if on_foot or first == EGO:
        return others
    ego = window.named(EGO)
    joined = Sightings(
        np.r_[steps, ego.steps], Boxes._make(map(np.concatenate, zip(others.boxes, ego.boxes, strict=True)))
    )
    return joined.take(np.argsort(joined.steps, kind="stable"))


def _front(window: Window, first: str) -> _Pairs:
    """In each frame, the nearest actor ahead that is in the way if the first keeps its offset from the route."""
    mine, pairs = window.named(first).boxes, _pairs(window, first, ANY)
    local = (pairs.others.boxes.centre - mine.centre[pairs.subject]) * mine.direction[pairs.subject].conj()
    pairs = pairs.take(np.flatnonzero((local.real > 0.0) & (abs(local) < _FRONT_RANGE)))
    ahead, aside, gaps, widths, *_ = _along_route(window, first, pairs, None)
    in_the_way = np.flatnonzero((ahead > 0.0) & (abs(aside) < widths + _PATH_MARGIN))
    nearest_first = in_the_way[np.lexsort((gaps[in_the_way], pairs.others.steps[in_the_way]))]
    return pairs.take(nearest_first[np.diff(pairs.others.steps[nearest_first], prepend=-1) > 0])


@once
def _gaps(window: Window, first: str, second: str) -> tuple[_Pairs, Floats, Floats]:
    """The pairs, how far ahead of the first actor the other one is, and the gap between them along the route."""
    pairs, is_group = _pairs(window, first, second), _is_group(window, second)
    ahead, aside, gaps, *_ = _along_route(window, first, pairs, None if is_group else second)
    rows = np.flatnonzero(abs(aside) < (_ROAD_HALF_WIDTH if is_group else math.inf))
    return pairs.take(rows), ahead[rows], gaps[rows]


def _along_route(window: Window, first: str, pairs: _Pairs, second: str | None) -> _AlongRoute:
    """`second` is the other actor's name, if it has one. Its place is then followed from frame to frame."""
    route, mine, others = window.setting.route, window.named(first).boxes, pairs.others.boxes
    own_s, own_offset = window.on_route(first)
    own_axis = route.direction(own_s)
    if second is None:
        s = own_s[pairs.subject] + ((others.centre - mine.centre[pairs.subject]) * own_axis[pairs.subject].conj()).real
        s, local, axis = route.project(others.centre, s)
        offset = np.copysign(np.hypot(local.imag, np.maximum(abs(local.real) - others.half_length, 0.0)), local.imag)
    else:
        rows = np.searchsorted(window.named(second).steps, pairs.others.steps)
        s, offset = (values[rows] for values in window.on_route(second))
        axis = route.direction(s)
    ahead = s - own_s[pairs.subject]
    gaps = np.maximum(abs(ahead) - mine.reach(own_axis)[pairs.subject] - others.reach(axis), 0.0)
    widths = mine.half_width[pairs.subject] + others.reach(1j * axis)
    facing = np.copysign(1.0, (mine.direction * own_axis.conj()).real)[pairs.subject]
    velocities = (mine.velocity * own_axis.conj())[pairs.subject], others.velocity * axis.conj()
    return _AlongRoute(facing * ahead, offset - own_offset[pairs.subject], gaps, widths, facing, *velocities)
