"""Positions, trajectories and routes. What does not depend on an actor is worked out here, once."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Literal

from anticarla_ros.model import Pose
from anticarla_ros.model.positions import Clothoid, InWorld, Nurbs, Polyline, Position, Relative, Spline, Trajectory
from anticarla_ros.openscenario.context import Context
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.roads import MapError, Road
from anticarla_ros.story.lanes import lane_for
from anticarla_ros.story.positions import on_lane
from anticarla_ros.story.roadway import lanes_through
from anticarla_ros.story.trajectories import track_of

MAX_LENGTH = 20_000.0
"""Metres of a spline, and of any offset."""
MAX_WAYPOINTS = 1000
MAX_TIME = 1e6  # s

_MAX_COORDINATE = 1e8  # m
_PAST_THE_END = 0.5  # m that rounding may put a position beyond its road
_MAX_CURVATURE = 10.0  # 1/m
_MAX_ORDER = 10
_WEIGHTS = 1e-6, 1e6


def read_position(context: Context, owner: Node, *, is_vertex: bool = False) -> Position:
    """`owner` holds one position. A vertex has a heading only if the file gives it one."""
    node = owner.child(*_ABSOLUTE, *_RELATIVE)
    if node.tag in _RELATIVE:
        return _relative(context, node)
    try:
        pose, road = _ABSOLUTE[node.tag](context, node)
    except MapError as error:
        raise node.mistake(str(error)) from None
    turn, is_absolute = _orientation(context, node)
    if turn is None and is_vertex and not node.has("h"):
        return InWorld(pose.x, pose.y, pose.z, None, road)
    return InWorld(pose.x, pose.y, pose.z, (turn or 0.0) + (0.0 if is_absolute else pose.yaw), road)


def read_trajectory(context: Context, owner: Node, timing: Callable[[float], float] | None = None) -> Trajectory:
    """`owner` holds a trajectory or a reference to one. With no `timing`, its times are left out."""
    trajectory = context.resolve(owner, "Trajectory")
    if trajectory.boolean("closed", False):
        if timing is None:
            raise trajectory.unsupported("that is closed", "list the points of each lap")
        trajectory.warn("is closed, but is followed only once, as its times say")
    shape = trajectory.child("Shape").child(*_SHAPES)
    found, stamps = _SHAPES[shape.tag](context, shape)
    for node, attribute in stamps:
        node.skip(attribute)
    if timing is None:
        return found
    times = tuple(timing(node.number(attribute, None, -MAX_TIME, MAX_TIME)) for node, attribute in stamps)
    for (node, _), (before, after) in zip(stamps[1:], pairwise(times), strict=True):
        if after < before:
            raise node.mistake("this time is earlier than the one before it; put the trajectory in order of time")
    return replace(found, times=times)


def read_route(context: Context, owner: Node) -> tuple[Position, ...]:
    route = context.resolve(owner, "Route")
    if route.boolean("closed", False):
        raise route.unsupported("that is closed", "list the waypoints of each lap")
    waypoints = []
    for waypoint in route.all("Waypoint"):
        if waypoint.text("routeStrategy", "shortest") != "shortest":
            waypoint.warn("has another routeStrategy than `shortest`, but the shortest way to it is taken")
        waypoints.append(read_position(context, waypoint.child("Position"), is_vertex=True))
    if not 2 <= len(waypoints) <= MAX_WAYPOINTS:
        raise route.mistake(f"this route has {len(waypoints)} waypoints; give it 2 to {MAX_WAYPOINTS}")
    return tuple(waypoints)


def _orientation(context: Context, position: Node) -> tuple[float | None, bool]:
    """Pitch and roll follow the road."""
    if (orientation := position.find("Orientation")) is None:
        return None, False
    if position.tag == "RoutePosition" and position.element[-1] is orientation.element:
        orientation.skip()
        orientation.warn("after <InRoutePosition> is left out, as esmini does; to apply it, put it before")
        return None, False
    orientation.skip("p", "r")
    usual = "relative" if context.version >= (1, 3) or context.is_for_carla else "absolute"
    is_absolute = orientation.word("type", ("relative", "absolute"), usual) == "absolute"
    return (context.hand * orientation.number("h"), is_absolute) if orientation.has("h") else (None, False)


def _offset(context: Context, node: Node, name: str, default: float | None = 0.0) -> float:
    return context.hand * _length(node, name, default)


def _length(node: Node, name: str, default: float | None = None) -> float:
    return node.number(name, default, -MAX_LENGTH, MAX_LENGTH)


def _in_world(context: Context, node: Node) -> tuple[Pose, str]:
    node.skip("p", "r")
    x, y, z = (node.number(name, 0.0 if name == "z" else None, -_MAX_COORDINATE, _MAX_COORDINATE) for name in "xyz")
    x, y = context.road_map.in_frame(x, context.hand * y)
    return Pose(x, y, context.road_map.locate(x, y, z).z, context.hand * node.number("h", 0.0)), ""


def _road_and_s(context: Context, node: Node) -> tuple[Road, float]:
    name, s = node.text("roadId"), node.number("s")
    if (road := context.road_map.roads.get(name)) is None:
        raise node.mistake(f"the map {context.town.name} has no road {name}; check the id")
    if not -_PAST_THE_END <= s <= road.length + _PAST_THE_END:
        if not context.clamps_s:
            raise node.mistake(f"s is {s:g}, but road {name} is {road.length:g} m long; use a place on it")
        node.warn(f"lies beyond road {name}, so the road's end is taken")
    return road, min(max(s, 0.0), road.length)


def _on_road(context: Context, node: Node) -> tuple[Pose, str]:
    road, s = _road_and_s(context, node)
    return road.pose_at(s, _offset(context, node, "t", None)), road.name


def _on_lane(context: Context, node: Node) -> tuple[Pose, str]:
    (road, s), lane, offset = _road_and_s(context, node), node.whole("laneId"), _offset(context, node, "offset")
    pose = on_lane(road, lane, s, -offset if context.is_for_carla and not road.runs_forward(lane, s) else offset)
    return replace(pose, yaw=road.pose_at(s).yaw) if context.faces_along_s else pose, road.name


def _on_route(context: Context, node: Node) -> tuple[Pose, str]:
    """On a road that the route takes against s, NCAP means lanes and offsets as seen along the route.

    Other files mean the road's own. A lane is read so that it is on the route's side, and `t` by the file's version.
    """
    within = node.child("InRoutePosition").child("FromRoadCoordinates", "FromLaneCoordinates")
    waypoints = [_fixed(node, waypoint) for waypoint in read_route(context, node.child("RouteRef"))]
    chain = lanes_through(context.road_map, [lane_for(context.road_map, waypoint) for waypoint in waypoints])
    if chain is None:
        raise node.mistake("no lanes lead from one waypoint of this route to the next; check their lanes")
    left = within.number("pathS", low=0)
    for index, (name, (lane, *_)) in enumerate(groupby(chain, lambda lane: lane.road_name)):
        road = context.road_map.roads[name]
        sign = 1 if road.runs_forward(lane.lane_id, road.sections[lane.section_id].start) else -1
        first = road.project(waypoints[0].x, waypoints[0].y)[0] if index == 0 else 0.0 if sign > 0 else road.length
        s = first + sign * left
        left -= road.length - first if sign > 0 else first
        if left <= 0.0:
            break
    if left > _PAST_THE_END:
        raise within.mistake(f"pathS is {left:g} m past the end of the route; use a place on it")
    if within.tag == "FromLaneCoordinates":
        lane_id = within.whole("laneId")
        flip = 1 if (lane_id * lane.lane_id > 0) else sign
        return on_lane(road, flip * lane_id, s, flip * _offset(context, within, "laneOffset")), name
    pose = road.pose_at(s, (sign if context.version >= (1, 3) else 1) * _offset(context, within, "t", None))
    return replace(pose, yaw=pose.yaw + (0.0 if sign > 0 else math.pi)), name


def _on_trajectory(context: Context, node: Node) -> tuple[Pose, str]:
    trajectory = read_trajectory(context, node.child("TrajectoryRef"))
    if isinstance(trajectory, Spline) and trajectory.segments[0].start is None:
        raise node.unsupported("on a spline that starts where its actor is", "give the spline a <PositionStart>")
    path = track_of(context.road_map, trajectory, lambda position: _fixed(node, position), Pose(0.0, 0.0)).path
    return path.pose_at(_length(node, "s"), _offset(context, node, "t")), ""


def _fixed(node: Node, position: Position) -> InWorld:
    if not isinstance(position, InWorld):
        raise node.unsupported("along positions that are relative to an entity", "use positions on the map")
    return position


_ABSOLUTE: Mapping[str, Callable[[Context, Node], tuple[Pose, str]]] = {
    "LanePosition": _on_lane,
    "RoadPosition": _on_road,
    "WorldPosition": _in_world,
    "RoutePosition": _on_route,
    "TrajectoryPosition": _on_trajectory,
}
_RELATIVE: Mapping[str, tuple[Literal["world", "actor", "road", "lane", "path"], str, str]] = {
    "RelativeWorldPosition": ("world", "dx", "dy"),
    "RelativeObjectPosition": ("actor", "dx", "dy"),
    "RelativeRoadPosition": ("road", "ds", "dt"),
    "RelativeLanePosition": ("lane", "ds", "offset"),
}


def _relative(context: Context, node: Node) -> Relative:
    frame, along, aside = _RELATIVE[node.tag]
    lanes = node.whole("dLane") if frame == "lane" else 0
    if frame == "lane" and not node.has("ds") and node.has("dsLane"):
        frame, along = "path", "dsLane"
    elif frame == "lane" and context.is_for_carla:
        frame = "path"
    if frame in {"world", "actor"} and node.number("dz", 0.0):
        node.warn("has a dz, but actors stay on the ground")
    turn, is_absolute = _orientation(context, node)
    way = _length(node, along), _offset(context, node, aside)
    return Relative(context.actor(node), frame, *way, lanes, turn or 0.0, is_absolute)


_Stamps = list[tuple[Node, str]]
"""The attributes that hold a trajectory's times."""


