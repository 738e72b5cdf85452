"""Writes the layout as OpenDRIVE 1.4."""

import cmath
from collections import defaultdict
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from tools.geometry import length_of
from tools.midtown.layout import LANE_WIDTH, Arm, Road, Way, lay_roads, ways_across
from tools.midtown.plan import Street
from tools.opendrive import Marks, add, add_lane, add_lanes, add_plan_view, as_text, new_map

_GUTTER_WIDTH = 0.5  # m
_PAVEMENT_WIDTH = 3.0  # m
_SOLID_APPROACH = 15.0  # m before a junction in which lines may not be crossed
_CROSSING = (1.0, 4.0)  # m past the stop line
_SIGNAL_SETBACK = 0.5  # m before the stop line
_FIRST_WAY_ID = 100
_LIGHT = {"name": "Signal_3Light_Post01", "type": "1000001", "dynamic": "yes"}
_STOP_SIGN = {"name": "Sign_Stop", "type": "206", "dynamic": "no"}


def opendrive(streets: Sequence[Street]) -> str:
    roads = lay_roads(streets)
    junctions: dict[int, list[Arm]] = defaultdict(list)
    for road in roads:
        for arm in (road.start, road.end):
            junctions[arm.junction].append(arm)
    lit = {junction for junction, arms in junctions.items() if any(arm.lanes > 1 for arm in arms)}
    ways = dict(enumerate((way for arms in junctions.values() for way in ways_across(arms)), start=_FIRST_WAY_ID))

    root = new_map("midtown")
    for road in roads:
        _street_road(root, road, lit)
    for number, way in ways.items():
        _way_road(root, number, way)
    controllers = {junction: _controllers(root, junction, junctions[junction]) for junction in sorted(lit)}
    for junction in sorted(junctions):
        _junction(root, junction, ways, controllers.get(junction, []))
    return as_text(root)


def _roadside() -> list[tuple[str, float, Marks]]:
    return [("shoulder", _GUTTER_WIDTH, [(0, "curb")]), ("sidewalk", _PAVEMENT_WIDTH, [(0, "none")])]


def _street_road(root: Element, road: Road, lit: set[int]) -> None:
    length = length_of(road.pieces)
    element = add(root, "road", name=road.street.name, length=length, id=road.id, junction=-1)
    link = add(element, "link")
    add(link, "predecessor", elementType="junction", elementId=road.start.junction)
    add(link, "successor", elementType="junction", elementId=road.end.junction)
    add(add(element, "type", s=0, type="town"), "speed", max=road.street.speed_limit, unit="km/h")
    add_plan_view(element, road.pieces)
    _street_lanes(add(add_lanes(element), "laneSection", s=0), road.street, length)
    objects, signals = add(element, "objects"), add(element, "signals")
    for arm, s in ((road.start, _SIGNAL_SETBACK), (road.end, length - _SIGNAL_SETBACK)):
        _crossing(objects, arm, s)
        _signal(signals, arm, s, _LIGHT if arm.junction in lit else _STOP_SIGN)


def _street_lanes(section: Element, street: Street, length: float) -> None:
    after_start, before_end = (_SOLID_APPROACH, "broken"), (length - _SOLID_APPROACH, "solid")

    def side(divider: Marks) -> list[tuple[int, tuple[str, float, Marks]]]:
        driving = [("driving", LANE_WIDTH, marks) for marks in [*[divider] * (street.lanes - 1), [(0, "none")]]]
        return list(enumerate([*driving, *_roadside()], start=1))

    left, centre, right = (add(section, tag) for tag in ("left", "center", "right"))
    for rank, lane in reversed(side([(0, "solid"), after_start])):
        add_lane(left, rank, *lane)
    no_overtaking = street.lanes > 1 or street.corners
    add_lane(centre, 0, "none", 0, [(0, "solid solid")] if no_overtaking else [(0, "solid"), after_start, before_end])
    for rank, lane in side([(0, "broken"), before_end]):
        add_lane(right, -rank, *lane)


