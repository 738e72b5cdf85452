"""What each signal of a file means, by the German, US and OpenDRIVE catalogues, and the lanes that it is for."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element

from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lane_tracing import TracedLane
from anticarla_ros.roads.lanes import NO_LIMIT
from anticarla_ros.roads.opendrive import Document
from anticarla_ros.roads.road import Road
from anticarla_ros.roads.road_reader import METRES_A_SECOND
from anticarla_ros.roads.xml_tree import line_of, optional_number, required_number, required_text, whole_number

Meaning = Literal["light", "extra_light", "stop_sign", "yield_sign", "priority", "limit", "end_of_limit"]

_TYPES: dict[Meaning, str] = {
    "light": "1000001",
    # Arrows, heads of two lamps, and the single lamps of which some tools build a head.
    "extra_light": "1000008 1000009 1000010 1000011 1000012 1000020",
    "stop_sign": "206 r1-1",
    "yield_sign": "205 r1-2",
    "priority": "301 306",
    "limit": "274 2741 310 r2-1",
    "end_of_limit": "278 2742 282 311",
}
_MEANINGS = {code: meaning for meaning, codes in _TYPES.items() for code in codes.split()}
# For signals that have no type. RoadRunner names them after their models.
_NAMES: dict[Meaning, str] = {
    "extra_light": r"signal_?\dlight|traffic_?light",
    "stop_sign": r"sign_?stop|stop_?sign|^stop$",
    "yield_sign": r"sign_?yield|yield_?sign|^yield$",
}
_FIXED_LIMITS = {"2741": 30.0, "310": 50.0}  # km/h in a zone and in a town, where the sign states none
_FOR_WALKERS = {"1000002", "1000007", "1000013", "1000015"}
_PAINT = {"294", "1000003"}  # stop lines and crossings
_US = {"us", "usa", "united states"}
_MAX_PAINT_OFFSET = 3.0  # m from a lane's centre
_BACK = 0.01  # m, so that a signal at a section's start is for the lanes that end there

_Lanes = dict[tuple[Road, int], list[TracedLane]]  # the driving lanes of each section


@dataclass(frozen=True, eq=False)
class Sign:
    """A signal, and its places: each a driving lane, and the s on that lane's road. `limit` is in m/s."""

    id: str
    line: int
    meaning: Meaning
    limit: float | None
    places: list[tuple[TracedLane, float]]


def read_signs(document: Document, traced: Sequence[TracedLane]) -> list[Sign]:
    """The signals that are for some driving lane. All others become omissions."""
    lanes: _Lanes = defaultdict(list)
    for each in traced:
        if each.lane.kind == "driving":
            lanes[each.road, each.lane.section_id].append(each)
    signs = _signals(document, lanes)
    for road, element in _records(document, "objects/object"):
        if is_painted_stop(element):
            places = _under(element, road, lanes)
            signs.append(Sign(element.get("id", ""), line_of(element), "stop_sign", None, places))
    for sign in signs:
        if not sign.places:
            problem = "left out, because it is valid for no driving lane; check its validity and orientation"
            document.omit(sign.line, f"signal {sign.id}", problem)
    return [sign for sign in signs if sign.places]


def _signals(document: Document, lanes: _Lanes) -> list[Sign]:
    signs: list[Sign] = []
    by_id: dict[str, Sign | None] = {}
    for road, element in _records(document, "signals/signal"):
        if sign := _sign(document, element):
            sign.places.extend(_places(element, road, lanes))
            signs.append(sign)
        name = element.get("id", "").strip()
        by_id[name] = by_id.get(name) or sign
    for road, element in _records(document, "signals/signalReference"):
        name = required_text(element, "id")
        if not by_id:
            problem = f"<signalReference> refers to signal {name}, but the map has no signals; export it with them"
            raise MapError(problem, line_of(element))
        if name not in by_id:
            document.omit(line_of(element), f"the reference to signal {name}", "left out, because the map lacks it")
        elif sign := by_id[name]:
            sign.places.extend(_places(element, road, lanes))
    return signs


def is_painted_stop(element: Element) -> bool:
    return "Stencil_STOP" in element.get("name", "")


def _records(document: Document, path: str) -> Iterator[tuple[Road, Element]]:
    for name, element in document.elements.items():
        yield from ((document.roads[name], record) for record in element.iterfind(path))


