"""A car stands in the ego's lane for the whole test."""

from anticarla_ros.hazards.car import Car
from anticarla_ros.hazards.stage import Firing, Script, Stage
from anticarla_ros.model import Hazard


def stopped_vehicle(stage: Stage, hazard: Hazard, actor: int) -> Script:
    """It is there from the start, so only the room at the start decides whether it can be avoided."""
    stage.require_on_route(hazard)
    car = Car(stage, actor, stage.course, rear=hazard.at, speed=0.0)
    car.drive(0.0)
    avoidable = stage.has_room(car.gap)
    if avoidable:
        yield from stage.wait_for_ego(hazard.at - hazard.trigger_distance, hazard.at)
    yield Firing(avoidable, f"stood at {hazard.at:.0f} m")
    while True:
        stage.prepare(stage.front, hazard.at)
        yield None
