"""A car in the next lane pulls in ahead of the ego."""

import math

import numpy as np

from anticarla_ros.model import Hazard
from anticarla_ros.story.hazards.base import (
    SIDES,
    HazardKind,
    car,
    leave,
    places_near,
    require_on_route,
    require_speed,
    run_up,
    wait,
)
from anticarla_ros.story.placing import RUN_UP_TIME
from anticarla_ros.story.stage import Firing, Script, Stage, Unfit

_MERGE_TIME = 2.0  # s
_SHORTEST_MERGE = 8.0  # m
_SHORTEST_RUN_UP = 6.0  # m
_ROOM_AHEAD = 6.6  # m
_SPACING = 2.0  # m
_IN_LANE = 1.0  # m from a lane's centre
_LINGER = 3.0  # s


def cut_in(stage: Stage, hazard: Hazard, actor: int) -> Script:
    require_on_route(stage, hazard)
    require_speed(hazard)
    at, side = _merging_place(stage, hazard)
    offset = SIDES[side] * stage.lane_at(at).width
    start = at
    while at - start < RUN_UP_TIME * hazard.speed and _has_lane(stage, start - _SPACING, offset):
        start -= _SPACING
    mover = car(actor, stage.course, start, hazard.speed, offset)
    yield from run_up(stage, mover, at, at - hazard.trigger_distance, at)
    mover.shift(0.0, max(_MERGE_TIME, _SHORTEST_MERGE / hazard.speed))
    yield Firing(f"cut in from the {side} at {at:.0f} m, {mover.rear - stage.front:.1f} m ahead of the ego")
    while mover.is_shifting:
        yield None
    yield from wait(_LINGER)
    yield from leave(stage, mover)


CUT_IN = HazardKind(cut_in, 6.0, 15.0, "a car that cuts in")


def _merging_place(stage: Stage, hazard: Hazard) -> tuple[float, str]:
    """The nearest place with a lane beside the route's. An oncoming lane, as after overtaking, is the last choice."""
    sides = sorted(SIDES, key=lambda side: side != hazard.side)
    for at in places_near(stage, hazard.at):
        if stage.lane_at(at).lane.junction is not None:
            continue
        width = stage.lane_at(at).width
        stations = np.arange(at - _SHORTEST_RUN_UP, at + _ROOM_AHEAD, _SPACING).tolist()
        free = [side for side in sides if all(_has_lane(stage, s, SIDES[side] * width) for s in stations)]
        if free:
            return at, min(free, key=lambda side: _is_oncoming(stage, at, SIDES[side] * width))
    raise Unfit(f"the route has no lane beside it near {hazard.at:.0f} m")


def _has_lane(stage: Stage, s: float, offset: float) -> bool:
    position = stage.lane_at(s, offset)
    return position.lane.junction is None and abs(position.offset) < _IN_LANE


def _is_oncoming(stage: Stage, s: float, offset: float) -> bool:
    return math.cos(stage.lane_at(s, offset).yaw - stage.course.pose_at(s).yaw) < 0
