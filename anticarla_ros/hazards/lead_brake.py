"""The car ahead brakes to a stop, waits, and drives off."""

from anticarla_ros.hazards.car import RUN_UP_TIME, Car
from anticarla_ros.hazards.stage import Firing, Script, Stage, require_speed
from anticarla_ros.model import Hazard

_LONGEST_HEADWAY = 3.0  # s
_STANDING_GAP = 10.0  # m
_FALL_BACK = 0.7  # of the ego's speed
_WAIT = 3.0  # s


def lead_brake(stage: Stage, hazard: Hazard, actor: int) -> Script:
    """The ego chooses its own gap, so only the room when the car appears decides whether it can be avoided."""
    stage.require_on_route(hazard)
    require_speed(hazard)
    trigger = hazard.at - hazard.trigger_distance
    yield from stage.wait_for_ego(trigger - RUN_UP_TIME * stage.lawful_speed, hazard.at)
    run_up = hazard.speed * max(trigger - stage.front, 0.0) / stage.lawful_speed
    rear = min(max(hazard.at - run_up, stage.front + hazard.trigger_distance), hazard.at)
    car = Car(stage, actor, stage.course, rear, hazard.speed)
    # It may brake so soon that the ego has no time to choose.
    until_standing = run_up + hazard.speed**2 / (2 * hazard.deceleration)
    avoidable = stage.has_room(car.gap, car.speed) and stage.has_room(car.gap + until_standing)
    # It waits for an ego that falls behind, but never at a gap that a careful driver would keep anyway.
    longest_gap = max(hazard.trigger_distance, _STANDING_GAP + _LONGEST_HEADWAY * hazard.speed)
    while avoidable and stage.front < trigger:
        waiting_speed = min(hazard.speed, _FALL_BACK * max(stage.frame.ego.speed, 0.0))
        car.drive(hazard.speed if car.gap < longest_gap else waiting_speed)
        stage.prepare(trigger, car.rear)
        yield None
    car.drive(0.0, hazard.deceleration)
    yield Firing(avoidable, f"braked from {car.speed:.1f} m/s at {car.rear:.0f} m, {car.gap:.1f} m ahead of the ego")
    while car.speed > 0:
        car.drive(0.0, hazard.deceleration)
        yield None
    yield from car.cruise(0.0, _WAIT)
    yield from car.leave()
