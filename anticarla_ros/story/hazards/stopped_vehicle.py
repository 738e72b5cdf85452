"""A car stands in the ego's lane for the whole test."""

from anticarla_ros.model import Hazard
from anticarla_ros.story.hazards.base import HazardKind, car, prepare, require_on_route, wait_for_ego
from anticarla_ros.story.stage import Firing, Script, Stage

_LATEST_TRIGGER = 2.0  # m; further than the ego gets in a step, so that it fires before any contact


def stopped_vehicle(stage: Stage, hazard: Hazard, actor: int) -> Script:
    require_on_route(stage, hazard)
    stage.add(car(actor, stage.course, rear=hazard.at, speed=0.0))
    yield from wait_for_ego(stage, hazard.at - max(hazard.trigger_distance, _LATEST_TRIGGER), hazard.at)
    yield Firing(f"stood at {hazard.at:.0f} m")
    while True:
        prepare(stage, stage.front, hazard.at)
        yield None


STOPPED_VEHICLE = HazardKind(stopped_vehicle, 0.0, 40.0, "a car that stands in the lane")
