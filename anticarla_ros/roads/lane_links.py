"""Joins driving lanes by the file's links.

A link counts from whichever side declares it. Files often have a wrong `contactPoint`, so that is not read: the lanes'
directions and positions tell which ends are meant.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from anticarla_ros.roads.lane_tracing import TracedLane, is_sliver
from anticarla_ros.roads.lanes import Floats, Lane
from anticarla_ros.roads.locator import HEIGHT_TOLERANCE
from anticarla_ros.roads.opendrive import Document
from anticarla_ros.roads.road import Road

_MAX_GAP = 1.0  # m
_MAX_GUESSED_GAP = 0.3  # m
_MAX_MENDED_GAP = 2.0  # m, and twice that in a junction
_MENDED_LENGTH = 20.0  # m
_MAX_ANGLE = math.radians(45)
_TAPERED = 2.0  # m; a lane that is narrower at its end is often linked to the lane beside it


class _End(NamedTuple):
    """One end of a lane section: that with the higher s if `is_last`."""

    road: Road
    section: int
    is_last: bool


class _Node(NamedTuple):
    road: Road
    section: int
    lane: int
    forward: bool


@dataclass(frozen=True, eq=False)
class _Link:
    """Says that a lane at one of some ends joins a lane at one of some others. Lane 0 stands for no lane."""

    ends: tuple[Sequence[_End], Sequence[_End]]
    lanes: tuple[int, int]
    names: tuple[str, str]
    line: int


def link_lanes(document: Document, traced: Sequence[TracedLane]) -> list[TracedLane]:
    """The same lanes, with their successors and predecessors."""
    linker = _Linker(document, traced)
    successors: dict[int, list[Lane]] = defaultdict(list)
    predecessors: dict[int, list[int]] = defaultdict(list)
    for before, after in sorted(linker.pairs):
        successors[before].append(traced[after].lane)
        predecessors[after].append(before)

    def order(lane: Lane) -> tuple[int, int, int]:
        return lane.road_id, lane.section_id, -lane.index

    return [
        replace(
            each,
            lane=replace(
                _bent(each.lane, linker.shifts),
                successors=tuple(lane.index for lane in sorted(successors[index], key=order)),
                predecessors=tuple(predecessors[index]),
            ),
        )
        for index, each in enumerate(traced)
    ]


def _bent(lane: Lane, shifts: dict[tuple[int, int], Floats]) -> Lane:
    """With its first or last point shifted, and the points near it by less."""
    for end in (0, -1):
        if (shift := shifts.get((lane.index, end))) is not None:
            length = min(lane.length, _MENDED_LENGTH)
            phase = np.pi * np.minimum(np.abs(lane.s - lane.s[end]) / length, 1.0)
            slopes = np.sin(phase) * np.pi / 2 / length * (1 if end else -1)
            turns = np.angle(1 + slopes * complex(*shift[:2]) * np.exp(-1j * lane.yaws))
            lane = replace(lane, centre=lane.centre + np.outer((1 + np.cos(phase)) / 2, shift), yaws=lane.yaws + turns)
    return lane


class _Linker:
    def __init__(self, document: Document, traced: Sequence[TracedLane]) -> None:
        self._document = document
        self._driving = {
            _Node(each.road, each.lane.section_id, each.record.id, each.forward): each.lane
            for each in traced
            if each.lane.kind == "driving"
        }
        links = [*self._road_links(), *self._junction_links()]
        self._onward: dict[_Node, list[tuple[_Node, _Link]]] = defaultdict(list)
        for link in links:
            for before, after in self._steps(link):
                self._onward[before].append((after, link))
        self.pairs: set[tuple[int, int]] = set()
        self.shifts: dict[tuple[int, int], Floats] = {}
        followed: set[_Link] = set()
        for node, lane in self._driving.items():
            for successor, through in self._reached(node):
                if _joins(lane, successor, _MAX_GAP):
                    self.pairs.add((lane.index, successor.index))
                    followed.update(through)
        self._guess([link for link in links if link.lanes == (0, 0)])
        for link in links:
            if link not in followed and link.lanes != (0, 0):
                self._mend_or_explain(link)

    def _road_links(self) -> Iterator[_Link]:
        for road in self._document.roads.values():
            for number, is_last in itertools.product(range(len(road.sections)), (False, True)):
                end = _End(road, number, is_last)
                name, others, line = self._beyond(end)
                if others:
                    yield _Link(([end], others), (0, 0), (road.name, name), line)
                    for lane in road.sections[number].lanes.values():
                        for other in lane.successors if is_last else lane.predecessors:
                            yield _Link(([end], others), (lane.id, other), (road.name, name), lane.line)

    def _beyond(self, end: _End) -> tuple[str, list[_End], int]:
        """The road after an end, those of its ends that may be meant, and the line that says so."""
        road, neighbour = end.road, end.section + (1 if end.is_last else -1)
        if 0 <= neighbour < len(road.sections):
            return road.name, [_End(road, neighbour, not end.is_last)], road.line
        link = road.successor if end.is_last else road.predecessor
        if link is None:
            return "", [], road.line
        if not link.is_junction and link.name in self._document.roads:
            return link.name, _ends_of(self._document.roads[link.name]), link.line
        if not link.is_junction or link.name not in self._document.junctions:
            subject = f"the link from road {road.name} to {'junction' if link.is_junction else 'road'} {link.name}"
            self._document.omit(link.line, subject, "left out, because the map lacks what it names")
        return "", [], link.line

    def _junction_links(self) -> Iterator[_Link]:
        roads = self._document.roads
        for each in self._document.connections:
            first, second = each.roads
            if first in roads and second in roads:
                yield _Link((_ends_of(roads[first]), _ends_of(roads[second])), each.lanes, each.roads, each.line)
            else:
                subject = f"the link from road {first} to road {second} in junction {each.junction}"
                self._document.omit(each.line, subject, "left out, because the map lacks what it names")

    def _steps(self, link: _Link) -> Iterator[tuple[_Node, _Node]]:
        sides = list(zip(link.ends, link.lanes, strict=True))
        for (exits, source), (entries, target) in (sides, sides[::-1]):
            for out, into in itertools.product(exits, entries):
                before = _Node(out.road, out.section, source, out.is_last)
                after = _Node(into.road, into.section, target, not into.is_last)
                if self._is_passable(before) and self._is_passable(after):
                    yield before, after

    def _is_passable(self, node: _Node) -> bool:
        section = node.road.sections[node.section]
        record = section.lanes.get(node.lane)
        return node in self._driving or (
            is_sliver(section) and record is not None and node.forward in record.directions
        )

    def _reached(self, start: _Node) -> Iterator[tuple[Lane, list[_Link]]]:
        """The lanes that follow, looking through slivers, each with the links that lead there."""
        pending: list[tuple[_Node, list[_Link]]] = [(start, [])]
        seen = {start}
        for node, through in pending:
            steps = self._onward.get(node, ())
            for after in dict.fromkeys(after for after, _ in steps):
                links = [*through, *(link for other, link in steps if other == after)]
                if after in self._driving:
                    yield self._driving[after], links
                elif after not in seen:
                    seen.add(after)
                    pending.append((after, links))

    def _guess(self, links: Sequence[_Link]) -> None:
        """Joins lanes that meet exactly where their roads are linked, if the file leaves one of them loose."""
        leaving, entered = ({pair[side] for pair in self.pairs} for side in (0, 1))
        for link in links:
            for exits, entries in (link.ends, link.ends[::-1]):
                for lane, successor in itertools.product(self._at(exits, True), self._at(entries, False)):
                    pair = lane.index, successor.index
                    is_loose = lane.index not in leaving or successor.index not in entered
                    if is_loose and pair not in self.pairs and _joins(lane, successor, _MAX_GUESSED_GAP):
                        self.pairs.add(pair)
                        subject = _subject((lane.lane_id, successor.lane_id), (lane.road_name, successor.road_name))
                        problem = "added, because the lanes meet and their roads are linked"
                        self._document.omit(link.line, subject, problem, minor=True)

    def _at(self, ends: Sequence[_End], leaving: bool, only: int | None = None) -> list[Lane]:
        """The driving lanes that leave, or else enter, their sections at some ends."""
        nodes = [
            _Node(end.road, end.section, lane, end.is_last == leaving)
            for end in ends
            for lane in (end.road.sections[end.section].lanes if only is None else [only])
        ]
        return [self._driving[node] for node in nodes if node in self._driving]

    def _mend_or_explain(self, link: _Link) -> None:
        sides = list(zip(link.ends, link.lanes, strict=True))
        records = [[end.road.sections[end.section].lanes.get(lane) for end in ends] for ends, lane in sides]
        if not any(record and record.kind in ("driving", "bidirectional") for side in records for record in side):
            return
        found = [(self._at(ends, True, lane), self._at(ends, False, lane)) for ends, lane in sides]
        pairs = [*itertools.product(found[0][0], found[1][1]), *itertools.product(found[1][0], found[0][1])]
        subject, minor = _subject(link.lanes, link.names), False
        if not all(any(side) for side in records):
            problem = "left out, because the map lacks what it names"
        elif not all(leaving or entering for leaving, entering in found):
            problem, minor = "left out, because one of the lanes is not driven", True
        elif not pairs:
            problem = "left out, because the lanes run in opposite directions"
        else:
            lane, successor = min(pairs, key=lambda pair: _gap(*pair))
            subject += f" ({_gap(lane, successor):.1f} m apart)"
            problem = f"left out, because the lanes do not meet within {_MAX_GAP:g} m and 45 degrees"
            if min(lane.widths[-1], successor.widths[0]) < _TAPERED and _joins(lane, successor, 2 * _TAPERED):
                problem, minor = "read as a lane change, because one of the lanes tapers away", True
            elif self._mend(lane, successor):
                problem = "the lanes do not meet, so one of them is bent to the other"
        self._document.omit(link.line, subject, problem, minor=minor)

    def _mend(self, lane: Lane, successor: Lane) -> bool:
        """Joins two lanes by shifting an end that has no other link. A junction's lane is tried first."""
        ends = sorted([(lane, -1, successor), (successor, 0, lane)], key=lambda end: end[0].junction is None)
        for moved, end, fixed in ends:
            reach = min(_MAX_MENDED_GAP * (1 if moved.junction is None else 2), moved.length / 3)
            is_loose = all(pair[end + 1] != moved.index for pair in self.pairs)
            if is_loose and (fixed.index, -1 - end) not in self.shifts and _joins(lane, successor, reach):
                self.shifts[moved.index, end] = fixed.centre[-1 - end] - moved.centre[end]
                self.pairs.add((lane.index, successor.index))
        return (lane.index, successor.index) in self.pairs


def _subject(lanes: tuple[int, int], roads: tuple[str, str]) -> str:
    return f"the link between lane {lanes[0]} of road {roads[0]} and lane {lanes[1]} of road {roads[1]}"


def _ends_of(road: Road) -> list[_End]:
    return [_End(road, 0, False), _End(road, len(road.sections) - 1, True)]


def _gap(lane: Lane, successor: Lane) -> float:
    return math.dist(lane.centre[-1, :2], successor.centre[0, :2])


def _joins(lane: Lane, successor: Lane, max_gap: float) -> bool:
    if _gap(lane, successor) >= max_gap or abs(lane.centre[-1, 2] - successor.centre[0, 2]) > HEIGHT_TOLERANCE:
        return False
    is_a_stub = lane is successor and lane.length < 2 * max_gap
    return not is_a_stub and abs(math.remainder(successor.yaws[0] - lane.yaws[-1], math.tau)) < _MAX_ANGLE
