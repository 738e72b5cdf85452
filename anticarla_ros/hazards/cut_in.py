"""A car in the next lane pulls in ahead of the ego."""

import math

import numpy as np

from anticarla_ros.hazards.car import CAR_LENGTH, RUN_UP_TIME, Car
from anticarla_ros.hazards.stage import SIDES, Firing, Script, Stage, Unfit, require_speed
from anticarla_ros.model import Hazard

_MERGE_TIME = 2.0  # s
_SHORTEST_MERGE = 8.0  # m
_SHORTEST_RUN_UP = 6.0  # m
_SPACING = 2.0  # m
_IN_LANE = 1.0  # m from a lane's centre
_LINGER = 3.0  # s


def cut_in(stage: Stage, hazard: Hazard, actor: int) -> Script:
    stage.require_on_route(hazard)
    require_speed(hazard)
    at, side = _merging_place(stage, hazard)
    offset = SIDES[side] * stage.lane_at(at).width
    start = at
    while at - start < RUN_UP_TIME * hazard.speed and _has_lane(stage, start - _SPACING, offset):
        start -= _SPACING
    car = Car(stage, actor, stage.course, start, hazard.speed, offset)
    yield from car.run_up(at, at - hazard.trigger_distance, at)
    car.drive(hazard.speed)
    detail = f"cut in from the {side} at {at:.0f} m, {car.gap:.1f} m ahead of the ego"
    yield Firing(stage.has_room(car.gap, car.speed), detail)
    began, length = car.rear, max(_MERGE_TIME * hazard.speed, _SHORTEST_MERGE)
    while car.offset:
        share = min((car.rear - began) / length, 1.0)
        car.drive(hazard.speed, offset=offset * (1 + math.cos(math.pi * share)) / 2)
        yield None
    yield from car.cruise(hazard.speed, _LINGER)
    yield from car.leave()


def _merging_place(stage: Stage, hazard: Hazard) -> tuple[float, str]:
    """The nearest place with a lane beside the route's. An oncoming lane, as after overtaking, is the last choice."""
    sides = sorted(SIDES, key=lambda side: side != hazard.side)
    for at in stage.places_near(hazard.at):
        if stage.lane_at(at).lane.junction is not None:
            continue
        width = stage.lane_at(at).width
        stations = np.arange(at - _SHORTEST_RUN_UP, at + CAR_LENGTH + _SPACING, _SPACING).tolist()
        free = [side for side in sides if all(_has_lane(stage, s, SIDES[side] * width) for s in stations)]
        if free:
            return at, min(free, key=lambda side: _is_oncoming(stage, at, SIDES[side] * width))
    raise Unfit(f"the route has no lane beside it near {hazard.at:.0f} m")


def _has_lane(stage: Stage, s: float, offset: float) -> bool:
    position = stage.lane_at(s, offset)
    return position.lane.junction is None and abs(position.offset) < _IN_LANE


def _is_oncoming(stage: Stage, s: float, offset: float) -> bool:
    return math.cos(stage.lane_at(s, offset).yaw - stage.course.pose_at(s).yaw) < 0
