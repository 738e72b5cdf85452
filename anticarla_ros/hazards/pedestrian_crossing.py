"""A pedestrian waits at the kerb, and then crosses the road."""

import math
from dataclasses import replace

import numpy as np

from anticarla_ros.hazards.stage import SIDES, Firing, Script, Stage, Unfit, require_speed
from anticarla_ros.model import STEP, ActorKind, Hazard, Pose

_WIDEST_ROAD = 20.0  # m to one side of the route
_KERB_SEARCH = 0.25  # m
_BACK_FROM_KERB = 0.75  # m
_BODY_RADIUS = 0.25  # m
_CLEAR_RADIUS = 4.0  # m


def pedestrian_crossing(stage: Stage, hazard: Hazard, actor: int) -> Script:
    stage.require_on_route(hazard)
    require_speed(hazard)
    side = SIDES[hazard.side]
    at, near_kerb, far_kerb = _crossing_place(stage, hazard.at, side)

    def put(distance: float, speed: float) -> Pose:
        pose = stage.course.pose_at(at, side * distance)
        stage.simulator.place(actor, ActorKind.PEDESTRIAN, replace(pose, yaw=pose.yaw - side * math.pi / 2), speed)
        return pose

    put(near_kerb, 0.0)
    yield from stage.wait_for_ego(at - hazard.trigger_distance, at)
    yield Firing(stage.has_room(at - _BODY_RADIUS - stage.front), f"stepped out from the {hazard.side} at {at:.0f} m")
    distance = near_kerb
    while distance > -far_kerb:
        distance -= hazard.speed * STEP
        stage.clear_around([put(distance, hazard.speed)], _CLEAR_RADIUS)
        yield None
    put(distance, 0.0)
    while True:
        yield None


def _crossing_place(stage: Stage, wanted: float, side: float) -> tuple[float, float, float]:
    """The nearest place outside a junction, and how far from the route a pedestrian stands to each side of it."""
    for at in stage.places_near(wanted):
        if stage.lane_at(at).lane.junction is None:
            near, far = _kerb(stage, at, side), _kerb(stage, at, -side)
            if near and far:
                return at, near, far
    raise Unfit(f"the route has no kerb near {wanted:.0f} m")


def _kerb(stage: Stage, at: float, side: float) -> float | None:
    def is_road(distance: float) -> bool:
        position = stage.lane_at(at, side * distance)
        return abs(position.offset) <= position.width / 2

    for distance in np.arange(_KERB_SEARCH, _WIDEST_ROAD, _KERB_SEARCH).tolist():
        standing = distance + _BACK_FROM_KERB
        if not (is_road(distance) or is_road(standing) or is_road(standing + _BACK_FROM_KERB)):
            return standing
    return None