def _sign(document: Document, element: Element) -> Sign | None:
    name, line, written = element.get("id", "").strip(), line_of(element), element.get("type", "").strip()
    code = written.lower().replace(".", "").replace("_", "-")
    if re.fullmatch(r"27[48]-\d+", code):
        code = code[:3]
    if code == "274" and element.get("subtype") in ("1", "2") and not element.get("value"):
        code += element.get("subtype", "")
    meaning = _MEANINGS.get(code)
    if meaning is None and code in ("", "-1", "none"):
        label = element.get("name", "").lower()
        meaning = next((meaning for meaning, pattern in _NAMES.items() if re.search(pattern, label)), None)
    if meaning is None:
        document.omit(line, f'signal {name} of type "{written}"', _why_unread(element, code), minor=code in _PAINT)
        return None
    limit = _limit(element, code) if meaning == "limit" else None
    if meaning == "limit" and limit is None:
        document.omit(line, f"signal {name}", "left out, because it is a speed sign without a value in a known unit")
        return None
    if limit and element.get("unit") == "km/h" and not optional_number(element, "value").is_integer():
        value = optional_number(element, "value")
        if any(abs(math.remainder(value / METRES_A_SECOND[unit], 5.0)) < 0.05 for unit in ("km/h", "mph")):
            limit = min(value, NO_LIMIT)
            document.omit(line, f"signal {name}", "its speed is read as m/s, in which it is round; correct its unit")
    return Sign(name, line, meaning, limit, [])


def _why_unread(element: Element, code: str) -> str:
    if code in _FOR_WALKERS:
        return "left out, because lights for pedestrians and cyclists are not simulated"
    if code in _PAINT:
        return "left out, because it is road paint"
    if element.get("dynamic") == "yes":
        return "left out, because it is no known traffic light; use type 1000001 for one"
    return "left out, because it is no German or US stop, yield, priority or speed sign"


def _limit(element: Element, code: str) -> float | None:
    value = optional_number(element, "value")
    in_us = code == "r2-1" or element.get("country", "").lower() in _US
    unit = element.get("unit") or ("mph" if in_us else "km/h")
    if value <= 0:
        unit = "mph" if in_us else "km/h"
        texts = (
            element.get("subtype", ""),
            element.get("type", "")[4:] if code == "274" else "",
            element.get("text", ""),
        )
        value = next((float(text) for text in texts if re.fullmatch(r"[0-9]{1,3}", text) and int(text) > 2), 0.0)
        if code == "274" and not in_us and 50 < value < 64 and value != 60:
            value = (value - 50) * 10  # Until 2017, sign 274-53 was 30 km/h.
        value = _FIXED_LIMITS.get(code, value)
    return min(value * METRES_A_SECOND[unit], NO_LIMIT) if value > 0 and unit in METRES_A_SECOND else None


def _lanes_at(road: Road, s: float, lanes: _Lanes) -> list[TracedLane]:
    """Those of the section at s, or of the one beside it if that has none because it is a sliver."""
    sections = (road.section_at(min(max(s + shift, 0.0), road.length)) for shift in (-_BACK, 3 * _BACK, -3 * _BACK))
    return next((lanes[road, section] for section in sections if (road, section) in lanes), [])


def _places(element: Element, road: Road, lanes: _Lanes) -> list[tuple[TracedLane, float]]:
    s = required_number(element, "s")
    spans = [sorted(whole_number(each, end) for end in ("fromLane", "toLane")) for each in element.findall("validity")]
    valid = [
        each
        for each in _lanes_at(road, s, lanes)
        if not spans or any(first <= each.record.id <= last for first, last in spans)
    ]
    # RoadRunner's orientations often disagree with its validity records, which are right.
    if element.get("orientation") in ("+", "-") and (not spans or len({each.forward for each in valid}) > 1):
        valid = [each for each in valid if each.forward == (element.get("orientation") == "+")]
    return [(each, s) for each in valid]


def _under(paint: Element, road: Road, lanes: _Lanes) -> list[tuple[TracedLane, float]]:
    s, t = required_number(paint, "s"), required_number(paint, "t")
    gaps = {
        each: abs(road.lane_centre(each.record.id, each.stations[each.point_at(s)]) - t)
        for each in _lanes_at(road, s, lanes)
    }
    nearest = min(gaps, key=gaps.__getitem__, default=None)
    return [(nearest, s)] if nearest and gaps[nearest] < _MAX_PAINT_OFFSET else []
