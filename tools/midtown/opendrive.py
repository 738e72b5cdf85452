"""Writes the layout as OpenDRIVE 1.4."""

import cmath
from collections import defaultdict
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tools.midtown.geometry import Piece
from tools.midtown.layout import LANE_WIDTH, Arm, Road, Way, lay_roads, ways_across
from tools.midtown.plan import Street

_GUTTER_WIDTH = 0.5  # m
_PAVEMENT_WIDTH = 3.0  # m
_SOLID_APPROACH = 15.0  # m before a junction in which lines may not be crossed
_CROSSING = (1.0, 4.0)  # m past the stop line
_SIGNAL_SETBACK = 0.5  # m before the stop line
_FIRST_WAY_ID = 100
_GEO_REFERENCE = "+proj=tmerc +lat_0=0 +lon_0=0 +k=1 +x_0=0 +y_0=0 +datum=WGS84 +units=m +no_defs"
_LIGHT = {"name": "Signal_3Light_Post01", "type": "1000001", "dynamic": "yes"}
_STOP_SIGN = {"name": "Sign_Stop", "type": "206", "dynamic": "no"}

_Marks = Sequence[tuple[float, str]]  # where each type of marking begins


def opendrive(streets: Sequence[Street]) -> str:
    roads = lay_roads(streets)
    junctions: dict[int, list[Arm]] = defaultdict(list)
    for road in roads:
        for arm in (road.start, road.end):
            junctions[arm.junction].append(arm)
    lit = {junction for junction, arms in junctions.items() if any(arm.lanes > 1 for arm in arms)}
    ways = dict(enumerate((way for arms in junctions.values() for way in ways_across(arms)), start=_FIRST_WAY_ID))

    root = Element("OpenDRIVE")
    header = _add(root, "header", revMajor=1, revMinor=4, name="midtown", version=1, vendor="anticarla")
    _add(header, "geoReference").text = _GEO_REFERENCE
    for road in roads:
        _street_road(root, road, lit)
    for number, way in ways.items():
        _way_road(root, number, way)
    controllers = {junction: _controllers(root, junction, junctions[junction]) for junction in sorted(lit)}
    for junction in sorted(junctions):
        _junction(root, junction, ways, controllers.get(junction, []))
    indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add(parent: Element, tag: str, **attributes: float | str) -> Element:
    texts = {key: v if isinstance(v, str) else f"{round(v, 9) + 0:.12g}" for key, v in attributes.items()}
    return SubElement(parent, tag, texts)


def _length(pieces: Sequence[Piece]) -> float:
    return sum(piece.length for piece in pieces)


def _plan_view(road: Element, pieces: Sequence[Piece]) -> None:
    view = _add(road, "planView")
    for count, piece in enumerate(pieces):
        place = {"x": piece.start.real, "y": piece.start.imag, "hdg": cmath.phase(piece.direction)}
        geometry = _add(view, "geometry", s=_length(pieces[:count]), **place, length=piece.length)
        if piece.curvature:
            _add(geometry, "arc", curvature=piece.curvature)
        else:
            _add(geometry, "line")
    _add(_add(road, "elevationProfile"), "elevation", s=0, a=0, b=0, c=0, d=0)


def _lane_section(road: Element) -> Element:
    lanes = _add(road, "lanes")
    _add(lanes, "laneOffset", s=0, a=0, b=0, c=0, d=0)
    return _add(lanes, "laneSection", s=0)


def _lane(side: Element, lane_id: int, kind: str, width: float, marks: _Marks, links: Sequence[int] = ()) -> None:
    lane = _add(side, "lane", id=lane_id, type=kind, level="false")
    if links:
        link = _add(lane, "link")
        _add(link, "predecessor", id=links[0])
        _add(link, "successor", id=links[1])
    if lane_id:
        _add(lane, "width", sOffset=0, a=width, b=0, c=0, d=0)
    for start, mark in marks:
        colour, change = "white" if lane_id else "yellow", "both" if mark == "broken" else "none"
        _add(lane, "roadMark", sOffset=start, type=mark, color=colour, width=0.15, laneChange=change)


def _roadside() -> list[tuple[str, float, _Marks]]:
    return [("shoulder", _GUTTER_WIDTH, [(0, "curb")]), ("sidewalk", _PAVEMENT_WIDTH, [(0, "none")])]


def _street_road(root: Element, road: Road, lit: set[int]) -> None:
    length = _length(road.pieces)
    element = _add(root, "road", name=road.street.name, length=length, id=road.id, junction=-1)
    link = _add(element, "link")
    _add(link, "predecessor", elementType="junction", elementId=road.start.junction)
    _add(link, "successor", elementType="junction", elementId=road.end.junction)
    _add(_add(element, "type", s=0, type="town"), "speed", max=road.street.speed_limit, unit="km/h")
    _plan_view(element, road.pieces)
    _street_lanes(_lane_section(element), road.street, length)
    objects, signals = _add(element, "objects"), _add(element, "signals")
    for arm, s in ((road.start, _SIGNAL_SETBACK), (road.end, length - _SIGNAL_SETBACK)):
        _crossing(objects, arm, s)
        _signal(signals, arm, s, _LIGHT if arm.junction in lit else _STOP_SIGN)


