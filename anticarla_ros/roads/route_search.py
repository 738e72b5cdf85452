"""Finds routes by what they contain: a kind of junction, a turn, lanes, a bend or a lane change."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Manoeuvre, Route
from anticarla_ros.roads.content import RouteContent
from anticarla_ros.roads.content_checks import is_intersection, kinds_of, suits, ways_into
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.generation import ROOM_AFTER, ROOM_BEHIND, check_request, generate_route, network_of
from anticarla_ros.roads.lanes import Floats, Lane, bend_of, distances_along
from anticarla_ros.roads.road_map import RoadMap
from anticarla_ros.roads.waypoints import route_between

_DEFAULT_PLACES = (60.0, 40.0, 25.0, 12.0)  # m; without `at`, the first that the map has room for
_DEFAULT_RADIUS = 1000.0  # m
_ANCHOR_SPACING = 10  # points, which are about a metre apart
_CHANGE_LENGTH = 30.0  # m
_CHANGE_LEAD = 45.0  # m from the start of a lane change to the junction after it
_BEND_LENGTH = 10.0  # m over which a radius is measured
_STRAIGHT = math.radians(5)
_ROOM_TO_STOP = 10.0  # m
_MAX_LANES_BEHIND = 5000


class _Path(NamedTuple):
    """Points along lanes: the lane of each, its place among that lane's points, and its position."""

    lanes: NDArray[np.intp]
    places: NDArray[np.intp]
    points: Floats

    def part(self, chosen: slice) -> "_Path":
        return _Path(self.lanes[chosen], self.places[chosen], self.points[chosen])


def _joined(paths: Sequence[_Path]) -> _Path:
    return _Path(*(np.concatenate(column) for column in zip(*paths, strict=True)))


def _path_of(lanes: Sequence[Lane]) -> _Path:
    return _joined([_Path(np.full(len(each.s), each.index), np.arange(len(each.s)), each.centre) for each in lanes])


def find_route(road_map: RoadMap, content: RouteContent, number: int, length: float) -> Route:
    """Routes 1, 2, 3 and so on are the matching places of the town in a fixed order, over and over."""
    if not content.stated:
        return generate_route(road_map, number, length)
    check_request(number, length)
    if content.junction == "none" and content.needs_junction:
        raise MapError("a route with `junction: none` has no turn, arms or cross_traffic; remove one of them")
    if (content.at or 0.0) >= length:
        raise MapError(
            f"`at` is {content.at:g} m, past the end of a route of {length:g} m; lower it, or lengthen the route"
        )
    for search in _searches(road_map, content, length):
        if route := search.route(number):
            return route
    raise MapError(_refusal(road_map, content, length))


def _searches(road_map: RoadMap, content: RouteContent, length: float) -> Iterator["_Search"]:
    places = [content.at] if content.at else [at for at in _DEFAULT_PLACES if at < length] or [length / 2]
    has_feature = content.needs_junction or content.needs_bend or content.changes_lane
    return (_search(road_map, content, at, length) for at in (places if has_feature else places[:1]))


def _refusal(road_map: RoadMap, content: RouteContent, length: float) -> str:
    def exists(wanted: RouteContent, metres: float) -> bool:
        return any(search.route(1) for search in _searches(road_map, wanted, metres))

    problem = f"{road_map.town.name} has no route of {length:g} m with {content}"
    kinds = sorted({kind for movement in road_map.movements for kind in kinds_of(road_map, movement)})
    if content.needs_junction and (not kinds or content.junction not in (None, "any", *kinds)):
        return f"{problem}; " + (f"its junctions are: {', '.join(kinds)}" if kinds else "it has no junctions")
    shorter = (content.at or _DEFAULT_PLACES[-1]) + _CHANGE_LENGTH + 1.0
    fixes = [f"`{name}`" for name in content.stated if exists(replace(content, **{name: None}), length)]
    if shorter < length and exists(content, shorter):
        fixes.append(f"`length` ({shorter:g} m works)")
    return f"{problem}; " + (f"change {' or '.join(fixes)}" if fixes else "ask for less, or use another map")


