"""Where a position is at this moment."""

import cmath
import math
from dataclasses import replace

from anticarla_ros.model import Pose
from anticarla_ros.model.positions import InWorld, Position, Relative
from anticarla_ros.roads import MapError, Road
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.roadway import road_position_of
from anticarla_ros.story.stage import Stage, Unfit


def resolve(stage: Stage, position: Position) -> InWorld:
    """Raises `Unfit` if it refers to an actor that is absent, or to a lane that the road lacks."""
    if isinstance(position, InWorld):
        return position
    mover = stage.find(position.actor)
    if position.frame in {"world", "actor"}:
        base = mover.reference
        shift = complex(position.along, position.aside) * cmath.rect(1.0, base.yaw if position.frame == "actor" else 0)
        pose, road = Pose(base.x + shift.real, base.y + shift.imag, base.z, base.yaw), ""
    else:
        try:
            pose, road = _on_road(stage, mover, position)
        except MapError as error:
            raise Unfit(str(error)) from None
    return InWorld(pose.x, pose.y, pose.z, position.heading + (0.0 if position.heading_is_absolute else pose.yaw), road)


def pose_of(position: InWorld) -> Pose:
    return Pose(position.x, position.y, position.z, position.heading or 0.0)


def on_lane(road: Road, lane: int, s: float, offset: float) -> Pose:
    """Facing the lane's traffic. `offset` is along t."""
    pose = road.pose_at(s, road.lane_centre(lane, s) + offset)
    return pose if road.runs_forward(lane, s) else Pose(pose.x, pose.y, pose.z, pose.yaw + math.pi)


def lane_from(lane: int, count: int) -> int:
    """The id that is `count` lanes further along t. Lane 0 is a line, and does not count."""
    return lane + count + (int(math.copysign(1, count)) if lane and (lane + count) * lane <= 0 else 0)


def lane_id_at(road: Road, s: float, t: float) -> int:
    """Of the lane that holds the point, or else of the nearest."""
    lanes = [lane for lane in road.sections[road.section_at(s)].lanes if lane]
    return road.lane_at(s, t) or min(lanes, key=lambda lane: abs(road.lane_centre(lane, s) - t))


def sign_along(road: Road, s: float, yaw: float) -> int:
    """1 for a heading along s, and -1 for one against it."""
    return 1 if math.cos(yaw - road.pose_at(s).yaw) >= 0.0 else -1


def _on_road(stage: Stage, mover: Mover, position: Relative) -> tuple[Pose, str]:
    here = road_position_of(stage.road_map, mover)
    road, s, t, yaw = here.road, here.s + position.along, here.t, mover.reference.yaw
    sign = sign_along(road, here.s, yaw)
    if position.frame == "path" or not 0.0 <= s <= road.length:
        way = position.along * mover.facing * (1 if position.frame == "path" else sign)
        there = mover.path.pose_at(mover.s + way, mover.offset)
        lanes = mover.roadway.lanes if mover.roadway else ()
        name = mover.roadway.lane_at(mover.s + way).road_name if mover.roadway and lanes else None
        found = stage.road_map.road_position(there.x, there.y, there.z, name)
        road, s, t = found.road, found.s, found.t
        flip = sign * sign_along(road, s, there.yaw + mover.heading)
        lane = lane_id_at(road, s, t)
    else:
        flip, lane = 1, lane_id_at(road, here.s, t)
    if position.frame == "road":
        pose = road.pose_at(s, t + flip * position.aside)
        return replace(pose, yaw=pose.yaw + (0.0 if flip * sign > 0 else math.pi)), road.name
    pose = on_lane(road, lane_from(lane, flip * position.lanes), s, flip * position.aside)
    along_s = road.pose_at(s).yaw + (0.0 if flip > 0 else math.pi)
    return (pose if position.frame == "path" else replace(pose, yaw=along_s)), road.name
