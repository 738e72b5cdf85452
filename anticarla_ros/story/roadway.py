"""Keeps an actor in its lane, from road to road, and finds the roads that lead through waypoints."""

import heapq
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import Pose
from anticarla_ros.roads import Course, Lane, RoadMap, RoadPosition
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.paths import course_along, follow, straightest

_REACH = 500.0  # m of lanes, ahead and behind
_ACROSS = math.radians(89.99)
"""An actor that faces straight across the road counts as facing along s."""
_OFF_ROUTE = 100.0
_LANE_CHANGE = 10.0  # m that a change of lane counts for in a route
_PAST_THE_END = 1e-6  # m


class Roadway(NamedTuple):
    """The lanes of a path, and where along it each begins. With none, the path is a trajectory."""

    lanes: tuple[Lane, ...] = ()
    starts: tuple[float, ...] = ()
    t: float = 0.0
    """How far the path is to the left of the reference line, where the actor was put on it."""

    def lane_at(self, s: float) -> Lane:
        return self.lanes[max(int(np.searchsorted(self.starts, s, side="right")) - 1, 0)]


def nearest_lane(road_map: RoadMap, pose: Pose, road: str = "") -> Lane:
    """The driving lane whose middle is nearest, on that road if it has one."""
    lanes = [lane for lane in road_map.lanes if lane.road_name == road and lane.kind == "driving"] if road else []
    if lanes:
        return min(lanes, key=lambda lane: _nearest_row(lane, pose)[1])
    return road_map.lanes[road_map.locate(pose.x, pose.y, pose.z, pose.yaw).lane.index]


def put_on_road(road_map: RoadMap, mover: Mover, pose: Pose, lane: Lane | None = None) -> None:
    """Puts its reference point at the pose, on a path along that lane or the nearest."""
    lane = lane or nearest_lane(road_map, pose)
    _lay_path(road_map, mover, lane, pose)
    mover.stop_shifting()
    turn = math.remainder(pose.yaw - mover.path.pose_at(mover.s).yaw, math.tau)
    road = road_map.roads[lane.road_name]
    s, t = road.project(pose.x, pose.y)
    mover.left = math.copysign(1.0, math.cos(mover.path.pose_at(mover.s).yaw - road.pose_at(s).yaw))
    is_along = math.cos(turn) > -mover.left * math.cos(_ACROSS)
    mover.heading = turn if mover.keeps_heading else 0.0 if is_along else math.pi
    mover.yaw, mover.next_yaw = pose.yaw, None
    own = road.lane_at(s, t)
    mover.lane_centre = 0.0 if own is None else mover.offset + mover.left * (road.lane_centre(own, s) - t)
    if mover.roadway:
        mover.roadway = mover.roadway._replace(t=mover.left * t - mover.offset)


def keep_to_road(road_map: RoadMap, mover: Mover) -> bool:
    """Past the end of its path it goes on along the road. At a dead end it stops, and this gives False."""
    if mover.roadway is None or -_PAST_THE_END <= mover.s <= mover.path.length + _PAST_THE_END:
        return True
    if not mover.roadway.lanes:
        put_on_road(road_map, mover, mover.reference)
    elif (last := mover.roadway.lane_at(mover.s)).successors if mover.s > 0.0 else _has_road_before(mover.roadway):
        offset, t = mover.offset, mover.roadway.t
        end = mover.path.pose_at(min(max(mover.s, 0.0), mover.path.length))
        beyond = mover.s - mover.path.length if mover.s > 0.0 else mover.s
        _lay_path(road_map, mover, last, end)
        mover.s, mover.offset, mover.roadway = mover.s + beyond, offset, mover.roadway._replace(t=t)
    if 0.0 <= mover.s <= mover.path.length:
        return True
    mover.s = min(max(mover.s, 0.0), mover.path.length)
    mover.change_speed(0.0)
    return False


def is_at_dead_end(mover: Mover) -> bool:
    is_on_lanes = mover.roadway is None or bool(mover.roadway.lanes)
    return is_on_lanes and (mover.s >= mover.path.length if mover.facing > 0.0 else mover.s <= 0.0)


def lane_of(road_map: RoadMap, mover: Mover) -> Lane:
    """The driving lane that its path runs along, or else the nearest."""
    if mover.roadway and mover.roadway.lanes:
        return mover.roadway.lane_at(mover.s)
    return nearest_lane(road_map, mover.reference)


def road_position_of(road_map: RoadMap, mover: Mover) -> RoadPosition:
    pose = mover.reference
    return road_map.road_position(pose.x, pose.y, pose.z, lane_of(road_map, mover).road_name)


def lanes_through(road_map: RoadMap, waypoints: Sequence[Lane]) -> list[Lane] | None:
    """The shortest chain of lanes that passes these in their order. None if there is none."""
    chain = [waypoints[0]]
    for first, last in pairwise(waypoints):
        if (leg := _shortest(road_map, first.index, last.index)) is None:
            return None
        chain += [road_map.lanes[index] for index in leg[1:]]
    return chain


@lru_cache(64)
def _shortest(road_map: RoadMap, first: int, last: int) -> tuple[int, ...] | None:
    queue: list[tuple[float, tuple[int, ...]]] = [(0.0, (first,))]
    seen: set[int] = set()
    while queue:
        cost, chain = heapq.heappop(queue)
        if chain[-1] == last:
            return chain
        if chain[-1] not in seen:
            seen.add(chain[-1])
            lane = road_map.lanes[chain[-1]]
            beside = [(index, _LANE_CHANGE) for index in (lane.left, lane.right) if index is not None]
            for index, more in [*((index, lane.length) for index in lane.successors), *beside]:
                heapq.heappush(queue, (cost + more, (*chain, index)))
    return None


def _has_road_before(roadway: Roadway) -> bool:
    return bool(roadway.lanes[0].predecessors)


def _nearest_row(lane: Lane, pose: Pose) -> tuple[int, float]:
    apart = np.hypot(lane.centre[:, 0] - pose.x, lane.centre[:, 1] - pose.y)
    return int(apart.argmin()), float(apart.min())


def _lay_path(road_map: RoadMap, mover: Mover, lane: Lane, pose: Pose) -> None:
    turns = set(pairwise(mover.route))

    def cost(last: Lane, other: Lane, *, forwards: bool) -> float:
        is_on_route = (last.road_name, other.road_name) in turns
        return straightest(last, other, forwards=forwards) + (0.0 if is_on_route else _OFF_ROUTE)

    earlier = follow(road_map.lanes, lane, _REACH, cost, forwards=False)
    lanes = (*earlier[::-1], lane, *follow(road_map.lanes, lane, _REACH, cost, forwards=True))
    starts = (0.0, *np.cumsum([each.length for each in lanes[:-1]]).tolist())
    mover.path, mover.roadway = _course_of(lanes), Roadway(lanes, starts)
    near = starts[len(earlier)] + lane.s.item(_nearest_row(lane, pose)[0])
    mover.s, mover.offset = mover.path.project(pose.x, pose.y, near)


@lru_cache(32)
def _course_of(lanes: tuple[Lane, ...]) -> Course:
    return course_along(lanes)