class _Search:
    """Tries the places of a town in a shuffled order, and only as many as it has to."""

    def __init__(self, road_map: RoadMap, content: RouteContent, at: float, length: float) -> None:
        self._map, self._content, self._at, self._length = road_map, content, at, length
        self._lanes, self._network = road_map.lanes, network_of(road_map)
        self._suits = cache(lambda index: suits(road_map, content, self._lanes[index]))
        anchors = list(self._anchors())
        shuffled = (anchors[index] for index in np.random.default_rng(0).permutation(len(anchors)))
        self._untried = (anchor for anchor in shuffled if self._layout(*anchor))
        self._found: list[tuple[list[int], int]] = []

    def route(self, number: int) -> Route | None:
        self._found += itertools.islice(self._untried, max(number - len(self._found), 0) if number else None)
        layout = self._layout(*self._found[(number - 1) % len(self._found)]) if self._found else None
        return layout and route_between(str(number), *layout, layout[2] + self._length)

    def _anchors(self) -> Iterator[tuple[list[int], int]]:
        """The places that could be `at`: the lanes from there on, and a point of the first."""
        usable = self._network.next
        if self._content.needs_junction:
            for movement in self._map.movements:
                ways = ways_into(self._map, self._content, movement)
                yield from (
                    ([movement.entry or 0, *way], -1) for way in ways if {movement.entry, *way} <= usable.keys()
                )
            return
        for lane in (self._lanes[index] for index in usable):
            if is_intersection(self._map, lane):
                continue
            if self._content.needs_bend:
                onward = _path_of(self._network.straight_on([lane.index], lane.length + 2 * _BEND_LENGTH))
                bent = self._bent(onward)[: len(lane.s)]
                yield from (([lane.index], at) for at in np.flatnonzero(np.diff(bent, prepend=False) & bent).tolist())
                # A ring has no place at which its bend begins.
                if lane.index in lane.successors and bent.all():
                    yield [lane.index], len(lane.s) // 2
            elif self._content.changes_lane or self._suits(lane.index):
                yield from (([lane.index], at) for at in range(0, len(lane.s), _ANCHOR_SPACING))

    def _layout(self, way: list[int], point: int) -> tuple[Floats, NDArray[np.int_], float] | None:
        """The points and manoeuvres of the route by an anchor, and where on them it starts; None if it does not fit."""
        content, first = self._content, self._lanes[way[0]]
        point %= len(first.s)
        rest = self._length - self._at + ROOM_AFTER
        after = _path_of(self._network.straight_on(way, first.s[point] + rest)).part(slice(point, None))
        lead = _CHANGE_LEAD if content.changes_lane and content.needs_junction else 0.0
        before = self._behind(first, point, lead if content.changes_lane else self._at + ROOM_BEHIND)
        if before is None or distances_along(after.points)[-1] < rest or lead > self._at:
            return None
        path, anchor, changing = _joined([before, after]), len(before.lanes), slice(0)
        if content.changes_lane:
            changed = self._with_lane_change(path, self._at - lead + ROOM_BEHIND)
            if changed is None or self._at - lead + _CHANGE_LENGTH > self._length:
                return None
            path, changing = changed
            anchor += changing.start
        s = distances_along(path.points)
        start = s.item(anchor) - self._at
        end = anchor if content.needs_junction else s.searchsorted(start + self._length)
        stretch = slice(s.searchsorted(start), end)
        own_lane = slice(stretch.start, changing.start if content.changes_lane else end)
        if start < 0 or not all(map(self._suits, np.unique(path.lanes[own_lane]).tolist())):
            return None
        if not self._is_clear(path.part(stretch)) or not self._has_shape(path, stretch, anchor):
            return None
        in_junction = np.array([lane.junction is not None for lane in self._lanes])[path.lanes]
        manoeuvres = np.where(in_junction, Manoeuvre.STRAIGHT, Manoeuvre.FOLLOW_LANE)
        manoeuvres[changing] = Manoeuvre.CHANGE_LEFT if content.lane_change == "left" else Manoeuvre.CHANGE_RIGHT
        return path.points, manoeuvres, start

    def _behind(self, lane: Lane, point: int, distance: float) -> _Path | None:
        """The straightest way that leads to a point, `distance` long and without that point."""
        lanes, covered = [lane], lane.s.item(point)
        while covered < distance:
            earlier = [self._lanes[index] for index in lanes[-1].predecessors if index in self._network.next]
            if not earlier or len(lanes) > _MAX_LANES_BEHIND:
                return None
            lanes.append(min(earlier, key=bend_of))
            covered += lanes[-1].length
        path = _path_of(lanes[::-1])
        s = distances_along(path.points)
        end = len(s) - len(lane.s) + point
        return path.part(slice(max(s.searchsorted(s[end] - distance, "right") - 1, 0), end))

    def _with_lane_change(self, path: _Path, run_up: float) -> tuple[_Path, slice] | None:
        """A path whose first metres change over from the next lane, after `run_up` metres on that one."""
        s = distances_along(path.points)
        count = int(s.searchsorted(_CHANGE_LENGTH)) + 1
        origins: list[tuple[Lane, int]] = []
        for index, place in zip(path.lanes[:count].tolist(), path.places[:count].tolist(), strict=True):
            lane = self._lanes[index]
            to_left = self._content.lane_change == "left"
            origin, marking = (lane.right, lane.right_marking) if to_left else (lane.left, lane.left_marking)
            if origin not in self._network.next or not marking.is_crossable or is_intersection(self._map, lane):
                return None
            origins.append((self._lanes[origin], place))
        before = self._behind(*origins[0], run_up)
        if before is None or len(origins) < count:
            return None
        points = path.points.copy()
        share = (1 + np.cos(np.pi * s[:count] / s[count - 1])) / 2
        points[:count] += ([lane.centre[place] for lane, place in origins] - points[:count]) * share[:, None]
        return _joined([before, path._replace(points=points)]), slice(len(before.lanes), len(before.lanes) + count)

    def _is_clear(self, stretch: _Path) -> bool:
        """Whether the start has room to stop, and no junction comes where none should."""
        content, s = self._content, distances_along(stretch.points)
        free = _ROOM_TO_STOP if content.junction is None and not content.needs_junction else math.inf
        if content.needs_bend or content.changes_lane:
            free = max(free, self._at)
        for index in np.unique(stretch.lanes[s < free]).tolist():
            lane, places = self._lanes[index], stretch.places[(stretch.lanes == index) & (s < free)]
            low, high = lane.s[places.min()], lane.s[places.max()]
            stops = [at for at, _ in self._network.stops.get(index, ()) if low <= at <= high]
            if stops or is_intersection(self._map, lane):
                return False
        return len(s) > 0

    def _has_shape(self, path: _Path, stretch: slice, anchor: int) -> bool:
        if self._content.curve == "straight":
            return bool(np.ptp(self._yaws(path.part(stretch))) < _STRAIGHT)
        if not self._content.needs_bend:
            return True
        if self._content.needs_junction:
            return bool(self._bent(path.part(stretch)).any())
        bent = self._bent(path)
        return bool(bent[anchor] and (not bent[anchor - 3] or bent[stretch].all()))

    def _yaws(self, path: _Path) -> Floats:
        yaws = np.empty(len(path.lanes))
        for index in np.unique(path.lanes).tolist():
            yaws[path.lanes == index] = self._lanes[index].yaws[path.places[path.lanes == index]]
        return np.unwrap(yaws)

    def _bent(self, path: _Path) -> NDArray[np.bool_]:
        """Whether the next metres after each point bend as is asked. Turns in junctions are no bends."""
        s, yaws = distances_along(path.points), self._yaws(path)
        turns = np.array([np.interp(s + _BEND_LENGTH * share, s, yaws) - yaws for share in (0.25, 1.0)])
        curvatures = turns / np.array([[0.25], [1.0]]) / _BEND_LENGTH
        sides = {"left": (1,), "right": (-1,)}.get(self._content.curve or "", (1, -1))
        least = 0.999 / (self._content.radius or _DEFAULT_RADIUS)
        bent = np.any([(side * curvatures >= least).all(axis=0) for side in sides], axis=0)
        crossings = [
            index for index in np.unique(path.lanes).tolist() if is_intersection(self._map, self._lanes[index])
        ]
        turning = np.concatenate([[0], np.cumsum(np.isin(path.lanes, crossings))])
        return np.asarray(bent & (turning[s.searchsorted(s + _BEND_LENGTH)] == turning[:-1]))


_search = lru_cache(maxsize=64)(_Search)