def _signal_id(arm: Arm) -> int:
    return 2000 + 2 * arm.road + arm.is_end


def _crossing(objects: Element, arm: Arm, s: float) -> None:
    near, far = (distance + _SIGNAL_SETBACK for distance in _CROSSING)
    half = arm.lanes * LANE_WIDTH + _GUTTER_WIDTH
    pose = {"s": s, "t": 0, "zOffset": 0, "hdg": 0 if arm.is_end else cmath.pi, "orientation": "none"}
    crossing = add(objects, "object", id=_signal_id(arm) + 1000, name="Crosswalk", type="crosswalk", **pose)
    outline = add(crossing, "outline")
    for u, v in ((near, -half), (far, -half), (far, half), (near, half), (near, -half)):
        add(outline, "cornerLocal", u=u, v=v, z=0, height=0)


def _signal(signals: Element, arm: Arm, s: float, kind: dict[str, str]) -> None:
    """As in CARLA's towns, a signal governs no lane itself: the ways that it governs refer to it."""
    t = arm.lane_id(1, entering=True) * (arm.lanes * LANE_WIDTH + _GUTTER_WIDTH + _PAVEMENT_WIDTH)
    pose = {"s": s, "t": t, "zOffset": 0, "orientation": "+" if arm.is_end else "-"}
    signal = add(signals, "signal", id=_signal_id(arm), **pose, **kind, country="OpenDRIVE", subtype=-1, value=-1)
    add(signal, "validity", fromLane=0, toLane=0)


def _way_road(root: Element, number: int, way: Way) -> None:
    element = add(
        root, "road", name=f"Way {number}", length=length_of(way.pieces), id=number, junction=way.entry.junction
    )
    link = add(element, "link")
    for tag, arm in (("predecessor", way.entry), ("successor", way.exit)):
        add(link, tag, elementType="road", elementId=arm.road, contactPoint="end" if arm.is_end else "start")
    add_plan_view(element, way.pieces)
    section = add(add_lanes(element), "laneSection", s=0)
    add_lane(add(section, "center"), 0, "none", 0, [(0, "none")])
    right = add(section, "right")
    for place, lane in enumerate([("driving", LANE_WIDTH, [(0, "none")]), *(_roadside() if way.along_kerb else [])]):
        before = way.entry.lane_id(way.entry_rank + place, entering=True)
        after = way.exit.lane_id(way.exit_rank + place, entering=False)
        add_lane(right, -1 - place, *lane, links=(before, after))
    reference = add(add(element, "signals"), "signalReference", id=_signal_id(way.entry), s=0, t=0, orientation="+")
    add(reference, "validity", fromLane=-1, toLane=-1)


def _controllers(root: Element, junction: int, arms: Sequence[Arm]) -> list[int]:
    """One for the east-west arms and one for the north-south arms. Gives their ids."""
    ids = [4 * junction, 4 * junction + 1]
    for sequence, number in enumerate(ids):
        controller = add(root, "controller", name=f"Phase {number}", id=number, sequence=sequence)
        for arm in arms:
            if round(abs(arm.inward.imag)) == sequence:
                add(controller, "control", signalId=_signal_id(arm), type="")
    return ids


def _junction(root: Element, junction: int, ways: dict[int, Way], controllers: Sequence[int]) -> None:
    element = add(root, "junction", id=junction, name=f"Junction {junction}")
    own = {number: way for number, way in ways.items() if way.entry.junction == junction}
    for count, (number, way) in enumerate(own.items()):
        roads = {"incomingRoad": way.entry.road, "connectingRoad": number}
        connection = add(element, "connection", id=count, **roads, contactPoint="start")
        add(connection, "laneLink", **{"from": way.entry.lane_id(way.entry_rank, entering=True), "to": -1})
    for sequence, number in enumerate(controllers):
        add(element, "controller", id=number, type="0", sequence=sequence)
