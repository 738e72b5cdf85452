"""The car ahead brakes to a stop, waits, and drives off."""

from anticarla_ros.model import STEP, Hazard
from anticarla_ros.story.hazards.base import (
    ACCELERATION,
    HazardKind,
    car,
    leave,
    prepare,
    require_on_route,
    require_speed,
    wait,
    wait_for_ego,
)
from anticarla_ros.story.placing import RUN_UP_TIME
from anticarla_ros.story.stage import Firing, Script, Stage

_LONGEST_HEADWAY = 3.0  # s
_STANDING_GAP = 10.0  # m
_FALL_BACK = 0.7  # of the ego's speed
_WAIT = 3.0  # s


def lead_brake(stage: Stage, hazard: Hazard, actor: int) -> Script:
    """It brakes when the ego reaches the trigger or, if the ego keeps a longer gap, when it gets to `at` itself."""
    require_on_route(stage, hazard)
    require_speed(hazard)
    trigger = hazard.at - hazard.trigger_distance
    yield from wait_for_ego(stage, trigger - RUN_UP_TIME * stage.lawful_speed, hazard.at)
    run_up = hazard.speed * max(trigger - stage.front, 0.0) / stage.lawful_speed
    rear = min(max(hazard.at - run_up, stage.front + hazard.trigger_distance), hazard.at)
    lead = stage.add(car(actor, stage.course, rear, hazard.speed))
    while stage.front < trigger:
        ego_speed, left = max(stage.frame.ego.speed, 0.0), hazard.at - lead.rear
        # It waits for an ego that falls behind, but never at a gap that a careful driver would keep anyway.
        is_followed = lead.rear - stage.front <= max(
            hazard.trigger_distance, _STANDING_GAP + _LONGEST_HEADWAY * ego_speed
        )
        if is_followed and left <= lead.speed * STEP:
            break
        if is_followed:
            lead.change_speed(hazard.speed, ACCELERATION)
        elif lead.speed**2 >= 2 * ACCELERATION * (left - lead.speed * STEP):
            lead.change_speed(0.0, lead.speed**2 / (2 * left) if left > 0.0 else None)
        else:
            lead.change_speed(min(hazard.speed, _FALL_BACK * ego_speed), ACCELERATION)
        prepare(stage, trigger, lead.rear)
        yield None
    lead.change_speed(0.0, hazard.deceleration)
    yield Firing(
        f"braked from {lead.speed:.1f} m/s at {lead.rear:.0f} m, {lead.rear - stage.front:.1f} m ahead of the ego"
    )
    while lead.speed > 0.0:
        yield None
    yield from wait(_WAIT)
    yield from leave(stage, lead)


LEAD_BRAKE = HazardKind(lead_brake, 8.0, 20.0, "a car ahead that brakes")
