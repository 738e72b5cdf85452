"""A test as an OpenSCENARIO 1.2 file: the others follow their recorded motion, and the ego is left to a controller."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from xml.etree.ElementTree import Element, indent, tostring

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import STEP, ActorClass, ActorKind, ActorModel, Pose, Scene, Weather, visibility
from anticarla_ros.model.story import EGO, FollowTrajectory
from anticarla_ros.openscenario import environment
from anticarla_ros.openscenario.entities import EGO_PROPERTY, MAX_SPEED
from anticarla_ros.openscenario.scenario import SPEED_PROPERTY
from anticarla_ros.roads import Course, load_map

_TOLERANCE = 0.002  # m, and rad, by which a trajectory may leave the recording
_PATH_TOLERANCE = 0.01  # m
_USUAL_WHEELBASE = 0.6  # of a vehicle's length
_UNLIMITED = 100.0  # m/s2
_MASS = {ActorKind.PEDESTRIAN: 75, ActorKind.STATIC: 20}  # kg; the schema asks for one
_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True, eq=False)
class Recording:
    """`rows` has the time, x, y and heading of the middle of its box. It is absent before and after them."""

    name: str
    model: ActorModel
    rows: NDArray[np.float64]
    wheelbase: float = 0.0
    stays: bool = True
    """Whether it is still there when the test ends."""

    @property
    def rear_axle(self) -> float:
        """How far its reference point lies behind its middle."""
        is_vehicle = self.model.actor_class.kind is ActorKind.VEHICLE
        return (self.wheelbase or _USUAL_WHEELBASE * self.model.length) / 2 if is_vehicle else 0.0

    def references(self) -> NDArray[np.float64]:
        time, x, y, yaw = self.rows.T
        return np.column_stack(
            [time, x - self.rear_axle * np.cos(yaw), y - self.rear_axle * np.sin(yaw), np.unwrap(yaw)]
        )


def scenario_text(
    scene: Scene,
    ego: Recording,
    others: Sequence[Recording],
    weathers: Sequence[tuple[float, Weather]],
    *,
    map_file: str,
    description: str,
) -> str:
    """`weathers` has each later weather with its time. The story ends with the ego's recording."""
    header = {"date": "2000-01-01T00:00:00", "description": description, "author": "anticarla"}
    groups = [
        *(group for other in others if (group := _group_of(other)) is not None),
        *(
            _group(f"weather {n}", "", [("change", time, [_weather(each)])])
            for n, (time, each) in enumerate(weathers, 1)
        ),
    ]
    present = (
        _tag("Private", _teleport(each.references()[0]), entityRef=each.name) for each in others if not each.rows[0, 0]
    )
    opening = _tag(
        "Actions", _weather(scene.weather), _tag("Private", *_ego_actions(scene, ego), entityRef=ego.name), *present
    )
    story = _tag("Story", _tag("Act", *groups, _trigger("StartTrigger", 0.0), name="recording"), name="recording")
    root = _tag(
        "OpenSCENARIO",
        _tag("FileHeader", revMajor=1, revMinor=2, **header),
        _tag("CatalogLocations"),
        _tag("RoadNetwork", _tag("LogicFile", filepath=f"./{map_file}")),
        _tag("Entities", _entity(ego, scene.target_speed), *map(_entity, others)),
        _tag("Storyboard", _tag("Init", opening), *[story] * bool(groups), _trigger("StopTrigger", ego.rows[-1, 0])),
    )
    indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def plain_name(name: str) -> str:
    """One that XML can hold, and that is no parameter."""
    return _NOT_IN_XML.sub("?", name).strip().lstrip("$") or "_"


def _tag(path: str, /, *children: Element, **attributes: object) -> Element:
    """In a path such as `A/B`, the last element gets the children and the attributes."""
    first, _, rest = path.partition("/")
    element = Element(first, {} if rest else {name: _text(value) for name, value in attributes.items()})
    element.extend([_tag(rest, *children, **attributes)] if rest else children)
    return element


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return np.format_float_positional(round(value, 5) + 0.0, trim="-")
    return _NOT_IN_XML.sub("?", str(value))


