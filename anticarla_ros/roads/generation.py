"""Numbered routes, made by a seeded walk along the lanes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from anticarla_ros.model import Manoeuvre, Route
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lanes import Lane, distances_along
from anticarla_ros.roads.road_map import RoadMap
from anticarla_ros.roads.stops import StopKind
from anticarla_ros.roads.waypoints import route_along, turn_of

ROUTE_LENGTHS = (5.0, 20_000.0)  # m
_MIN_WIDTH = 2.4  # m; lanes that taper are narrower
_MIN_RADIUS = 3.2  # m; some maps have tighter corners, which no car can follow
_START_SPACING = 5.0  # m
_ROOM_BEHIND = 4.0  # m, so that the whole car starts on its lane
_ROOM_TO_STOP = 30.0  # m before the first junction or stop line
_ROOM_AFTER = 5.0  # m beyond the goal
_OPENING_DISTANCES = (35.0, 80.0)  # m from the start to the junction that a theme asks for

# What routes 1, 2, 3, ... meet first, over and over. A town that lacks the signal still gets the turn.
_THEMES: tuple[tuple[StopKind, Manoeuvre] | None, ...] = (
    ("light", Manoeuvre.STRAIGHT),
    ("stop_sign", Manoeuvre.LEFT),
    ("light", Manoeuvre.RIGHT),
    ("light", Manoeuvre.LEFT),
    None,
    ("stop_sign", Manoeuvre.RIGHT),
    None,
)


@dataclass(frozen=True)
class _Start:
    """A place to start, and the first junction or stop line after it: its distance, signal and ways through."""

    lane: int
    s: float
    run_up: float
    signal: StopKind | None
    ways: dict[Manoeuvre, list[int]]


def generate_route(road_map: RoadMap, number: int, length: float) -> Route:
    """The town's route of that number, which keeps to its lane. A longer one begins the same, town permitting."""
    if not ROUTE_LENGTHS[0] <= length <= ROUTE_LENGTHS[1]:
        raise MapError(f"a route cannot be {length:g} m long; use {ROUTE_LENGTHS[0]:g} to {ROUTE_LENGTHS[1]:g} m")
    if number < 0:
        raise MapError(f"there is no route {number}; use a number from 0 up")
    network = _network(road_map)
    rng = np.random.default_rng(number)
    start, opening = network.opening(_THEMES[(number - 1) % len(_THEMES)], length + _ROOM_AFTER, rng)
    path = network.walk(opening, start.s + length + _ROOM_AFTER, rng)
    points = np.vstack([lane.centre for lane in path])
    manoeuvres = np.repeat(
        [Manoeuvre.FOLLOW_LANE if lane.junction is None else Manoeuvre.STRAIGHT for lane in path],
        [len(lane.centre) for lane in path],
    )
    s = distances_along(points)
    kept = np.concatenate([[start.s], s[(s > start.s) & (s < start.s + length)], [start.s + length]])
    cut = np.column_stack([np.interp(kept, s, column) for column in points.T])
    return route_along(str(number), cut, manoeuvres[np.searchsorted(s, kept, side="right") - 1])


def _suits_a_car(lane: Lane) -> bool:
    if lane.kind != "driving" or lane.widths.min() < _MIN_WIDTH:
        return False
    # Over the length of one radius, a circle turns by one radian.
    return bool(np.abs(np.interp(lane.s + _MIN_RADIUS, lane.s, lane.yaws) - lane.yaws).max() <= 1.0)


