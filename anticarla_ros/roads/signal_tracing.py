"""Finds a `carla.Map`'s lights and stop signs, their stop lines, and a place for each head."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter

import carla
import numpy as np

from anticarla_ros.model import Pose
from anticarla_ros.roads.ground import Ground
from anticarla_ros.roads.lane_tracing import from_carla
from anticarla_ros.roads.lanes import Floats, Lane, Point
from anticarla_ros.roads.opendrive import Outline
from anticarla_ros.roads.signals import Signal, StopLine

_LIGHT_TYPE = "1000001"
_STOP_SIGN_TYPE = "206"
_PAINTED_STOP_TYPE = "STOP"
_MAX_SHIFT = 20.0  # m; a signal this near a junction's entry has its stop line there, as in the Leaderboard
_MAX_PAINT_OFFSET = 3.0  # m from a lane's centre
# From the stop line, a head 16 m away has its top lamp 17 degrees above a roof camera's axis: inside a 16:9 view.
_HEAD_DISTANCES = (16.0, 22.0)  # m
_HEAD_HEIGHT = 5.8  # m
_PLATE_HEIGHT = 2.3  # m

# A signal's OpenDRIVE id, a lane that it applies to, and the place on that lane.
_Claim = tuple[str, Lane, Point]


def trace_signals(
    carla_map: carla.Map, lanes: Sequence[Lane], outline: Outline, ground: Ground
) -> tuple[tuple[Signal, ...], tuple[Signal, ...]]:
    """The lights and the stop signs. A signal that governs no lane of its own is left out."""
    on_road = defaultdict(list)
    for lane in lanes:
        if lane.kind == "driving":
            on_road[lane.road_id].append(lane)
    governed: set[int] = set()
    light_lines = _stop_lines(list(_signalled(carla_map, outline, _LIGHT_TYPE, on_road)), lanes, governed)
    stops = [*_signalled(carla_map, outline, _STOP_SIGN_TYPE, on_road), *_painted(carla_map, on_road)]
    groups: dict[object, int] = {}
    lights = []
    for index, (name, lines) in enumerate(light_lines.items()):
        junction = _junction_after(lines[0], lanes)
        # Without a controller, the lights of one approach change together.
        lane = lanes[lines[0].lane]
        switch = outline.controllers.get(name, (lane.road_id, lane.lane_id > 0))
        group = groups.setdefault((junction, switch), len(groups))
        head = _hanging_head(lines, lanes)
        post = ground.post_near(head.x, head.y, head.z - _HEAD_HEIGHT)
        lights.append(Signal(index, name, junction, group, head, lines, post))
    signs = [
        _stop_sign(index, name, lines, lanes, ground)
        for index, (name, lines) in enumerate(_stop_lines(stops, lanes, governed).items())
    ]
    return tuple(lights), tuple(signs)


def _signalled(
    carla_map: carla.Map, outline: Outline, signal_type: str, on_road: Mapping[int, list[Lane]]
) -> Iterator[_Claim]:
    for use in outline.signals:
        for lane in on_road.get(use.road_id, ()):
            if use.type == signal_type and lane.lane_id in use.lane_ids:
                # At a road's very end CARLA finds no waypoint.
                waypoint = carla_map.get_waypoint_xodr(lane.road_id, lane.lane_id, max(use.s - 0.01, 0.0))
                if waypoint is not None and waypoint.section_id == lane.section_id:
                    yield use.id, lane, from_carla(waypoint.transform.location)


def _painted(carla_map: carla.Map, on_road: Mapping[int, list[Lane]]) -> Iterator[_Claim]:
    for mark in carla_map.get_all_road_marks_of_type(_PAINTED_STOP_TYPE):
        point = from_carla(mark.transform.location)
        gaps = [(_gaps(lane, point).min(), lane) for lane in on_road.get(mark.road_id, ())]
        gap, lane = min(gaps, key=lambda pair: pair[0], default=(math.inf, None))
        if lane is not None and gap < _MAX_PAINT_OFFSET:
            yield str(mark.id), lane, point


def _gaps(lane: Lane, point: Point) -> Floats:
    return np.hypot(lane.centre[:, 0] - point[0], lane.centre[:, 1] - point[1])


def _stop_lines(claims: list[_Claim], lanes: Sequence[Lane], governed: set[int]) -> dict[str, tuple[StopLine, ...]]:
    """Each signal's stop lines, on lanes that are not yet `governed`; it adds them to that set."""
    lines: dict[str, tuple[StopLine, ...]] = {}
    for name, claimed, point in sorted(claims, key=lambda claim: (len(claim[0]), claim[0], claim[1].index)):
        for lane, at in _stopping_places(claimed, int(_gaps(claimed, point).argmin()), lanes):
            if lane.index not in governed:
                governed.add(lane.index)
                x, y, z = lane.centre[at].tolist()
                yaw = math.remainder(lane.yaws[at], math.tau)
                line = StopLine(lane.index, x, y, z, yaw, lane.widths.item(at), lane.s.item(at))
                lines[name] = (*lines.get(name, ()), line)
    return lines


