"""Actions in road coordinates: where an actor is put, the lane that it changes to, and the roads that it takes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from anticarla_ros.model import STEP, Pose
from anticarla_ros.model.positions import InWorld
from anticarla_ros.model.story import ChangeRoadOffset, FollowRoute, Teleport
from anticarla_ros.roads import Course, Lane, MapError, RoadMap, plan_route
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.positions import lane_from, lane_id_at, pose_of, resolve, sign_along
from anticarla_ros.story.roadway import Roadway, lane_of, lanes_through, nearest_lane, put_on_road, road_position_of
from anticarla_ros.story.stage import Activity, Running, Stage, Unfit
from anticarla_ros.story.transition import duration_of

_BESIDE_A_WAYPOINT = 2.5  # m; further from it, the ego is in another lane
_SLOWEST = 0.5  # m/s at which a lane change over a distance is planned


def teleport(action: Teleport, stage: Stage, mover: Mover) -> None:
    position = resolve(stage, action.position)
    lane, pose = lane_for(stage.road_map, position), pose_of(position)
    stage.stop((mover.actor, "across"))
    put_on_road(stage.road_map, mover, pose, lane)
    if position.heading is None:
        put_on_road(stage.road_map, mover, replace(pose, yaw=mover.path.pose_at(mover.s).yaw), lane)
    stage.add(mover)


def lane_for(road_map: RoadMap, position: InWorld) -> Lane:
    if position.road:
        return nearest_lane(road_map, pose_of(position), position.road)
    return road_map.lanes[road_map.locate(position.x, position.y, position.z, position.heading).lane.index]


def change_road_offset(action: ChangeRoadOffset, stage: Stage, mover: Mover) -> Running:
    try:
        target, centre, road = _target(action, stage, mover)
    except MapError as error:
        raise Unfit(f"it cannot change lane: {str(error).partition(';')[0]}") from None
    return stage.begin((mover.actor, "across"), _shifting(action, stage, mover, target, centre, road))


def _target(action: ChangeRoadOffset, stage: Stage, mover: Mover) -> tuple[Pose, Pose, str]:
    """Beside the actor: the place to go to, and the middle of the lane that it then counts as in."""
    here = road_position_of(stage.road_map, mover)
    road, s = here.road, here.s
    lane, t = lane_id_at(road, s, here.t) if action.lane is None else action.lane, None
    if action.of:
        other = stage.find(action.of)
        there = road_position_of(stage.road_map, other)
        sign = sign_along(there.road, there.s, other.reference.yaw)
        # On two roads that run against each other, t and the lanes' ids have opposite signs.
        flip = 1 if there.road is road else sign * sign_along(road, s, mover.reference.yaw)
        if action.lane is None:
            t = flip * (there.t + sign * action.offset)
        else:
            lane = flip * lane_from(lane_id_at(there.road, there.s, there.t), sign * action.lane)
    centre = road.lane_centre(lane, s)
    return road.pose_at(s, centre + action.offset if t is None else t), road.pose_at(s, centre), road.name


def _shifting(action: ChangeRoadOffset, stage: Stage, mover: Mover, target: Pose, centre: Pose, road: str) -> Activity:
    keeps_heading, mover.keeps_heading = mover.keeps_heading, False
    put_on_road(stage.road_map, mover, mover.reference, nearest_lane(stage.road_map, centre, road))
    mover.keeps_heading = keeps_heading
    offset = mover.path.project(target.x, target.y, mover.s)[1]
    over = duration_of(action.dynamics, offset - mover.offset, max(abs(mover.speed), _SLOWEST))
    mover.shift(offset, over, action.dynamics.shape)
    try:
        while mover.is_shifting or action.continuous:
            yield
            if action.continuous and action.of and not mover.is_shifting and stage.is_there(stage.mover_of(action.of)):
                target = _target(action, stage, mover)[0]
                mover.shift(mover.path.project(target.x, target.y, mover.s)[1], STEP, "linear")
    except GeneratorExit:
        mover.stop_shifting()


def follow_route(action: FollowRoute, stage: Stage, mover: Mover) -> None:
    road_map, waypoints = stage.road_map, [resolve(stage, waypoint) for waypoint in action.waypoints]
    own = lane_of(road_map, mover)
    lanes = [lane_for(road_map, waypoint) for waypoint in waypoints]
    chain = lanes_through(road_map, lanes if len(lanes) > 1 else [own, *lanes])
    if chain is None:
        raise Unfit("no lanes lead from one of its waypoints to the next")
    mover.route = tuple(road for road, _ in groupby(lane.road_name for lane in chain))
    if mover.is_shifting:
        return
    stage.stop((mover.actor, "across"))
    pose = mover.reference
    on_route = own if own.road_name in mover.route or own.junction is None else _nearest_of(chain, pose)
    put_on_road(road_map, mover, pose, on_route)
    changes_lane = any(first.index not in second.predecessors for first, second in pairwise(chain))
    if mover is stage.ego and (changes_lane or own not in chain) and mover.facing > 0.0:
        _plan_lane_changes(road_map, mover, waypoints)


def _nearest_of(lanes: Sequence[Lane], pose: Pose) -> Lane:
    return min(lanes, key=lambda lane: np.hypot(lane.centre[:, 0] - pose.x, lane.centre[:, 1] - pose.y).min())


def _plan_lane_changes(road_map: RoadMap, mover: Mover, waypoints: Sequence[InWorld]) -> None:
    """Other actors keep their lane until they are told to change it, but the ego's route is the stack's mission."""
    pose = mover.reference
    s, aside = mover.path.project(waypoints[0].x, waypoints[0].y, mover.s)
    is_passed = len(waypoints) > 1 and s < mover.s + _BESIDE_A_WAYPOINT and abs(aside) < 4 * _BESIDE_A_WAYPOINT
    ahead = [(each.x, each.y, each.z) for each in waypoints[is_passed:]]
    try:
        route = plan_route(road_map, [(pose.x, pose.y, pose.z), *ahead], "route")
    except MapError:
        return
    path = Course(route)
    s, offset = path.project(pose.x, pose.y, 0.0)
    if math.cos(path.pose_at(s).yaw - pose.yaw) > 0.0:
        mover.path, mover.s, mover.offset, mover.roadway, mover.heading = path, max(s, 0.0), offset, Roadway(), 0.0