class _Network:
    """The lanes that a car can follow without changing lane, and how far each leads."""

    def __init__(self, road_map: RoadMap) -> None:
        self._name = road_map.town.name
        self._lanes = road_map.lanes
        usable = {lane.index for lane in self._lanes if _suits_a_car(lane)}
        self._next = {index: [i for i in self._lanes[index].successors if i in usable] for index in sorted(usable)}
        self._reach = self._reaches()
        self._stops: dict[int, tuple[StopKind, float]] = {}
        self._stops |= {line.lane: ("light", line.s) for light in road_map.lights for line in light.stop_lines}
        self._stops |= {line.lane: ("stop_sign", line.s) for sign in road_map.stop_signs for line in sign.stop_lines}
        self._starts = [start for index in self._next for start in self._starts_on(self._lanes[index])]

    def opening(
        self, theme: tuple[StopKind, Manoeuvre] | None, length: float, rng: np.random.Generator
    ) -> tuple[_Start, list[int]]:
        """A start from which `length` can be driven, and the first lanes, as near the theme as the town allows."""
        possible = [start for start in self._starts if self._reach[start.lane] - start.s >= length]
        if not possible:
            longest = max((self._reach[start.lane] - start.s - _ROOM_AFTER for start in self._starts), default=0.0)
            fix = (
                f"use a length of at most {math.floor(longest)} m" if longest >= ROUTE_LENGTHS[0] else "use another map"
            )
            raise MapError(f"{self._name} has no route of {length - _ROOM_AFTER:g} m that keeps to its lane; {fix}")
        choices = [(start, [start.lane]) for start in possible]
        if theme is not None:
            signal, turn = theme
            turning = [
                (start, way)
                for start in possible
                if _OPENING_DISTANCES[0] <= start.run_up <= _OPENING_DISTANCES[1]
                and (way := start.ways.get(turn))
                and self._reach_by(way) - start.s >= length
            ]
            choices = [choice for choice in turning if choice[0].signal == signal] or turning or choices
        return choices[rng.integers(len(choices))]

    def walk(self, opening: Sequence[int], length: float, rng: np.random.Generator) -> list[Lane]:
        """Goes on from the opening lanes until `length` is covered, by the ways that it has used least."""
        path = [self._lanes[index] for index in opening]
        visits = Counter(opening)
        remaining = length - sum(lane.length for lane in path)
        while remaining > 0 and (onward := self._next[path[-1].index]):
            enough = min(remaining, max(self._reach[index] for index in onward))
            options = [index for index in onward if self._reach[index] >= enough]
            index = min(rng.permutation(options).tolist(), key=visits.__getitem__)
            visits[index] += 1
            path.append(self._lanes[index])
            remaining -= path[-1].length
        return path

    def _reaches(self) -> dict[int, float]:
        """The longest drive from the start of each lane. It is infinite for a lane that leads to a loop."""
        reach = dict.fromkeys(self._next, math.inf)
        unsettled = {index: len(onward) for index, onward in self._next.items()}
        settled = [index for index, count in unsettled.items() if not count]
        for index in settled:
            reach[index] = self._lanes[index].length + max((reach[i] for i in self._next[index]), default=0.0)
            for before in filter(unsettled.__contains__, self._lanes[index].predecessors):
                unsettled[before] -= 1
                if not unsettled[before]:
                    settled.append(before)
        return reach

    def _reach_by(self, way: Sequence[int]) -> float:
        return sum(self._lanes[index].length for index in way[:-1]) + self._reach[way[-1]]

    def _starts_on(self, lane: Lane) -> Iterator[_Start]:
        if lane.junction is not None or lane.length <= _ROOM_BEHIND:
            return
        approach = [lane.index]
        while approach[-1] not in self._stops and len(onward := self._next[approach[-1]]) == 1:
            if self._lanes[onward[0]].junction is not None or onward[0] in approach:
                break
            approach += onward
        last = self._lanes[approach[-1]]
        signal, stop_at = self._stops.get(last.index, (None, last.length))
        distance = sum(self._lanes[index].length for index in approach[:-1]) + stop_at
        ways = {turn_of(angle): approach + way for way, angle in self._ways_after(last)}
        for s in np.arange(_ROOM_BEHIND, min(lane.length, distance - _ROOM_TO_STOP), _START_SPACING).tolist():
            yield _Start(lane.index, s, distance - s, signal, ways)

    def _ways_after(self, entry: Lane) -> Iterator[tuple[list[int], float]]:
        """The lanes through the junction after `entry`, and the change of heading, for each way through it."""
        for first in self._next[entry.index]:
            way = [first]
            while len(onward := self._next[way[-1]]) == 1 and onward[0] not in way:
                if self._lanes[onward[0]].junction is None:
                    break
                way += onward
            yield way, math.remainder(self._lanes[way[-1]].yaws[-1] - entry.yaws[-1], math.tau)


_network = lru_cache(maxsize=8)(_Network)