def _polyline(context: Context, shape: Node) -> tuple[Trajectory, _Stamps]:
    vertices = list(shape.all("Vertex"))
    if len(vertices) < 2:
        raise shape.mistake("a <Polyline> needs at least two of <Vertex>; add one")
    points = tuple(read_position(context, vertex.child("Position"), is_vertex=True) for vertex in vertices)
    return Polyline(points), [(vertex, "time") for vertex in vertices]


def _nurbs(context: Context, shape: Node) -> tuple[Trajectory, _Stamps]:
    order, controls, knot_nodes = shape.whole("order"), list(shape.all("ControlPoint")), list(shape.all("Knot"))
    if not 2 <= order <= _MAX_ORDER:
        raise shape.mistake(f"the order is {order}; use 2 to {_MAX_ORDER}")
    if not order <= len(controls) <= MAX_WAYPOINTS:
        raise shape.mistake(f"it has {len(controls)} of <ControlPoint>; give it {order} to {MAX_WAYPOINTS}")
    if len(knot_nodes) != (needed := len(controls) + order):
        raise shape.mistake(f"it has {len(knot_nodes)} of <Knot>; give it {needed}, its order plus its control points")
    knots = tuple(node.number("value", None, -MAX_TIME, MAX_TIME) for node in knot_nodes)
    for node, (before, after) in zip(knot_nodes[1:], pairwise(knots), strict=True):
        if after < before:
            raise node.mistake("this knot is below the one before it; put the knots in rising order")
    if any(first == last for first, last in zip(knots, knots[order:], strict=False)):
        raise shape.mistake(f"more than {order} knots have one value, which breaks the curve; spread them out")
    if knots[order - 1] == knots[-order]:
        raise shape.mistake(f"the curve has no length; make knot {order} lower than knot {len(controls) + 1}")
    points = tuple(read_position(context, node.child("Position"), is_vertex=True) for node in controls)
    weights = tuple(node.number("weight", 1.0, *_WEIGHTS) for node in controls)
    return Nurbs(points, weights, knots), [(node, "time") for node in controls]


