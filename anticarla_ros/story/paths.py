"""The paths that actors follow: along the ego's route, in a lane beside it, or across one of its junctions."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import Pose, Route, Waypoint
from anticarla_ros.roads import Course, Lane, Movement, RoadMap

_BESIDE_THE_ROUTE = 15.0  # m
_JUNCTION_SEARCH = 60  # m
_NARROWEST_LANE = 1.0  # m; a narrower one is a gutter or a painted strip
_MAX_LANES = 400
_JOIN = 0.2  # m; points nearer than this to the one before are left out
_COMES_FROM = ("behind", "right", "opposite", "left")  # by quarter turns from the ego's heading to its own


class LaneAcross(NamedTuple):
    """A lane, the offset of its middle from a path, and whether its traffic goes the path's way."""

    offset: float
    lane: Lane
    is_same_way: bool
    width: float


def lanes_across(road_map: RoadMap, path: Course, s: float, offset: float, kinds: Collection[str]) -> list[LaneAcross]:
    """The road's lanes of those kinds, from the right to the left. In a junction, those of the nearest road."""
    for shift in sorted(range(-_JUNCTION_SEARCH, _JUNCTION_SEARCH + 1, 2), key=abs):
        pose = path.pose_at(s + shift, offset)
        first = road_map.locate(pose.x, pose.y, pose.z, pose.yaw).lane
        if first.junction is None:
            break
    lanes = [road_map.lanes[first.index]]
    for lane in lanes:
        beside = (road_map.lanes[index] for index in (lane.beside_left, lane.beside_right) if index is not None)
        lanes += [other for other in beside if other not in lanes]
    found = []
    for lane in lanes:
        row = int(np.hypot(lane.centre[:, 0] - pose.x, lane.centre[:, 1] - pose.y).argmin())
        x, y, _ = lane.centre[row].tolist()
        yaw = lane.yaws.item(row)
        sign = math.copysign(1.0, math.cos(yaw - pose.yaw))
        if lane.kind in kinds and lane.widths[row] >= _NARROWEST_LANE:
            aside = sign * ((y - pose.y) * math.cos(yaw) - (x - pose.x) * math.sin(yaw))
            found.append(LaneAcross(offset + aside, lane, sign > 0.0, lane.widths.item(row)))
    return sorted(found, key=lambda across: across.offset)


def extended(road_map: RoadMap, route: Route, before: float, after: float) -> tuple[Course, float]:
    """The route with at least that much road added at each end, where there is road; and where the route begins."""
    ends: list[list[Waypoint]] = []
    for end, wanted, forwards in ((route.waypoints[0], before, False), (route.waypoints[-1], after, True)):
        position = road_map.locate(end.x, end.y, end.z, end.yaw)
        lane = position.lane
        if wanted <= 0.0 or math.cos(position.yaw - end.yaw) < 0.9 or abs(position.offset) > 0.5:
            ends.append([])
            continue
        onward = follow(road_map.lanes, lane, wanted, straightest, forwards=forwards)
        rows = lane.s > position.s + _JOIN if forwards else lane.s < position.s - _JOIN
        own = [point for point, is_beyond in zip(_waypoints([lane]), rows, strict=True) if is_beyond]
        ends.append(own + _waypoints(onward) if forwards else _waypoints(onward[::-1]) + own)
    course = _course([*ends[0], *route.waypoints, *ends[1]])
    start = route.waypoints[0]
    lead_in = sum(math.dist((a.x, a.y), (b.x, b.y)) for a, b in zip(ends[0], [*ends[0][1:], start], strict=False))
    return course, course.project(start.x, start.y, lead_in)[0]


def along_lane(road_map: RoadMap, lane: Lane, route: Course, near: Pose, reach: float) -> tuple[Course, float]:
    """The way along a lane, `reach` to both sides, that stays beside the route; and the place on it next to `near`."""

    def beside_route(_last: Lane, lane: Lane, *, forwards: bool) -> float:
        x, y, _ = lane.centre[-1 if forwards else 0].tolist()
        apart = float(np.hypot(route.xy[:, 0] - x, route.xy[:, 1] - y).min())
        return straightest(_last, lane, forwards=forwards) + (0.0 if apart < _BESIDE_THE_ROUTE else 100.0)

    earlier = follow(road_map.lanes, lane, reach, beside_route, forwards=False)
    later = follow(road_map.lanes, lane, reach, beside_route, forwards=True)
    course = course_along([*earlier[::-1], lane, *later])
    row = np.hypot(lane.centre[:, 0] - near.x, lane.centre[:, 1] - near.y).argmin()
    return course, course.project(near.x, near.y, sum(each.length for each in earlier) + lane.s[row])[0]


def across_junction(road_map: RoadMap, movement: Movement, before: float, after: float) -> tuple[Course, float]:
    """A way through a junction with road before and after it, and where along that it enters the junction."""
    lanes = road_map.lanes
    inside = [lanes[index] for index in movement.lanes]
    earlier = [] if movement.entry is None else [lanes[movement.entry]]
    later = [] if movement.exit is None else [lanes[movement.exit]]
    if earlier:
        earlier += follow(lanes, earlier[0], before - earlier[0].length, straightest, forwards=False)
    if later:
        later += follow(lanes, later[0], after - later[0].length, straightest, forwards=True)
    return course_along([*earlier[::-1], *inside, *later]), sum(lane.length for lane in earlier)


def course_along(lanes: Iterable[Lane]) -> Course:
    return _course(_waypoints(lanes))


def comes_from(road_map: RoadMap, movement: Movement, own: Movement) -> str:
    """From which side a movement enters the junction, as seen from another: left, right, opposite or behind."""
    yaw, own_yaw = (road_map.lanes[each.lanes[0]].yaws.item(0) for each in (movement, own))
    return _COMES_FROM[round((yaw - own_yaw) / (math.pi / 2)) % 4]


def straightest(last: Lane, lane: Lane, *, forwards: bool) -> float:
    """The turn to the lane's far end. It is rounded, so that a mirrored map gives the same choice."""
    end = -1 if forwards else 0
    return round(abs(math.remainder(lane.yaws.item(end) - last.yaws.item(end), math.tau)), 3)


def follow(
    lanes: Sequence[Lane], first: Lane, length: float, cost: Callable[..., float], *, forwards: bool
) -> list[Lane]:
    """The lanes after `first`, or before it, until they are that long. At a fork it takes the cheapest."""
    way: list[Lane] = []
    last = first
    while length > 0.0 and len(way) < _MAX_LANES and (onward := last.successors if forwards else last.predecessors):
        costs = [cost(last, lanes[index], forwards=forwards) for index in onward]
        last = lanes[onward[costs.index(min(costs))]]
        way.append(last)
        length -= last.length
    return way


def _waypoints(lanes: Iterable[Lane]) -> list[Waypoint]:
    return [
        Waypoint(x, y, z, yaw)
        for lane in lanes
        for (x, y, z), yaw in zip(lane.centre.tolist(), lane.yaws.tolist(), strict=True)
    ]


def _course(points: Sequence[Waypoint]) -> Course:
    """Two lanes meet in one point, which each of them has with its own rounding."""
    kept = [points[0]]
    for point in points[1:]:
        if math.hypot(point.x - kept[-1].x, point.y - kept[-1].y) > _JOIN:
            kept.append(point)
    return Course(Route("path", tuple(kept if len(kept) > 1 else points)))
