"""Numbered routes, made by a seeded walk along the lanes."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from anticarla_ros.model import Manoeuvre, Route
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lanes import Lane, bend_of
from anticarla_ros.roads.road_map import RoadMap
from anticarla_ros.roads.signals import Signal
from anticarla_ros.roads.stops import StopKind
from anticarla_ros.roads.waypoints import route_between, turn_of

ROUTE_LENGTHS = (5.0, 20_000.0)  # m
MIN_WIDTH = 2.4  # m; lanes that taper are narrower
_MIN_RADIUS = 3.2  # m; some maps have tighter corners, which no car can follow
_START_SPACING = 5.0  # m
ROOM_BEHIND = 4.0  # m, so that the whole car starts on its lane
_LEAST_STEP = 0.01  # m, so that a walk round a loop of no length ends
# The metres before the first junction or stop line, and whether a start may follow a stop line on its own lane.
# A later rule is for maps on which the earlier ones find no start.
_START_RULES = ((30.0, False), (30.0, True), (5.0, True))
ROOM_AFTER = 5.0  # m beyond the goal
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
_MIRRORED = {Manoeuvre.LEFT: Manoeuvre.RIGHT, Manoeuvre.RIGHT: Manoeuvre.LEFT}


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
    check_request(number, length)
    network = network_of(road_map)
    if number in road_map.survey.route_starts:
        lane, start = road_map.survey.route_starts[number]
        room = network.reach.get(lane, 0.0) - start - ROOM_AFTER
        if length > room:
            fix = f"use a length of at most {max(math.floor(room), 0)} m, or another route"
            raise MapError(f"route {number} of {road_map.town.name} cannot be {length:g} m long; {fix}")
        path = network.straight_on([lane], start + length + ROOM_AFTER)
    else:
        rng = np.random.default_rng(number)
        theme = _THEMES[(number - 1) % len(_THEMES)]
        if theme and road_map.left_hand:
            theme = theme[0], _MIRRORED.get(theme[1], theme[1])
        chosen, opening = network.opening(theme, length + ROOM_AFTER, rng)
        start, path = chosen.s, network.walk(opening, chosen.s + length + ROOM_AFTER, rng)
    manoeuvres = np.repeat(
        [Manoeuvre.FOLLOW_LANE if lane.junction is None else Manoeuvre.STRAIGHT for lane in path],
        [len(lane.centre) for lane in path],
    )
    return route_between(str(number), np.vstack([lane.centre for lane in path]), manoeuvres, start, start + length)


def check_request(number: int, length: float) -> None:
    if not ROUTE_LENGTHS[0] <= length <= ROUTE_LENGTHS[1]:
        raise MapError(f"a route cannot be {length:g} m long; use {ROUTE_LENGTHS[0]:g} to {ROUTE_LENGTHS[1]:g} m")
    if number < 0:
        raise MapError(f"there is no route {number}; use a number from 0 up")


def unsuitability(lane: Lane) -> str:
    """Why generated routes avoid a driving lane, or nothing."""
    if lane.widths.min() < MIN_WIDTH:
        return f"lanes under {MIN_WIDTH:g} m wide are not used"
    # Over the length of one radius, a circle turns by one radian.
    if np.abs(np.interp(lane.s + _MIN_RADIUS, lane.s, lane.yaws) - lane.yaws).max() > 1.0:
        return f"corners tighter than a {_MIN_RADIUS:g} m radius are not used"
    return ""


class Network:
    """The lanes that a car can follow without changing lane, and how far each leads."""

    def __init__(self, road_map: RoadMap, *, any_lane: bool = False) -> None:
        self._road_map = road_map
        self._lanes = road_map.lanes
        driving = [lane for lane in self._lanes if lane.kind == "driving"]
        usable = {lane.index for lane in driving if any_lane or not unsuitability(lane)}
        self.next = {index: [i for i in self._lanes[index].successors if i in usable] for index in sorted(usable)}
        self.reach = self._reaches()
        self.stops: dict[int, list[tuple[float, StopKind]]] = {}
        signals: dict[StopKind, Sequence[Signal]] = {"light": road_map.lights, "stop_sign": road_map.stop_signs}
        for kind, of_kind in signals.items():
            for line in (line for signal in of_kind for line in signal.stop_lines):
                if line.lane not in road_map.survey.stray_stops:
                    insort(self.stops.setdefault(line.lane, []), (line.s, kind))
        self._starts = cache(self._find_starts)

    def opening(
        self, theme: tuple[StopKind, Manoeuvre] | None, length: float, rng: np.random.Generator
    ) -> tuple[_Start, list[int]]:
        """A start from which `length` can be driven, and the first lanes, as near the theme as the town allows."""
        for rule in _START_RULES:
            if possible := [each for each in self._starts(*rule) if self.reach[each.lane] - each.s >= length]:
                break
        else:
            raise self._no_route(length - ROOM_AFTER)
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

    def longest(self) -> float:
        """The greatest length that a generated route can have."""
        starts = [start for rule in _START_RULES for start in self._starts(*rule)]
        return max((self.reach[start.lane] - start.s - ROOM_AFTER for start in starts), default=0.0)

    def straight_on(self, opening: Sequence[int], length: float) -> list[Lane]:
        """Goes on from the opening lanes until `length` is covered, by the straightest ways that are long enough."""
        path = [self._lanes[index] for index in opening]
        remaining = length - sum(lane.length for lane in path)
        while remaining > 0 and (onward := self.next[path[-1].index]):
            enough = min(remaining, max(self.reach[index] for index in onward))
            path.append(min((self._lanes[i] for i in onward if self.reach[i] >= enough), key=bend_of))
            remaining -= max(path[-1].length, _LEAST_STEP)
        return path

    def _no_route(self, length: float) -> MapError:
        longest, causes = self.longest(), []
        avoided = [lane for lane in self._lanes if lane.kind == "driving" and lane.index not in self.next]
        if avoided and Network(self._road_map, any_lane=True).longest() >= length:
            lane = max(avoided, key=lambda lane: lane.length)
            causes.append(f"{unsuitability(lane)}, such as lane {lane.lane_id} of road {lane.road_name}")
        if lost := [
            each for each in self._road_map.omissions if "the link" in each.subject and "left out" in each.problem
        ]:
            causes.append(f"{len(lost)} links were left out, first on line {lost[0].line} of the map")
        fix = f"use a length of at most {math.floor(longest)} m" if longest >= ROUTE_LENGTHS[0] else "use another map"
        problem = f"{self._road_map.town.name} has no route of {length:g} m that keeps to its lane"
        return MapError("; ".join([problem, *causes, fix]))

    def walk(self, opening: Sequence[int], length: float, rng: np.random.Generator) -> list[Lane]:
        """Goes on from the opening lanes until `length` is covered, by the ways that it has used least."""
        path = [self._lanes[index] for index in opening]
        visits = Counter(opening)
        remaining = length - sum(lane.length for lane in path)
        while remaining > 0 and (onward := self.next[path[-1].index]):
            enough = min(remaining, max(self.reach[index] for index in onward))
            options = [index for index in onward if self.reach[index] >= enough]
            index = min(rng.permutation(options).tolist(), key=visits.__getitem__)
            visits[index] += 1
            path.append(self._lanes[index])
            remaining -= max(path[-1].length, _LEAST_STEP)
        return path

    def _reaches(self) -> dict[int, float]:
        """The longest drive from the start of each lane. It is infinite for a lane that leads to a loop."""
        reach = dict.fromkeys(self.next, math.inf)
        unsettled = {index: len(onward) for index, onward in self.next.items()}
        settled = [index for index, count in unsettled.items() if not count]
        for index in settled:
            reach[index] = self._lanes[index].length + max((reach[i] for i in self.next[index]), default=0.0)
            for before in filter(unsettled.__contains__, self._lanes[index].predecessors):
                unsettled[before] -= 1
                if not unsettled[before]:
                    settled.append(before)
        return reach

    def _reach_by(self, way: Sequence[int]) -> float:
        return sum(self._lanes[index].length for index in way[:-1]) + self.reach[way[-1]]

    def _find_starts(self, room: float, past_stops: bool) -> list[_Start]:
        starts: list[_Start] = []
        for lane in (self._lanes[index] for index in self.next):
            if lane.junction is None and lane.length > ROOM_BEHIND:
                behind = [s for s, _ in self.stops.get(lane.index, ()) if past_stops]
                starts += [start for s in (-1.0, *behind) for start in self._starts_on(lane, s, room)]
        return starts

    def _starts_on(self, lane: Lane, after: float, room: float) -> Iterator[_Start]:
        """Those from `after` on, up to `room` before the next stop line or junction."""
        approach = {lane.index: 0.0}
        last, ahead = lane, [stop for stop in self.stops.get(lane.index, ()) if stop[0] > after]
        while not ahead and len(onward := self.next[last.index]) == 1:
            if self._lanes[onward[0]].junction is not None or onward[0] in approach:
                break
            approach[onward[0]] = approach[last.index] + last.length
            last, ahead = self._lanes[onward[0]], self.stops.get(onward[0], [])
        stop_at, signal = ahead[0] if ahead else (last.length, None)
        distance = approach[last.index] + stop_at
        ways = {turn_of(angle): [*approach, *way] for way, angle in self._ways_after(last)}
        for s in np.arange(max(after, 0.0) + ROOM_BEHIND, min(lane.length, distance - room), _START_SPACING).tolist():
            yield _Start(lane.index, s, distance - s, signal, ways)

    def _ways_after(self, entry: Lane) -> Iterator[tuple[list[int], float]]:
        """The lanes through the junction after `entry`, and the change of heading, for each way through it."""
        for first in self.next[entry.index]:
            way = [first]
            while len(onward := self.next[way[-1]]) == 1 and onward[0] not in way:
                if self._lanes[onward[0]].junction is None:
                    break
                way += onward
            yield way, math.remainder(self._lanes[way[-1]].yaws[-1] - entry.yaws[-1], math.tau)


network_of = lru_cache(maxsize=8)(Network)
