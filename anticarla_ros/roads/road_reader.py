"""Reads one <road> element: its reference line, lanes, markings and speed records."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element

from anticarla_ros.roads.curves import CubicCurve, Cubics, Geometry, ReferenceLine, Spiral, in_order
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lanes import NO_LIMIT, Marking, MarkingType
from anticarla_ros.roads.omissions import Omission
from anticarla_ros.roads.road import LaneRecord, Limits, Road, RoadLink, Section
from anticarla_ros.roads.xml_tree import line_of, optional_number, required_number, required_text, whole_number

METRES_A_SECOND = {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704}
_MAX_LANES = 100  # in one section
_MAX_TURN = 1000.0  # rad in one spiral
_MAX_LENGTH_ERROR = 1.0  # m
_MIN_GEOMETRY = 1e-6  # m
_DRIVEN = "driving entry exit onramp offramp connectingramp sliplane mwyentry mwyexit"
_KINDS = dict.fromkeys(_DRIVEN.split(), "driving") | {"walking": "sidewalk"}
_NOT_FOR_CARS = set(
    "none sidewalk shoulder border stop restricted parking median biking curb shared tram rail bidirectional".split()  # noqa: SIM905
)
_CARS = {"passengercar", "autonomoustraffic", "simulator", "throughtraffic"}
_COLOURS = {"standard": "white", **{colour: colour for colour in ("white", "yellow", "blue", "green", "red")}}
_DIRECTIONS = {"forward": (True,), "backward": (False,)}


class RoadReader:
    """`left_hand` is the rule of roads that state none. The numbers are those for the ids of roads and junctions."""

    def __init__(
        self, roads: Mapping[str, int], junctions: Mapping[str, int], left_hand: bool, omissions: list[Omission]
    ) -> None:
        self._numbers, self._junctions, self._left_hand, self._omissions = roads, junctions, left_hand, omissions

    def read(self, element: Element) -> Road:
        name, length = required_text(element, "id"), required_number(element, "length")
        for path in ("planView/geometry", "lanes/laneSection"):
            if element.find(path) is None:
                raise MapError(f"road {name} has no {path} element; add one or remove the road", line_of(element))
        rule = element.get("rule", "").strip().upper()
        if rule not in ("", "RHT", "LHT"):
            raise MapError(f'road {name} has the rule "{rule}"; use "RHT" or "LHT"', line_of(element))
        left_hand = rule == "LHT" if rule else self._left_hand
        self._note_unread(element, name)
        offsets = _cubics(element.iterfind("lanes/laneOffset"), "s")
        types = _ordered(element.findall("type"), "s")
        reference = _reference_line(element.findall("planView/geometry"))
        if abs(reference.length - length) > _MAX_LENGTH_ERROR:
            problem = "its length is not that of its geometry, so it is cut short or goes on straight"
            self._omissions.append(Omission(line_of(element), f"road {name}", problem))
        return Road(
            name=name,
            id=self._numbers[name],
            line=line_of(element),
            length=length,
            junction=self._junctions.get(element.get("junction", "").strip()),
            # netconvert states no rule. It marks left-hand traffic by putting lanes with negative ids in <left>.
            left_hand=left_hand or (not rule and element.find("lanes/laneSection/left/lane[@id='-1']") is not None),
            reference=reference,
            elevation=_cubics(element.iterfind("elevationProfile/elevation"), "s"),
            lane_offset=Cubics([(0.0,) * 5, *offsets.rows]) if offsets and offsets.rows[0][0] > 0.01 else offsets,
            sections=self._sections(element, name, length, left_hand),
            types=tuple((s, each.get("type", "").lower()) for s, each in types),
            limits=tuple((s, _speed(each.find("speed"))) for s, each in types),
            predecessor=_link(element.find("link/predecessor")),
            successor=_link(element.find("link/successor")),
        )

    def _note_unread(self, road: Element, name: str) -> None:
        for record in road.iterfind("lateralProfile/*"):
            if record.tag == "crossSectionSurface" or any(optional_number(record, key) for key in "abcd"):
                problem = "banking and cross-section shapes are left out; the road is level from side to side"
                self._omissions.append(Omission(line_of(record), f"road {name}", problem, minor=True))
                break
        for record in road.iterfind("surface/CRG"):
            self._omissions.append(Omission(line_of(record), f"road {name}", "OpenCRG surfaces are left out"))
        for record in road.findall("lanes")[1:]:
            self._omissions.append(Omission(line_of(record), f"road {name}", "only its first <lanes> is read"))

    def _sections(self, road: Element, name: str, length: float, left_hand: bool) -> tuple[Section, ...]:
        elements = _ordered(road.findall("lanes[1]/laneSection") or road.findall("lanes/laneSection"), "s")
        starts = [min(max(s, 0.0), length) for s, _ in elements]
        sections: list[Section] = []
        for (s, element), (start, end) in zip(elements, itertools.pairwise([*starts, length]), strict=True):
            given = element.findall("left/lane") + element.findall("right/lane")
            if len(given) > _MAX_LANES:
                raise MapError(f"a lane section has over {_MAX_LANES} lanes, which is the limit", line_of(element))
            lanes: dict[int, LaneRecord] = {}
            for lane in (self._lane(each, name, s, left_hand) for each in given):
                if lane.id == 0 or lanes.setdefault(lane.id, lane) is not lane:
                    problem = "left out, because another lane of its section has that id"
                    self._omissions.append(Omission(lane.line, f"lane {lane.id} of road {name}", problem))
            if sections and element.get("singleSide") == "true":
                sides = {lane > 0 for lane in lanes}
                going_on = {i: lane for i, lane in sections[-1].lanes.items() if (i > 0) not in sides}
                lanes |= {i: replace(lane, predecessors=(i,)) for i, lane in going_on.items()}
                joined = {i: replace(lane, successors=(i,)) for i, lane in going_on.items()}
                sections[-1] = replace(sections[-1], lanes={**sections[-1].lanes, **joined})
            centre = _markings(element.findall("center/lane/roadMark"), s)
            sections.append(Section(start, max(end, start), lanes, centre))
        return tuple(sections)

    def _lane(self, element: Element, road: str, s: float, left_hand: bool) -> LaneRecord:
        number, word = whole_number(element, "id"), element.get("type", "none").strip()
        kind = _KINDS.get(word.lower(), word.lower())
        subject = f"lane {number} of road {road}"
        if kind in ("driving", "bidirectional") and not _is_open_to_cars(element):
            kind = "restricted"
            self._omissions.append(Omission(line_of(element), subject, "not driven, because <access> keeps cars out"))
        elif kind != "driving" and kind not in _NOT_FOR_CARS:
            self._omissions.append(Omission(line_of(element), subject, f'not driven, because its type is "{word}"'))
        usual = (number > 0) == left_hand
        directions = {"reversed": (not usual,), "both": (usual, not usual)}.get(element.get("direction", ""))
        if kind == "bidirectional":
            directions = (usual, not usual)
        limits: Limits = tuple((s + at, _speed(each)) for at, each in _ordered(element.findall("speed"), "sOffset"))
        return LaneRecord(
            id=number,
            line=line_of(element),
            type=word,
            kind=kind,
            directions=directions or (kind == "driving" and stated_direction(element)) or (usual,),
            width=_cubics(element.findall("width"), "sOffset", s),
            border=_cubics(element.findall("border"), "sOffset", s),
            markings=_markings(element.findall("roadMark"), s),
            limits=limits,
            predecessors=tuple(whole_number(each, "id") for each in element.iterfind("link/predecessor")),
            successors=tuple(whole_number(each, "id") for each in element.iterfind("link/successor")),
        )


def stated_direction(lane: Element) -> tuple[bool, ...]:
    """RoadRunner writes a lane's direction as user data, and before OpenDRIVE 1.5 nowhere else."""
    record = lane.find("userData/vectorLane")
    return () if record is None else _DIRECTIONS.get(record.get("travelDir", ""), ())


