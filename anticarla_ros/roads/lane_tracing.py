"""Traces the lanes of a `carla.Map`. CARLA's left-handed frame is converted here."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import mode

import carla
import numpy as np

from anticarla_ros.roads.lanes import Lane, Marking, MarkingLine, MarkingType, Point
from anticarla_ros.roads.opendrive import Section

DEFAULT_SPEED_LIMIT = 50 / 3.6  # m/s
_SPACING = 1.0  # m
_INSET = 0.002  # m; CARLA takes `s` as a float32, so a section's very end may fall into the next section
_MIN_SECTION_LENGTH = 0.02  # m
_MIN_WIDTH = 0.05  # m
_MAX_LINK_GAP = 1.0  # m; a lane that tapers away is often linked to the lane beside it, half a width away
_MAX_LINK_ANGLE = math.radians(45)
_MAX_SLIVERS = 8  # sections too short to keep, in a row
_NO_MARKING = Marking(MarkingType.NONE, "white")
_RAMPS = {"entry", "exit", "onramp", "offramp"}


@dataclass(frozen=True)
class TracedLane:
    """A lane with the CARLA waypoints that it was made from."""

    lane: Lane
    waypoints: Sequence[carla.Waypoint]


def from_carla(location: carla.Location) -> Point:
    return location.x, -location.y, location.z


def trace_lanes(carla_map: carla.Map, sections: Sequence[Section]) -> tuple[tuple[Lane, ...], tuple[MarkingLine, ...]]:
    """Every lane of the map, linked to its neighbours, and every marking."""
    traced: list[TracedLane] = []
    markings: list[MarkingLine] = []
    for section in sections:
        for lane_id, waypoints in _section_waypoints(carla_map, section):
            if max(waypoint.lane_width for waypoint in waypoints) < _MIN_WIDTH:
                continue
            left = [_marking(waypoint.left_lane_marking) for waypoint in waypoints]
            right = [_marking(waypoint.right_lane_marking) for waypoint in waypoints]
            lane = _lane(len(traced), waypoints, section.speed_limits[lane_id] or 0.0, mode(left), mode(right))
            markings += _marking_lines(lane, -1, right)
            # The centre line belongs to lane -1, or on a one-way road to whichever lane touches it.
            if lane_id == (-1 if -1 in section.speed_limits else 1):
                markings += _marking_lines(lane, 1, left)
            if lane.kind != "none":
                traced.append(TracedLane(lane, waypoints))
    return _with_speed_limits(_linked(traced)), tuple(markings)


def _section_waypoints(carla_map: carla.Map, section: Section) -> Iterator[tuple[int, list[carla.Waypoint]]]:
    length = section.end - section.start
    if length < _MIN_SECTION_LENGTH:
        return
    stations = np.linspace(section.start + _INSET, section.end - _INSET, math.ceil(length / _SPACING) + 1).tolist()
    for lane_id in section.speed_limits:
        waypoints = [carla_map.get_waypoint_xodr(section.road_id, lane_id, s) for s in stations]
        if all(waypoint is not None for waypoint in waypoints):
            yield lane_id, waypoints if lane_id < 0 else waypoints[::-1]


def _lane(index: int, waypoints: Sequence[carla.Waypoint], speed_limit: float, left: Marking, right: Marking) -> Lane:
    first = waypoints[0]
    transforms = [waypoint.transform for waypoint in waypoints]
    kind = str(first.lane_type).lower()
    yaws = [math.remainder(-math.radians(each.rotation.yaw), math.tau) for each in transforms]
    return Lane(
        index=index,
        road_id=first.road_id,
        section_id=first.section_id,
        lane_id=first.lane_id,
        kind="driving" if kind in _RAMPS else kind,
        junction=first.junction_id if first.is_junction else None,
        centre=np.array([from_carla(transform.location) for transform in transforms]),
        yaws=np.unwrap(yaws).astype(np.float64),
        widths=np.array([waypoint.lane_width for waypoint in waypoints]),
        speed_limit=speed_limit,
        left_marking=left,
        right_marking=right,
    )


def _marking(marking: carla.LaneMarking | None) -> Marking:
    return _NO_MARKING if marking is None else _named_marking(marking.type, marking.color)


@cache
def _named_marking(kind: carla.LaneMarkingType, colour: carla.LaneMarkingColor) -> Marking:
    return Marking(MarkingType(int(kind)), str(colour).lower().replace("standard", "white"))


def _marking_lines(lane: Lane, side: int, markings: Sequence[Marking]) -> Iterator[MarkingLine]:
    edge, start = lane.edge(side), 0
    for marking, run in itertools.groupby(markings):
        end = start + len(list(run))
        if marking.type is not MarkingType.NONE:
            yield MarkingLine(marking, edge[start : end + 1], lane.junction is not None)
        start = end


def _linked(traced: Sequence[TracedLane]) -> list[Lane]:
    driving = {_key(each.lane): each.lane for each in traced if each.lane.kind == "driving"}
    successors: dict[int, list[int]] = defaultdict(list)
    predecessors: dict[int, list[int]] = defaultdict(list)
    for each in traced:
        if each.lane.kind != "driving":
            continue
        for key in sorted(set(_keys_after(each.waypoints[-1], driving))):
            if _joins(each.lane, driving[key]):
                successors[each.lane.index].append(driving[key].index)
                predecessors[driving[key].index].append(each.lane.index)

    def beside(lane: Lane, outwards: int) -> int | None:
        lane_id = lane.lane_id + (outwards if lane.lane_id > 0 else -outwards)
        neighbour = driving.get((lane.road_id, lane.section_id, lane_id))
        return neighbour.index if neighbour else None

    return [
        replace(
            lane,
            successors=tuple(successors[lane.index]),
            predecessors=tuple(predecessors[lane.index]),
            left=beside(lane, -1),
            right=beside(lane, 1),
        )
        for lane in (each.lane for each in traced)
    ]


def _key(place: Lane | carla.Waypoint) -> tuple[int, int, int]:
    return place.road_id, place.section_id, place.lane_id


def _keys_after(
    end: carla.Waypoint, driving: dict[tuple[int, int, int], Lane], slivers: int = 0
) -> Iterator[tuple[int, int, int]]:
    """The driving lanes that follow a lane's last waypoint, looking through sections too short to keep."""
    for waypoint in end.next(_MIN_SECTION_LENGTH / 2):
        if _key(waypoint) in driving:
            yield _key(waypoint)
        elif slivers < _MAX_SLIVERS:
            yield from _keys_after(waypoint, driving, slivers + 1)


def _joins(lane: Lane, successor: Lane) -> bool:
    gap = math.dist(lane.centre[-1], successor.centre[0])
    angle = math.remainder(successor.yaws[0] - lane.yaws[-1], math.tau)
    return lane is not successor and gap < _MAX_LINK_GAP and abs(angle) < _MAX_LINK_ANGLE


def _with_speed_limits(lanes: Sequence[Lane]) -> tuple[Lane, ...]:
    """Files seldom give limits inside junctions, so a lane without one keeps that of the lane before it."""
    limits = {lane.index: lane.speed_limit for lane in lanes if lane.speed_limit}
    pending = sorted(limits, key=limits.__getitem__, reverse=True)
    while pending:
        index = pending.pop()
        for successor in lanes[index].successors:
            if successor not in limits:
                limits[successor] = limits[index]
                pending.append(successor)
    return tuple(replace(lane, speed_limit=limits.get(lane.index, DEFAULT_SPEED_LIMIT)) for lane in lanes)
