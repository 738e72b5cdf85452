"""What `carla.Map` does not tell of an OpenDRIVE file, and the defects that would crash it."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.xml_tree import line_of, parse_xml, required_number, required_text

MAX_ROAD_KILOMETRES = 300
_MAX_LANES = 100
# The lanes of a signal that lists none, by the standard. CARLA's landmarks take the opposite side.
_LANES_FACING = {"+": [-_MAX_LANES, -1], "-": [1, _MAX_LANES]}
_METRES_A_SECOND = {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704}


@dataclass(frozen=True)
class Section:
    """A stretch of a road, from `start` to `end` along its reference line, over which its lanes stay the same."""

    road_id: int
    start: float
    end: float
    speed_limits: dict[int, float | None]
    """In m/s where the file gives one, for each lane id."""


@dataclass(frozen=True)
class SignalUse:
    """A signal, or a reference to one, that applies to some lanes of a road at `s` along its reference line."""

    id: str
    type: str | None
    road_id: int
    s: float
    lane_ids: range


@dataclass(frozen=True)
class Outline:
    """The lane sections and signals of a map, and the controller that switches each signal."""

    sections: tuple[Section, ...]
    signals: tuple[SignalUse, ...]
    controllers: dict[str, str]


def read_outline(text: str) -> Outline:
    root = parse_xml(text, "OpenDRIVE")
    roads = root.findall("road")
    for road in roads:
        _check_road(road)
    _check_references(root)
    if sum(required_number(road, "length") for road in roads) > MAX_ROAD_KILOMETRES * 1000:
        raise MapError(f"the map has over {MAX_ROAD_KILOMETRES} km of road, which is the limit; cut out a part of it")
    types = {signal.get("id"): signal.get("type") for signal in root.iter("signal")}
    return Outline(
        sections=tuple(section for road in roads for section in _sections(road)),
        signals=tuple(use for road in roads for use in _signal_uses(road, types)),
        controllers={
            required_text(control, "signalId"): required_text(controller, "id")
            for controller in root.findall("controller")
            for control in controller.findall("control")
        },
    )


def _check_road(road: Element) -> None:
    name = required_text(road, "id")
    if not name.isdecimal():
        raise MapError(f'the road id "{name}" is not a whole number, which CARLA needs; renumber it', line_of(road))
    if road.get("rule") == "LHT":
        raise MapError(
            f"road {name} has left-hand traffic, which is not supported; use a right-hand map", line_of(road)
        )
    for path in ("planView/geometry", "lanes/laneSection"):
        if road.find(path) is None:
            raise MapError(f"road {name} has no {path} element; add one or remove the road", line_of(road))


def _check_references(root: Element) -> None:
    known = {tag: {element.get("id") for element in root.iter(tag)} for tag in ("road", "signal")}
    references = [(element, "signal", element.get("id")) for element in root.iter("signalReference")]
    references += [(element, "road", element.get("connectingRoad")) for element in root.iter("connection")]
    for element, tag, name in references:
        if name is not None and name not in known[tag]:
            problem = f"<{element.tag}> refers to {tag} {name}, which the map lacks; add it or remove the reference"
            raise MapError(problem, line_of(element))


def _sections(road: Element) -> Iterator[Section]:
    sections = road.findall("lanes/laneSection")
    starts = [required_number(section, "s") for section in sections]
    ends = [*starts[1:], required_number(road, "length")]
    for section, start, end in zip(sections, starts, ends, strict=True):
        middle = (start + end) / 2
        road_limits = [kind.find("speed") for kind in road.findall("type") if required_number(kind, "s") <= middle]
        road_limit = _speed(road_limits[-1]) if road_limits else None
        lanes = section.findall("left/lane") + section.findall("right/lane")
        limits = {int(required_number(lane, "id")): _speed(lane.find("speed")) or road_limit for lane in lanes}
        yield Section(int(required_text(road, "id")), start, end, limits)


def _signal_uses(road: Element, types: dict[str | None, str | None]) -> Iterator[SignalUse]:
    for signal in road.findall("signals/signal") + road.findall("signals/signalReference"):
        spans = [
            sorted(int(required_number(validity, end)) for end in ("fromLane", "toLane"))
            for validity in signal.findall("validity")
        ]
        name, s = required_text(signal, "id"), required_number(signal, "s")
        for first, last in spans or [_LANES_FACING.get(signal.get("orientation", ""), [-_MAX_LANES, _MAX_LANES])]:
            yield SignalUse(name, types.get(name), int(required_text(road, "id")), s, range(first, last + 1))


def _speed(record: Element | None) -> float | None:
    if record is None or record.get("max") in ("no limit", "undefined"):
        return None
    unit = record.get("unit", "m/s")
    if unit not in _METRES_A_SECOND:
        raise MapError(f'unknown speed unit "{unit}"; use one of {", ".join(_METRES_A_SECOND)}', line_of(record))
    return required_number(record, "max") * _METRES_A_SECOND[unit] or None