def _is_open_to_cars(lane: Element) -> bool:
    named: dict[str, set[str]] = {"allow": set(), "deny": set()}
    for access in lane.findall("access"):
        users = [access.get("restriction", ""), *(each.get("type", "") for each in access.findall("restriction"))]
        named.get(access.get("rule", ""), set()).update(user.lower().replace(" ", "") for user in users)
    allowed = named["allow"] - {"", "none"}
    return not named["deny"] & (_CARS - {"throughtraffic"}) and (not allowed or bool(allowed & _CARS))


def _ordered(records: list[Element], key: str) -> list[tuple[float, Element]]:
    starts = [optional_number(record, key) for record in records]
    return [(starts[at], records[at]) for at in in_order(starts)]


def _cubics(records: Iterable[Element], key: str, base: float = 0.0) -> Cubics:
    return Cubics(
        (base + optional_number(each, key), *(optional_number(each, name) for name in "abcd")) for each in records
    )


def _markings(records: list[Element], s: float) -> tuple[tuple[float, Marking], ...]:
    markings = []
    for at, record in _ordered(records, "sOffset"):
        kind = MarkingType.__members__.get(record.get("type", "none").upper().replace(" ", "_"), MarkingType.OTHER)
        markings.append((s + at, Marking(kind, _COLOURS.get(record.get("color", "").lower(), "other"))))
    return tuple(markings)