def _entity(recording: Recording, target_speed: float | None = None) -> Element:
    """Only the ego has a `target_speed`."""
    model, kind = recording.model, recording.model.actor_class.kind
    box = _tag(
        "BoundingBox",
        _tag("Center", x=recording.rear_axle, y=0, z=model.height / 2),
        _tag("Dimensions", length=model.length, width=model.width, height=model.height),
    )
    name, properties = plain_name(model.blueprint or model.name), _tag("Properties")
    if kind is ActorKind.PEDESTRIAN:
        category = "animal" if model.actor_class is ActorClass.ANIMAL else "pedestrian"
        body = _tag("Pedestrian", box, properties, name=name, mass=_MASS[kind], pedestrianCategory=category)
    elif kind is ActorKind.STATIC:
        category = "barrier" if model.actor_class is ActorClass.BARRIER else "obstacle"
        body = _tag("MiscObject", box, properties, name=name, mass=_MASS[kind], miscObjectCategory=category)
    else:
        wheel = {"maxSteering": 0.5, "wheelDiameter": 0.65, "trackWidth": 0.85 * model.width, "positionZ": 0.325}
        axles = _tag("FrontAxle", positionX=2 * recording.rear_axle, **wheel), _tag("RearAxle", positionX=0, **wheel)
        limits = _tag("Performance", maxSpeed=MAX_SPEED, maxAcceleration=_UNLIMITED, maxDeceleration=_UNLIMITED)
        category = model.actor_class.name.lower()
        body = _tag("Vehicle", box, limits, _tag("Axles", *axles), properties, name=name, vehicleCategory=category)
    entity = _tag("ScenarioObject", body, name=recording.name)
    if target_speed is not None:
        properties.append(_tag("Property", name=EGO_PROPERTY[0], value=EGO_PROPERTY[1]))
        speed = _tag("Properties/Property", name=SPEED_PROPERTY, value=target_speed)
        entity.append(_tag("ObjectController/Controller", speed, name="stack under test"))
    return entity


def _position(x: float, y: float, heading: float) -> Element:
    return _tag("Position/WorldPosition", x=float(x), y=float(y), h=float(heading) % math.tau)


def _teleport(row: NDArray[np.float64]) -> Element:
    return _tag("PrivateAction/TeleportAction", _position(*row[1:]))


def _speed(speed: float) -> Element:
    dynamics = _tag("SpeedActionDynamics", dynamicsShape="step", dynamicsDimension="time", value=0)
    target = _tag("SpeedActionTarget/AbsoluteTargetSpeed", value=float(speed))
    return _tag("PrivateAction/LongitudinalAction/SpeedAction", dynamics, target)


def _follow(vertices: Iterable[Element], timing: Element) -> Element:
    path = _tag("TrajectoryRef/Trajectory", _tag("Shape/Polyline", *vertices), name="path", closed=False)
    mode = _tag("TrajectoryFollowingMode", followingMode="position")
    return _tag("PrivateAction/RoutingAction/FollowTrajectoryAction", path, _tag("TimeReference", timing), mode)


def _ego_actions(scene: Scene, ego: Recording) -> Iterator[Element]:
    start, role = ego.references()[0], scene.story.ego
    yield _teleport(start)
    yield _speed(scene.ego.initial_speed or (-scene.target_speed if role and role.reverses else 0.0))
    course = Course(scene.route)
    ahead = [each for each, s in zip(scene.route.waypoints, course.s, strict=True) if s > scene.ego.start_offset + 1.0]
    if any(order.actor == EGO and isinstance(order.action, FollowTrajectory) for order in scene.story.opening):
        turn = math.pi if role and role.reverses else 0.0
        # The route begins at the ego's middle. Backwards, its first metres lie behind the rear axle.
        points = np.array(
            [start[1:], *((each.x, each.y, each.yaw + turn) for each in ahead[math.ceil(ego.rear_axle * bool(turn)) :])]
        )
        way = np.append(0.0, np.hypot(*np.diff(points[:, :2], axis=0).T).cumsum())
        kept = _simplified(np.column_stack([way, points[:, :2]]), _PATH_TOLERANCE)
        yield _follow((_tag("Vertex", _position(*points[index])) for index in kept), _tag("None"))
    elif ahead and not (role and role.reverses):
        poses = [
            Pose(start[1], start[2], yaw=start[3]),
            *_one_in_each_lane(scene, [Pose(p.x, p.y, p.z, p.yaw) for p in ahead]),
        ]
        waypoints = (_tag("Waypoint", _position(each.x, each.y, each.yaw), routeStrategy="shortest") for each in poses)
        yield _tag("PrivateAction/RoutingAction/AssignRouteAction/Route", *waypoints, name="route", closed=False)
    yield _tag("PrivateAction/ControllerAction/ActivateControllerAction", longitudinal=True, lateral=True)