def _street_lanes(section: Element, street: Street, length: float) -> None:
    after_start, before_end = (_SOLID_APPROACH, "broken"), (length - _SOLID_APPROACH, "solid")

    def side(divider: _Marks) -> list[tuple[int, tuple[str, float, _Marks]]]:
        driving = [("driving", LANE_WIDTH, marks) for marks in [*[divider] * (street.lanes - 1), [(0, "none")]]]
        return list(enumerate([*driving, *_roadside()], start=1))

    left, centre, right = (_add(section, tag) for tag in ("left", "center", "right"))
    for rank, lane in reversed(side([(0, "solid"), after_start])):
        _lane(left, rank, *lane)
    no_overtaking = street.lanes > 1 or street.corners
    _lane(centre, 0, "none", 0, [(0, "solid solid")] if no_overtaking else [(0, "solid"), after_start, before_end])
    for rank, lane in side([(0, "broken"), before_end]):
        _lane(right, -rank, *lane)


def _signal_id(arm: Arm) -> int:
    return 2000 + 2 * arm.road + arm.is_end


def _crossing(objects: Element, arm: Arm, s: float) -> None:
    near, far = (distance + _SIGNAL_SETBACK for distance in _CROSSING)
    half = arm.lanes * LANE_WIDTH + _GUTTER_WIDTH
    pose = {"s": s, "t": 0, "zOffset": 0, "hdg": 0 if arm.is_end else cmath.pi, "orientation": "none"}
    crossing = _add(objects, "object", id=_signal_id(arm) + 1000, name="Crosswalk", type="crosswalk", **pose)
    outline = _add(crossing, "outline")
    for u, v in ((near, -half), (far, -half), (far, half), (near, half), (near, -half)):
        _add(outline, "cornerLocal", u=u, v=v, z=0, height=0)


def _signal(signals: Element, arm: Arm, s: float, kind: dict[str, str]) -> None:
    """As in CARLA's towns, a signal governs no lane itself: the ways that it governs refer to it."""
    t = arm.lane_id(1, entering=True) * (arm.lanes * LANE_WIDTH + _GUTTER_WIDTH + _PAVEMENT_WIDTH)
    pose = {"s": s, "t": t, "zOffset": 0, "orientation": "+" if arm.is_end else "-"}
    signal = _add(signals, "signal", id=_signal_id(arm), **pose, **kind, country="OpenDRIVE", subtype=-1, value=-1)
    _add(signal, "validity", fromLane=0, toLane=0)


def _way_road(root: Element, number: int, way: Way) -> None:
    element = _add(
        root, "road", name=f"Way {number}", length=_length(way.pieces), id=number, junction=way.entry.junction
    )
    link = _add(element, "link")
    for tag, arm in (("predecessor", way.entry), ("successor", way.exit)):
        _add(link, tag, elementType="road", elementId=arm.road, contactPoint="end" if arm.is_end else "start")
    _plan_view(element, way.pieces)
    section = _lane_section(element)
    _lane(_add(section, "center"), 0, "none", 0, [(0, "none")])
    right = _add(section, "right")
    for place, lane in enumerate([("driving", LANE_WIDTH, [(0, "none")]), *(_roadside() if way.along_kerb else [])]):
        before = way.entry.lane_id(way.entry_rank + place, entering=True)
        after = way.exit.lane_id(way.exit_rank + place, entering=False)
        _lane(right, -1 - place, *lane, links=(before, after))
    reference = _add(_add(element, "signals"), "signalReference", id=_signal_id(way.entry), s=0, t=0, orientation="+")
    _add(reference, "validity", fromLane=-1, toLane=-1)


def _controllers(root: Element, junction: int, arms: Sequence[Arm]) -> list[int]:
    """One for the east-west arms and one for the north-south arms. Gives their ids."""
    ids = [4 * junction, 4 * junction + 1]
    for sequence, number in enumerate(ids):
        controller = _add(root, "controller", name=f"Phase {number}", id=number, sequence=sequence)
        for arm in arms:
            if round(abs(arm.inward.imag)) == sequence:
                _add(controller, "control", signalId=_signal_id(arm), type="")
    return ids


def _junction(root: Element, junction: int, ways: dict[int, Way], controllers: Sequence[int]) -> None:
    element = _add(root, "junction", id=junction, name=f"Junction {junction}")
    own = {number: way for number, way in ways.items() if way.entry.junction == junction}
    for count, (number, way) in enumerate(own.items()):
        roads = {"incomingRoad": way.entry.road, "connectingRoad": number}
        connection = _add(element, "connection", id=count, **roads, contactPoint="start")
        _add(connection, "laneLink", **{"from": way.entry.lane_id(way.entry_rank, entering=True), "to": -1})
    for sequence, number in enumerate(controllers):
        _add(element, "controller", id=number, type="0", sequence=sequence)
