"""A pedestrian waits at the kerb, and then crosses the road."""

import math

import numpy as np

from anticarla_ros.catalogue import usual_model
from anticarla_ros.model import ActorClass, Hazard
from anticarla_ros.story.hazards.base import (
    SIDES,
    HazardKind,
    places_near,
    require_on_route,
    require_speed,
    wait_for_ego,
)
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.stage import Firing, Script, Stage, Unfit

_WIDEST_ROAD = 20.0  # m to one side of the route
_KERB_SEARCH = 0.25  # m
_BACK_FROM_KERB = 0.75  # m


def pedestrian_crossing(stage: Stage, hazard: Hazard, actor: int) -> Script:
    require_on_route(stage, hazard)
    require_speed(hazard)
    side = SIDES[hazard.side]
    at, near_kerb, far_kerb = _crossing_place(stage, hazard.at, side)
    adult = usual_model(ActorClass.ADULT)
    walker = stage.add(Mover(actor, adult, stage.course, at, side * near_kerb, heading=-side * math.pi / 2))
    yield from wait_for_ego(stage, at - hazard.trigger_distance, at)
    walker.change_speed(hazard.speed)
    yield Firing(f"stepped out from the {hazard.side} at {at:.0f} m")
    while side * walker.offset > -far_kerb:
        yield None
    walker.change_speed(0.0)
    while True:
        yield None


PEDESTRIAN_CROSSING = HazardKind(pedestrian_crossing, 1.4, 25.0, "a pedestrian who crosses")


def _crossing_place(stage: Stage, wanted: float, side: float) -> tuple[float, float, float]:
    """The nearest place outside a junction, and how far from the route a pedestrian stands to each side of it."""
    for at in places_near(stage, wanted):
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
