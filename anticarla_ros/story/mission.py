"""What a story's opening tells the ego to do, as the start and the route of a mission."""

import math
from typing import NamedTuple, cast

import numpy as np

from anticarla_ros.model import ACTOR, Ego, Frame, Manoeuvre, Pose, Route, Scene, Simulator, Town, Waypoint
from anticarla_ros.model.story import EGO, Story
from anticarla_ros.roads.waypoints import route_along
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.roadway import keep_to_road
from anticarla_ros.story.stage import Stage
from anticarla_ros.story.storyboard import open_story

_SPACING = 1.0  # m
_NOWHERE = Route("", (Waypoint(0.0, 0.0, 0.0, 0.0), Waypoint(1.0, 0.0, 0.0, 0.0)))


class EgoAtStart(NamedTuple):
    """The ego after the opening, on a stage with no simulator."""

    stage: Stage
    mover: Mover

    def route(self, length: float, *, backwards: bool, in_mid_lane: bool) -> Route | None:
        """Its way from its middle on, for that length or to the road's end. None if it has no way left."""
        road_map, mover = self.stage.road_map, self.mover
        sign, points = -1.0 if backwards else 1.0, list[Pose]()
        if abs(math.sin(mover.heading)) > 0.0:
            mover.heading = 0.0 if mover.facing > 0.0 else math.pi
        mover.keeps_heading = False
        if in_mid_lane and mover.roadway and mover.roadway.lanes:
            mover.offset = 0.0
        mover.s += mover.centre.real * mover.facing
        while len(points) * _SPACING <= length and keep_to_road(road_map, mover):
            points.append(mover.path.pose_at(mover.s, mover.offset))
            mover.s += sign * mover.facing * _SPACING
            mover.yaw = None
        if len(points) < 2:
            return None
        has_junctions = any(lane.junction is not None for lane in road_map.lanes)
        manoeuvres = [
            Manoeuvre.STRAIGHT
            if has_junctions and road_map.locate(point.x, point.y, point.z, point.yaw).lane.junction is not None
            else Manoeuvre.FOLLOW_LANE
            for point in points
        ]
        return route_along("story", np.array([(point.x, point.y, point.z) for point in points]), manoeuvres)


def ego_at_start(town: Town, story: Story) -> EgoAtStart:
    """Raises `Unfit` if the ego cannot do what the opening says. Tests report that of other actors."""
    frame = Frame(0, Ego(0.0, 0.0), np.empty(0, ACTOR), np.empty(0, np.uint8))
    stage = Stage(Scene("", 0, town, _NOWHERE, 0.0, 0.0, story=story), cast("Simulator", None), frame)
    for order, unfit in open_story(stage):
        if order.actor == EGO:
            raise unfit
    return EgoAtStart(stage, stage.mover_of(EGO))
