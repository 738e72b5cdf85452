"""Writes the bundled town `motorway`: `python -m tools.motorway`, from the project's root.

It has three lanes and a hard shoulder each way. Eastbound, an exit leads to a slip road, which comes back as an entry.
Points are complex numbers, x + yj, in metres. Distances are along the middle of the central reservation.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from tools.geometry import Piece, between, length_of, rounded
from tools.opendrive import Cubic, add, add_lane, add_lanes, add_plan_view, as_text, new_map

_LEGS = ((1150, 0), (1650, 20), (550, -15), (300, 5))  # m, and degrees left of east
_RADIUS = 800.0  # m
_LIMIT, _SLIP_LIMIT = 130, 80  # km/h
_HALF_MEDIAN, _LANE, _SHOULDER = 2.0, 3.75, 3.0  # m wide
_EXIT, _ENTRY = 1620.0, 2100.0  # m at which the slip road leaves, and has joined
_SLOWING, _SPEEDING_UP, _TAPER = 150.0, 220.0, 64.0  # m of the fourth lane
_FORK = 50.0  # m of each junction
_SLIP_RADIUS, _SLIP_ANGLE, _SLIP_OFFSET = 250.0, math.radians(14), 24.0  # m, rad, m
_ROUTE_1 = "road=1 lane=-3 s=250"  # leaves room for traffic behind the ego
_BEFORE, _MIDDLE, _AFTER, _SLIP = 1, 2, 3, 4  # ids of roads
_EXIT_JUNCTION, _ENTRY_JUNCTION = 1000, 1001


@dataclass(frozen=True)
class _Lane:
    """A lane keeps its `name` from one section to the next, even where its id changes."""

    name: str
    kind: str
    width: float | Cubic
    mark: str


_Side = Sequence[_Lane]  # from the middle outwards
_HARD_SHOULDER = _Lane("shoulder", "shoulder", _SHOULDER, "none")
_INNER = (
    _Lane("median", "median", _HALF_MEDIAN, "solid"),
    _Lane("fast", "driving", _LANE, "broken"),
    _Lane("middle", "driving", _LANE, "broken"),
)
_THROUGH = (*_INNER, _Lane("slow", "driving", _LANE, "solid"))
_PLAIN = (*_THROUGH, _HARD_SHOULDER)
_SLIP_LANES = (_Lane("slip", "driving", _LANE, "solid"), _HARD_SHOULDER)


def _widened(start: float, end: float) -> _Side:
    """A carriageway with a fourth lane, whose width goes smoothly from `start` to `end`."""
    change = end - start
    fourth = _Lane("slip", "driving", (start, 0, 3 * change / _TAPER**2, -2 * change / _TAPER**3), "solid")
    return (*_INNER, _Lane("slow", "driving", _LANE, "broken"), fourth, _HARD_SHOULDER)


_WIDE = _widened(_LANE, _LANE)


def opendrive() -> str:
    corners = [0j]
    for length, heading in _LEGS:
        corners.append(corners[-1] + cmath.rect(length, math.radians(heading)))
    line = rounded(corners, _RADIUS)
    root = new_map("motorway")
    add(root[0], "userData", code="anticarla:route:1", value=_ROUTE_1)
    _carriageways(root, line)
    _slip_road(root, line)
    through = {-2: -2, -3: -3, -4: -4}
    back = {2: 2, 3: 3, 4: 4}
    exits = [(_BEFORE, 100, "start", through), (_MIDDLE, 100, "end", back), (_BEFORE, 101, "start", {-5: -1})]
    entries = [(_MIDDLE, 102, "start", through), (_AFTER, 102, "end", back), (_SLIP, 103, "start", {-1: -1})]
    for number, name, connections in ((_EXIT_JUNCTION, "Exit", exits), (_ENTRY_JUNCTION, "Entry", entries)):
        junction = add(root, "junction", id=number, name=name)
        for count, (incoming, connecting, contact, lanes) in enumerate(connections):
            roads = {"incomingRoad": incoming, "connectingRoad": connecting}
            connection = add(junction, "connection", id=count, **roads, contactPoint=contact)
            for source, target in lanes.items():
                add(connection, "laneLink", **{"from": source, "to": target})
    return as_text(root)


def _carriageways(root: Element, line: Sequence[Piece]) -> None:
    road = _road(root, _BEFORE, between(line, 0, _EXIT), None, _EXIT_JUNCTION)
    opening = _EXIT - _SLOWING - _TAPER
    _sections(road, {0: _PLAIN, opening: _widened(0, _LANE), opening + _TAPER: _WIDE})
    road = _road(root, _MIDDLE, between(line, _EXIT + _FORK, _ENTRY - _FORK), _EXIT_JUNCTION, _ENTRY_JUNCTION)
    _sections(road, {0: _PLAIN})
    road = _road(root, _AFTER, between(line, _ENTRY, math.inf), _ENTRY_JUNCTION, None)
    _sections(road, {0: _WIDE, _SPEEDING_UP: _widened(_LANE, 0), _SPEEDING_UP + _TAPER: _PLAIN})
    road = _road(root, 100, between(line, _EXIT, _EXIT + _FORK), _BEFORE, _MIDDLE, _EXIT_JUNCTION)
    _sections(road, {0: _THROUGH}, _THROUGH, _THROUGH)
    road = _road(root, 102, between(line, _ENTRY - _FORK, _ENTRY), _MIDDLE, _AFTER, _ENTRY_JUNCTION)
    _sections(road, {0: _THROUGH}, _THROUGH, _THROUGH)


def _slip_road(root: Element, line: Sequence[Piece]) -> None:
    (straight,) = between(line, _EXIT, _ENTRY)
    cut = _SLIP_RADIUS * math.tan(_SLIP_ANGLE / 2)
    away = cut + _SLIP_OFFSET / math.tan(_SLIP_ANGLE) - 1j * _SLIP_OFFSET
    shape = [0, cut, away, straight.length - away.conjugate(), straight.length - cut, straight.length]
    edge = -1j * (_HALF_MEDIAN + 3 * _LANE)
    slip = rounded([straight.start + straight.direction * (edge + point) for point in shape], _SLIP_RADIUS)
    joining = length_of(slip) - _FORK
    road = _road(root, _SLIP, between(slip, _FORK, joining), _EXIT_JUNCTION, _ENTRY_JUNCTION, limit=_SLIP_LIMIT)
    _sections(road, {0: _SLIP_LANES}, two_way=False)
    road = _road(root, 101, between(slip, 0, _FORK), _BEFORE, _SLIP, _EXIT_JUNCTION)
    _sections(road, {0: _SLIP_LANES}, _WIDE, _SLIP_LANES, two_way=False)
    road = _road(root, 103, between(slip, joining, math.inf), _SLIP, _AFTER, _ENTRY_JUNCTION)
    _sections(road, {0: _SLIP_LANES}, _SLIP_LANES, _WIDE, two_way=False)


def _road(
    root: Element,
    number: int,
    pieces: Sequence[Piece],
    before: int | None,
    after: int | None,
    junction: int = -1,
    *,
    limit: int = _LIMIT,
) -> Element:
    """A road lies between two junctions, and a road in a junction between two roads."""
    name = "Motorway" if limit == _LIMIT else "Slip road"
    road = add(root, "road", name=name, length=length_of(pieces), id=number, junction=junction)
    link = add(road, "link")
    for tag, other, contact in (("predecessor", before, "end"), ("successor", after, "start")):
        if other is not None and junction < 0:
            add(link, tag, elementType="junction", elementId=other)
        elif other is not None:
            add(link, tag, elementType="road", elementId=other, contactPoint=contact)
    add(add(road, "type", s=0, type="motorway"), "speed", max=limit, unit="km/h")
    add_plan_view(road, pieces)
    return road


def _sections(
    road: Element, eastbound: dict[float, _Side], before: _Side = (), after: _Side = (), *, two_way: bool = True
) -> None:
    """`eastbound` has the lanes from each distance on. `before` and `after` are those of the roads that it links to."""
    lanes = add_lanes(road)
    sides = [before, *eastbound.values(), after]
    for place, s in enumerate(eastbound, start=1):
        section = add(lanes, "laneSection", s=s)
        neighbours = (sides[place - 1], sides[place + 1])
        if two_way:
            left = add(section, "left")
            for rank, lane in reversed(list(enumerate(_PLAIN, start=1))):
                links = [rank if side else None for side in neighbours]
                add_lane(left, rank, lane.kind, lane.width, [(0, lane.mark)], links)
        add_lane(add(section, "center"), 0, "none", 0, [(0, "none")])
        right = add(section, "right")
        for rank, lane in enumerate(sides[place], start=1):
            links = [{other.name: -n for n, other in enumerate(side, start=1)}.get(lane.name) for side in neighbours]
            add_lane(right, -rank, lane.kind, lane.width, [(0, lane.mark)], links)


if __name__ == "__main__":
    (Path(__file__).resolve().parents[1] / "anticarla_ros/roads/towns/motorway.xodr").write_text(opendrive(), "utf-8")