def _spline(context: Context, shape: Node) -> tuple[Trajectory, _Stamps]:
    def curvature(node: Node, name: str, default: float | None = None) -> float:
        return context.hand * node.number(name, default, -_MAX_CURVATURE, _MAX_CURVATURE)

    if shape.tag == "Clothoid":
        length, first = shape.number("length", None, 0.01, MAX_LENGTH), curvature(shape, "curvature")
        rate = curvature(shape, "curvaturePrime", 0.0) or curvature(shape, "curvatureDot", 0.0)
        shape.skip("curvatureDot")
        only = Clothoid(length, first, first + rate * length, read_position(context, shape.child("Position")))
        return Spline((only,)), [(shape, "startTime"), (shape, "stopTime")]
    shape.child("ClothoidSplineSegment")
    nodes, segments = list(shape.all("ClothoidSplineSegment")), []
    for node in nodes:
        start = next((read_position(context, each) for each in node.all("PositionStart")), None)
        curvatures = curvature(node, "curvatureStart"), curvature(node, "curvatureEnd")
        turn = context.hand * node.number("hOffset", 0.0)
        segments.append(Clothoid(node.number("length", low=0.01), *curvatures, start, turn))
    if sum(segment.length for segment in segments) > MAX_LENGTH:
        raise shape.mistake(f"the spline is longer than the limit of {MAX_LENGTH:g} m; shorten it")
    return Spline(tuple(segments)), [*((node, "timeStart") for node in nodes), (shape, "timeEnd")]


_SHAPES = {"Polyline": _polyline, "Clothoid": _spline, "ClothoidSpline": _spline, "Nurbs": _nurbs}