def _speed(record: Element | None) -> float | None:
    if record is None or record.get("max", "").strip() in ("", "undefined"):
        return None
    if record.get("max") == "no limit":
        return NO_LIMIT
    unit = record.get("unit") or "m/s"
    if unit not in METRES_A_SECOND:
        raise MapError(f'unknown speed unit "{unit}"; use one of {", ".join(METRES_A_SECOND)}', line_of(record))
    limit = required_number(record, "max") * METRES_A_SECOND[unit]
    return min(limit, NO_LIMIT) if limit > 0 else None


def _link(record: Element | None) -> RoadLink | None:
    if record is None or not (name := record.get("elementId", "").strip()):
        return None
    return RoadLink(name, record.get("elementType") == "junction", line_of(record))


def _reference_line(records: list[Element]) -> ReferenceLine:
    pieces = [
        Geometry(
            required_number(record, "s"),
            complex(required_number(record, "x"), required_number(record, "y")),
            required_number(record, "hdg"),
            _shape(record),
        )
        for record in records
    ]
    return ReferenceLine([piece for piece in pieces if piece.shape.length > _MIN_GEOMETRY] or pieces)


def _shape(geometry: Element) -> Spiral | CubicCurve:
    length = max(required_number(geometry, "length"), _MIN_GEOMETRY)
    for record in geometry:
        if record.tag == "line":
            return Spiral(0.0, 0.0, length)
        if record.tag == "arc":
            return Spiral(required_number(record, "curvature"), 0.0, length)
        if record.tag == "spiral":
            start, end = required_number(record, "curvStart"), required_number(record, "curvEnd")
            spiral = Spiral(start, (end - start) / length, length)
            if spiral.most_turn > _MAX_TURN:
                raise MapError(f"a spiral turns by over {_MAX_TURN:g} rad; check its curvatures", line_of(record))
            return spiral
        if record.tag == "poly3":
            a, b, c, d = (1j * required_number(record, key) for key in "abcd")
            return CubicCurve((a, 1 + b, c, d), length, None)
        if record.tag == "paramPoly3":
            terms = tuple(complex(required_number(record, f"{k}U"), required_number(record, f"{k}V")) for k in "abcd")
            curves = {"normalized": CubicCurve(terms, length, 1.0), "arcLength": CubicCurve(terms, length, length)}
            # The default of pRange differs between tools, so the curve's length decides.
            stated = curves.get(record.get("pRange", ""))
            return stated or min(curves.values(), key=lambda curve: abs(curve.true_length - length))
    problem = "a <geometry> has no shape, which also crashes CARLA; add a line, arc, spiral, poly3 or paramPoly3"
    raise MapError(problem, line_of(geometry))
