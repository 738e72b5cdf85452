"""Works out everything about a map from its OpenDRIVE text."""

import math
import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from anticarla_ros.roads.edits import NO_DEFAULTS, ORIGIN
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.ground import Ground
from anticarla_ros.roads.lane_links import link_lanes
from anticarla_ros.roads.lane_tracing import TracedLane, trace_lanes
from anticarla_ros.roads.lanes import DEFAULT_SPEED_LIMIT, NO_LIMIT
from anticarla_ros.roads.opendrive import Document, read_document
from anticarla_ros.roads.road_objects import read_crosswalks
from anticarla_ros.roads.scenery import place_scenery, seed_of
from anticarla_ros.roads.signal_tracing import priority_lanes, stray_stops, trace_signals
from anticarla_ros.roads.signs import read_signs
from anticarla_ros.roads.speed_limits import with_speed_limits
from anticarla_ros.roads.survey import Survey
from anticarla_ros.roads.xml_tree import line_of

_MIN_DRIVABLE_LENGTH = 1.0  # m
_CARLAS_ORIGIN = (42.0, 2.0)  # degrees north and east, for a map that gives none
_NUMBER = r"(-?[0-9]{1,12}(?:\.[0-9]*)?)"


@np.errstate(all="ignore")  # Absurd numbers overflow, and the tracer then refuses the road.
def survey_map(opendrive: str) -> Survey:
    """Raises `MapError` for a map that cannot be driven."""
    document = read_document(opendrive)
    traced, markings = trace_lanes(document)
    if not any(each.lane.kind == "driving" and each.lane.length > _MIN_DRIVABLE_LENGTH for each in traced):
        raise _nothing_to_drive(document)
    traced = link_lanes(document, traced)
    signs = read_signs(document, traced)
    has_defaults = NO_DEFAULTS not in document.settings
    lanes = with_speed_limits(traced, signs, DEFAULT_SPEED_LIMIT if has_defaults else NO_LIMIT)
    ground = Ground(lanes)
    lights, stop_signs, yield_signs = trace_signals(document, signs, lanes, ground)
    crosswalks = tuple(read_crosswalks(document))
    origin = document.settings.get(ORIGIN)
    x, y = (0.0, 0.0) if origin is None else map(float, _fields(origin, f"x={_NUMBER} y={_NUMBER}", "x=1000 y=2000"))
    geo_origin = _geo_origin(document, is_moved=origin is not None)
    return Survey(
        lanes=lanes,
        markings=markings,
        lights=lights,
        stop_signs=stop_signs,
        crosswalks=crosswalks,
        scenery=place_scenery(lanes, lights + stop_signs, ground, seed_of(lanes) if has_defaults else None),
        yield_signs=yield_signs,
        priorities=document.priorities,
        priority_lanes=priority_lanes(signs, lanes),
        roundabouts=frozenset(
            road.junction
            for name, road in document.roads.items()
            if road.junction is not None and document.elements[name].get("junction") in document.roundabouts
        ),
        omissions=tuple(sorted(set(document.omissions))),
        origin=(x, y),
        geo_origin=geo_origin,
        route_starts=dict(_route_starts(document, traced)),
        stray_stops=stray_stops(signs, lanes),
        speed_signs=tuple(sign.id for sign in signs if sign.meaning in ("limit", "end_of_limit")),
        priority_signs=tuple(sign.id for sign in signs if sign.meaning == "priority"),
    )


def _nothing_to_drive(document: Document) -> MapError:
    causes = [each for each in document.omissions if each.subject.startswith(("lane ", "a lane section"))]
    if causes:
        return MapError(f"the map has no driving lanes; {causes[0]}", causes[0].line)
    records = [lane for road in document.roads.values() for each in road.sections for lane in each.lanes.values()]
    if short := next((lane for lane in records if lane.kind == "driving"), None):
        return MapError(f"the map has no driving lanes longer than {_MIN_DRIVABLE_LENGTH:g} m", short.line)
    return MapError('the map has no driving lanes; give a road a lane of type="driving"')


def _geo_origin(document: Document, *, is_moved: bool) -> tuple[float, float]:
    """As in CARLA, only +lat_0 and +lon_0 count."""
    reference = document.root.find("header/geoReference")
    if reference is None or not (text := (reference.text or "").strip()):
        return _CARLAS_ORIGIN
    found = [re.search(rf"\+{key}_0=([-+]?[0-9]{{1,3}}(\.[0-9]*)?([eE][-+]?0*[0-9])?)", text) for key in ("lat", "lon")]
    if is_moved or not all(found) or re.search(r"\+[xy]_0=-?[1-9]", text):
        problem = "GNSS does not give the surveyed positions, because only +lat_0 and +lon_0 are read, as in CARLA"
        document.omit(line_of(reference), "<geoReference>", problem)
    latitude, longitude = found
    return (float(latitude[1]), float(longitude[1])) if latitude and longitude else _CARLAS_ORIGIN


def _fields(setting: Element, pattern: str, example: str) -> Sequence[str]:
    match = re.fullmatch(pattern, setting.get("value", "").strip())
    if match is None:
        raise MapError(f'{setting.get("code")} needs a value such as "{example}"', line_of(setting))
    return match.groups()


def _route_starts(document: Document, traced: Sequence[TracedLane]) -> Iterator[tuple[int, tuple[int, float]]]:
    for code, setting in document.settings.items():
        if number := re.fullmatch(r"route:([0-9]{1,9})", code):
            road, lane, s = _fields(setting, rf"road=(\S+) lane={_NUMBER} s={_NUMBER}", "road=1 lane=-1 s=20")
            for each in traced:
                is_named = (each.road.name, each.record.id, each.lane.kind) == (road, float(lane), "driving")
                if is_named and math.isclose(each.stations[each.point_at(float(s))], float(s), abs_tol=0.6):
                    yield int(number[1]), (each.lane.index, each.s_at(float(s)))
                    break
            else:
                problem = f"road {road} has no driving lane {lane} at s={s}, where route {number[1]} is to start"
                raise MapError(f"{problem}; correct the value", line_of(setting))