def _stopping_places(claimed: Lane, at: int, lanes: Sequence[Lane]) -> list[tuple[Lane, int]]:
    """The junction's entry, or else the signal's own place, as lanes and the index of a point on each."""
    if claimed.junction is not None:
        inside = _junction_lanes(claimed, lanes, attrgetter("predecessors"))
        before = [lanes[index] for lane in inside for index in lane.predecessors]
        return [(entry, -1) for entry in before if entry.junction is None] or [(claimed, at)]
    lane, distance = claimed, claimed.length - claimed.s[at]
    while distance < _MAX_SHIFT and lane.successors:
        if lanes[lane.successors[0]].junction is not None:
            return [(lane, -1)]
        lane = lanes[lane.successors[0]]
        distance += lane.length
    return [(claimed, at)]


def _junction_after(line: StopLine, lanes: Sequence[Lane]) -> int | None:
    lane = lanes[line.lane]
    junctions = [lane.junction, *(lanes[index].junction for index in lane.successors)]
    return next((junction for junction in junctions if junction is not None), None)


def _hanging_head(lines: Sequence[StopLine], lanes: Sequence[Lane]) -> Pose:
    """Over the far side of the junction, in line with the approach. Files give only the foot of a pole, if that."""
    yaw = lines[0].yaw
    ahead = np.array([math.cos(yaw), math.sin(yaw)])
    approach = [line for line in lines if math.cos(line.yaw - yaw) > 0.5]
    middle = np.mean([(line.x, line.y) for line in approach], axis=0)
    ways = [lane for line in approach for lane in _junction_lanes(lanes[line.lane], lanes, attrgetter("successors"))]
    crossing = np.vstack([lane.centre for lane in ways])
    distance = np.clip(((crossing[:, :2] - middle) @ ahead).max(), *_HEAD_DISTANCES)
    x, y = (middle + ahead * distance).tolist()
    road_z = crossing[np.hypot(crossing[:, 0] - x, crossing[:, 1] - y).argmin(), 2]
    return Pose(x, y, float(road_z) + _HEAD_HEIGHT, math.remainder(yaw + math.pi, math.tau))


def _junction_lanes(first: Lane, lanes: Sequence[Lane], links: Callable[[Lane], Sequence[int]]) -> list[Lane]:
    """A lane, and the lanes that its links lead to without leaving a junction."""
    reached = [first]
    for lane in reached:
        reached += [lanes[i] for i in links(lane) if lanes[i].junction is not None and lanes[i] not in reached]
    return reached


def _stop_sign(index: int, name: str, lines: tuple[StopLine, ...], lanes: Sequence[Lane], ground: Ground) -> Signal:
    line = next((line for line in lines if lanes[line.lane].right is None), lines[0])
    kerb = (line.x + math.sin(line.yaw) * line.width / 2, line.y - math.cos(line.yaw) * line.width / 2, line.z)
    post = ground.post_near(*kerb)
    x, y, z = post or kerb
    head = Pose(x, y, z + _PLATE_HEIGHT, math.remainder(line.yaw + math.pi, math.tau))
    return Signal(index, name, _junction_after(line, lanes), index, head, lines, post)
