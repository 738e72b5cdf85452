"""Reads Leaderboard routes files, of version 1.0 and 2.x."""

from dataclasses import dataclass, fields
from xml.etree.ElementTree import Element

from anticarla_ros.model import Weather, suggest
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lanes import Point
from anticarla_ros.roads.xml_tree import line_of, parse_xml, required_number, required_text

_WEATHER_FIELDS = [field.name for field in fields(Weather)]
_PROGRESS = "route_percentage"
_LABELS = (_PROGRESS, "id")


@dataclass(frozen=True)
class RoutePlan:
    """A route as its file gives it: sparse points in the ROS frame, for `plan_route` to join.

    `weather` holds those of CARLA's fields that the file sets for the route's start. `line` is the route's own.
    """

    town: str
    points: tuple[Point, ...]
    weather: dict[str, float]
    line: int


def read_routes(text: str) -> dict[str, RoutePlan]:
    """The routes by id, in the file's order. A route's `scenarios` are not read."""
    root = parse_xml(text, "routes")
    plans: dict[str, RoutePlan] = {}
    for route in root.findall("route"):
        name = required_text(route, "id")
        if name in plans:
            raise MapError(f"the route id {name} is also on line {plans[name].line}; change one", line_of(route))
        plans[name] = RoutePlan(required_text(route, "town"), _points(route), _weather(route), line_of(route))
    if not plans:
        raise MapError('there are no routes in this file; add <route id="0" town="...">', line_of(root))
    return plans


def _points(route: Element) -> tuple[Point, ...]:
    known = ("waypoint", "waypoints", "weather", "weathers", "scenarios")
    for parent, tags in [(route, known), *((group, ("position",)) for group in route.findall("waypoints"))]:
        for child in parent:
            # A misspelt point would otherwise be left out, and the route would silently take another way.
            if child.tag not in tags and "x" in child.attrib:
                raise MapError(f"unknown element <{child.tag}>; {suggest(child.tag, tags)}", line_of(child))
    points = route.findall("waypoint") + route.findall("waypoints/position")
    if len(points) < 2:
        raise MapError(f"route {route.get('id')} needs at least two waypoints; add a start and a goal", line_of(route))
    return tuple((required_number(p, "x"), -required_number(p, "y"), required_number(p, "z")) for p in points)


def _weather(route: Element) -> dict[str, float]:
    weathers = route.findall("weather") + route.findall("weathers/weather")
    if not weathers:
        return {}
    first = min(weathers, key=lambda each: required_number(each, _PROGRESS) if _PROGRESS in each.attrib else 0.0)
    names = [name for name in first.attrib if name not in _LABELS]
    for name in names:
        if name not in _WEATHER_FIELDS:
            raise MapError(f"unknown weather field '{name}'; {suggest(name, _WEATHER_FIELDS)}", line_of(first))
    return {name: required_number(first, name) for name in names}
