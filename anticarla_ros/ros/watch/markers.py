"""The road, the route, the actors and the infractions, for RViz. Nothing is built while nobody looks."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from anticarla_ros.model import HAZARD_IDS, ActorClass, Frame, Infraction, LightState, Scene, class_of
from anticarla_ros.roads import RoadMap, load_map
from anticarla_ros.ros import qos
from anticarla_ros.ros.endpoints import plain_publisher
from anticarla_ros.ros.spinning import NAMESPACE

MARKER_TOPICS = {layer: f"/{NAMESPACE}/markers/{layer}" for layer in ("road", "route", "actors", "infractions")}
_Colour = tuple[float, float, float]
_WHITE, _GREY, _BLUE = (0.9, 0.9, 0.9), (0.5, 0.5, 0.5), (0.2, 0.5, 1.0)
_RED, _ORANGE, _YELLOW, _GREEN = (1.0, 0.1, 0.1), (1.0, 0.5, 0.0), (1.0, 0.85, 0.1), (0.1, 0.9, 0.3)
_PURPLE, _CYAN, _BROWN = (0.6, 0.4, 0.9), (0.1, 0.9, 0.9), (0.6, 0.4, 0.2)
_LOOKS = {
    **dict.fromkeys((ActorClass.CAR, ActorClass.VAN), (Marker.CUBE, _WHITE)),
    **dict.fromkeys((ActorClass.TRUCK, ActorClass.BUS), (Marker.CUBE, _PURPLE)),
    **dict.fromkeys((ActorClass.MOTORBIKE, ActorClass.BICYCLE), (Marker.CUBE, _CYAN)),
    **dict.fromkeys((ActorClass.ADULT, ActorClass.CHILD), (Marker.CYLINDER, _YELLOW)),
    **dict.fromkeys((ActorClass.BARRIER, ActorClass.DEBRIS), (Marker.CUBE, _GREY)),
    ActorClass.ANIMAL: (Marker.CUBE, _BROWN),
    ActorClass.CONE: (Marker.CYLINDER, _ORANGE),
}
_LIGHT_COLOURS = {LightState.RED: _RED, LightState.YELLOW: _YELLOW, LightState.GREEN: _GREEN}
_ACTOR_STEPS = 2
"""Steps between two drawings of the actors."""
_LINE_WIDTH, _ROUTE_WIDTH, _STOP_LINE_DEPTH, _TEXT_HEIGHT = 0.15, 0.6, 0.5, 1.5  # m


class Markers:
    def __init__(self, node: Node, frame: str = "map") -> None:
        self._header = Header(frame_id=frame)
        self._publishers = {
            layer: plain_publisher(node, MarkerArray, topic, qos.LATCHED) for layer, topic in MARKER_TOPICS.items()
        }
        self._drawn: dict[str, object] = {}
        self._scene: Scene | None = None
        self._infractions: list[tuple[Infraction, float]] = []

    def begin(self, scene: Scene) -> None:
        self._scene, self._infractions = scene, []
        self._drawn.pop("actors", None)
        self._draw_map(scene)

    def draw(self, frame: Frame, infractions: Iterable[Infraction]) -> None:
        self._infractions += [(infraction, frame.ego.z) for infraction in infractions]
        if scene := self._scene:
            self._draw_map(scene)
            self._update("actors", (scene.seed, frame.step // _ACTOR_STEPS), _actors(scene, frame))
            self._update("infractions", tuple(self._infractions), _infractions(self._infractions))

    def _draw_map(self, scene: Scene) -> None:
        self._update("road", scene.town, _road(scene))
        self._update("route", scene.route, _route(scene))

    def _update(self, layer: str, content: object, markers: Iterator[Marker]) -> None:
        """`markers` is lazy, and is run only if the layer has a subscriber and its content has changed."""
        publisher = self._publishers[layer]
        if publisher.get_subscription_count() and self._drawn.get(layer) != content:
            self._drawn[layer] = content
            drawn = list(markers)
            for number, marker in enumerate(drawn, 1):
                marker.header, marker.id = self._header, number
            publisher.publish(MarkerArray(markers=[Marker(header=self._header, action=Marker.DELETEALL), *drawn]))


def _road(scene: Scene) -> Iterator[Marker]:
    road_map = load_map(scene.town)
    for name, colour in (("white", _WHITE), ("yellow", _YELLOW)):
        lines = (line.points for line in road_map.markings if line.marking.colour == name and not line.in_junction)
        if ends := [_point(*end) for points in lines for segment in pairwise(points) for end in segment]:
            yield _marker(f"{name} markings", Marker.LINE_LIST, colour, scale=Vector3(x=_LINE_WIDTH), points=ends)
    for sign in road_map.stop_signs:
        yield from _stop_lines("stop signs", sign.stop_lines, _ORANGE)


def _route(scene: Scene) -> Iterator[Marker]:
    points = [_point(waypoint.x, waypoint.y, waypoint.z) for waypoint in scene.route.waypoints]
    yield _marker("route", Marker.LINE_STRIP, _BLUE, scale=Vector3(x=_ROUTE_WIDTH), points=points)


def _actors(scene: Scene, frame: Frame) -> Iterator[Marker]:
    ego, body = frame.ego, frame.ego.body
    yield _box("ego", _BLUE, (ego.x, ego.y, ego.z), ego.yaw, (body.length, body.width, body.height))
    for actor in frame.actors:
        actor_class = class_of(frame.classes, int(actor["id"]), actor["kind"])
        shape, colour = _LOOKS[actor_class]
        size = (actor["length"], actor["width"], actor["height"])
        yield _box("actors", colour, (actor["x"], actor["y"], actor["z"]), actor["yaw"], size, shape)
        if int(actor["id"]) in HAZARD_IDS:
            above = _point(actor["x"], actor["y"], actor["z"] + actor["height"] + _TEXT_HEIGHT / 2)
            yield _text("labels", _ORANGE, above, actor_class.name.lower())
    yield from _lights(load_map(scene.town), frame)


def _lights(road_map: RoadMap, frame: Frame) -> Iterator[Marker]:
    for light, state in zip(road_map.lights, frame.lights, strict=True):
        yield from _stop_lines("lights", light.stop_lines, _LIGHT_COLOURS.get(LightState(state), _GREY))


def _stop_lines(group: str, lines: Iterable[Any], colour: _Colour) -> Iterator[Marker]:
    for line in lines:
        yield _box(group, colour, (line.x, line.y, line.z), line.yaw, (_STOP_LINE_DEPTH, line.width, _LINE_WIDTH))


def _infractions(infractions: Iterable[tuple[Infraction, float]]) -> Iterator[Marker]:
    for found, ground in infractions:
        colour = _RED if found.at_fault else _GREY
        yield _text("infractions", colour, _point(found.x, found.y, ground + 2 * _TEXT_HEIGHT), found.kind)


def _text(group: str, colour: _Colour, place: Point, text: str) -> Marker:
    pose, scale = Pose(position=place), Vector3(z=_TEXT_HEIGHT)
    return _marker(group, Marker.TEXT_VIEW_FACING, colour, pose=pose, scale=scale, text=text)


def _box(
    group: str, colour: _Colour, base: tuple[float, ...], yaw: float, size: tuple[float, ...], shape: int = Marker.CUBE
) -> Marker:
    """`base` is the middle of its underside."""
    x, y, z = base
    length, width, height = map(float, size)
    orientation = Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    pose = Pose(position=_point(x, y, z + height / 2), orientation=orientation)
    return _marker(group, shape, colour, pose=pose, scale=Vector3(x=length, y=width, z=height))


def _marker(group: str, shape: int, colour: _Colour, **fields: Any) -> Marker:
    red, green, blue = colour
    paint = ColorRGBA(r=red, g=green, b=blue, a=1.0)
    return Marker(ns=group, type=shape, color=paint, **fields)


def _point(x: float, y: float, z: float) -> Point:
    return Point(x=float(x), y=float(y), z=float(z))