def _one_in_each_lane(scene: Scene, poses: Sequence[Pose]) -> Iterator[Pose]:
    """The last one too. Junctions get none, as their lanes overlap."""
    road_map = load_map(scene.town)
    runs = [(lane, list(run)) for lane, run in groupby(poses, lambda p: road_map.locate(p.x, p.y, p.z, p.yaw).lane)]
    yield from (run[len(run) // 2] for lane, run in runs[1:-1] if lane.junction is None and len(run) > 2)
    yield poses[-1]


def _group_of(other: Recording) -> Element | None:
    """What an event does shows in the step after its time."""
    rows = other.references()
    first, last = rows[0, 0], rows[-1, 0]
    begin = []
    if first:
        adding = _tag("AddEntityAction", _position(*rows[0, 1:]))
        begin.append(_tag("GlobalAction/EntityAction", adding, entityRef=other.name))
    if np.ptp(rows[:, 1:], axis=0).max() > _TOLERANCE:
        vertices = (
            _tag("Vertex", _position(*row[1:]), time=float(row[0])) for row in rows[_simplified(rows, _TOLERANCE)]
        )
        begin.append(_follow(vertices, _tag("Timing", domainAbsoluteRelative="absolute", scale=1, offset=0)))
    events = [("begin", max(first - STEP, 0.0), begin)] * bool(begin)
    if not other.stays:
        events.append(
            ("end", last, [_tag("GlobalAction/EntityAction", _tag("DeleteEntityAction"), entityRef=other.name)])
        )
    return _group(other.name, other.name, events) if events else None


def _group(name: str, entity: str, events: Iterable[tuple[str, float, Sequence[Element]]]) -> Element:
    manoeuvre = _tag("Maneuver", name=name)
    for event, time, actions in events:
        named = (_tag("Action", action, name=f"{name} {event} {n}") for n, action in enumerate(actions, 1))
        manoeuvre.append(
            _tag("Event", *named, _trigger("StartTrigger", time), name=f"{name} {event}", priority="parallel")
        )
    actors = _tag("Actors", *[_tag("EntityRef", entityRef=entity)] * bool(entity), selectTriggeringEntities=False)
    return _tag("ManeuverGroup", actors, manoeuvre, name=name, maximumExecutionCount=1)


def _trigger(tag: str, time: float) -> Element:
    reached = _tag("ByValueCondition/SimulationTimeCondition", value=float(time), rule="greaterOrEqual")
    return _tag(f"{tag}/ConditionGroup/Condition", reached, name="time", delay=0, conditionEdge="none")


def _simplified(rows: NDArray[np.float64], tolerance: float) -> list[int]:
    """The rows that are needed to give the others by interpolation in the first column."""
    kept, spans = {0, len(rows) - 1}, [(0, len(rows) - 1)]
    while spans:
        first, last = spans.pop()
        part = rows[first : last + 1]
        share = (part[:, :1] - part[0, 0]) / max(part[-1, 0] - part[0, 0], 1e-9)
        errors = np.abs(part - part[0] - share * (part[-1] - part[0])).max(axis=1)
        if errors.max() > tolerance:
            kept.add(worst := first + int(errors.argmax()))
            spans += [(first, worst), (worst, last)]
    return sorted(kept)


def _weather(weather: Weather) -> Element:
    rain = environment.HEAVIEST_RAIN * (weather.precipitation / 100) ** 2
    sky = _tag(
        "Weather",
        _tag(
            "Sun",
            azimuth=math.radians((weather.sun_azimuth_angle + environment.NORTH) % 360),
            elevation=math.radians(weather.sun_altitude_angle),
            illuminance=environment.illuminance(weather),
        ),
        _tag("Fog", visualRange=visibility(weather)),
        _tag("Precipitation", precipitationType="rain" if rain else "dry", precipitationIntensity=rain),
        _tag("Wind", direction=0, speed=environment.STRONGEST_WIND * weather.wind_intensity / 100),
        fractionalCloudCover=environment.OKTAS[round(weather.cloudiness / 12.5)],
    )
    road = _tag("RoadCondition", frictionScaleFactor=environment.friction_scale(weather))
    return _tag("GlobalAction/EnvironmentAction/Environment", sky, road, name="weather")
