"""What other drivers would have done in the ego's place. They keep to the ego's own path, and only brake."""

import math
from dataclasses import dataclass

import numpy as np

from anticarla_ros.model import RATE, STEP, ActorKind
from anticarla_ros.scoring.encounter import FUTURE, Encounter
from anticarla_ros.scoring.situation import GRAVITY, STANDSTILL, Situation
from anticarla_ros.signals.boxes import Floats, distance

REACTION_TIME = 0.5  # s until the brakes act in full
REACTION_STEPS = round(REACTION_TIME * RATE)
_TOUCHING = 0.03  # m
_WAIT_STEPS = 3 * RATE  # for which a driver who has stopped can still be hit
_COMFORTABLE = 2.5  # m/s2
_LEAST_HEADWAY = 1.0  # s
_LEAST_GAP = 2.0  # m

# UN R157, annex 4, appendix 3: the competent and careful driver.
_PERCEPTION_TIME = 0.4  # s
_WANDER = 0.375  # m that a vehicle may drift before it counts as cutting in
_CUT_IN_TTC = 2.0  # s
_FOOT_TIME = 0.75  # s
_COASTING = 0.4  # m/s2
_JERK = 12.65  # m/s3
_CAREFUL_BRAKING = 0.774 * GRAVITY
_STRAIGHT = math.radians(10)


@dataclass(frozen=True)
class Attempt:
    """A driver's try. `speed` is its own at the contact, and None if it has none. `clearance` is the least gap."""

    speed: float | None
    clearance: float = 0.0


def stopping_distance(speed: float, braking: float) -> float:
    return speed * REACTION_TIME + speed**2 / (2 * braking)


def speed_to_stop_within(room: float, braking: float) -> float:
    return math.sqrt((braking * REACTION_TIME) ** 2 + 2 * braking * room) - braking * REACTION_TIME


def reference(meeting: Encounter) -> Attempt:
    """It drives as the ego did until it has reacted to the conflict, and then brakes as hard as the grip allows."""
    start = meeting.foreseen + REACTION_STEPS
    if start >= meeting.contact:
        return Attempt(float(meeting.speed[-1]))
    return _brake_after(meeting, start, meeting.speed[start : start + 1])


def reference_at(meeting: Encounter, speed: float) -> Attempt:
    """The same driver, if it came to the conflict at that speed."""
    return _brake_after(meeting, meeting.foreseen, np.full(REACTION_STEPS + 1, speed))


def reference_keeping_its_distance(meeting: Encounter) -> Attempt | None:
    """The same driver, if it had gently fallen back to a safe gap. None unless the ego followed more closely."""
    ahead, beside, velocity = meeting.on_path
    is_leader = (ahead > 0) & (beside < 0) & (velocity.real > 0)
    since = meeting.foreseen
    while since > 0 and is_leader[since - 1]:
        since -= 1
    start, end = since + REACTION_STEPS, min(meeting.foreseen + REACTION_STEPS, meeting.contact)
    if start >= end:
        return None
    speeds, fallen_back = [float(meeting.speed[start])], 0.0
    for index in range(start, end):
        speed, now = speeds[-1], meeting.moments[index]
        leader_stops_in = velocity.real[index] ** 2 / (2 * GRAVITY * now.grip)
        safe = _LEAST_GAP + max(speed * _LEAST_HEADWAY, stopping_distance(speed, now.full_braking) - leader_stops_in)
        change = _COMFORTABLE * STEP * (1 if ahead[index] + fallen_back >= safe else -1)
        speeds.append(max(min(speed + change, meeting.speed[index + 1]), 0.0))
        fallen_back += (meeting.speed[index + 1] - speeds[-1]) * STEP
    return _brake_after(meeting, start, np.array(speeds)) if fallen_back > _TOUCHING else None


def careful_driver_avoids(meeting: Encounter) -> bool | None:
    """By the model of UN R157. None unless the other came from ahead or the side, on a plain straight road."""
    start, last = meeting.foreseen, meeting.moments[-1]
    ahead, beside, velocity = meeting.on_path
    is_vehicle = meeting.actors[-1].kind == ActorKind.VEHICLE
    if ahead[start] <= 0 or not _is_straight(meeting.moments[start], last) or (is_vehicle and velocity.real[-1] < -1):
        return None
    perceived = start + round(_PERCEPTION_TIME * RATE)
    if is_vehicle and beside[start] > 0:
        _, offset, _ = meeting.on_route
        drifted = np.flatnonzero(abs(offset[: start + 1]).max() - abs(offset[start:]) > _WANDER)
        is_urgent = np.flatnonzero(ahead[start:] < _CUT_IN_TTC * (meeting.speed[start] - velocity.real[start:]))
        if len(drifted) == 0:
            return False
        perceived = max(perceived + int(drifted[0]), start + int(is_urgent[0]) if len(is_urgent) else 0)
    since = (np.arange(FUTURE) - (perceived - start)) * STEP
    ramp = np.minimum(_COASTING + _JERK * np.maximum(since - _FOOT_TIME, 0), min(_CAREFUL_BRAKING, last.full_braking))
    speeds = np.maximum(meeting.speed[start] - np.cumsum(np.where(since > 0, ramp, 0.0)) * STEP, 0.0)
    return _drive(meeting, start, speeds).speed is None


def _is_straight(first: Situation, last: Situation) -> bool:
    context = first.context
    yaws = context.course.yaw[context.stretch(first.s, last.front)]
    return bool(np.ptp(yaws) < _STRAIGHT) and context.junction(last.s, last.s) is None


def _brake_after(meeting: Encounter, start: int, speeds: Floats) -> Attempt:
    braking = meeting.moments[min(start + len(speeds), meeting.contact)].full_braking
    falling = np.maximum(speeds[-1] - braking * STEP * np.arange(1, FUTURE + meeting.contact), 0.0)
    return _drive(meeting, start, np.r_[speeds, falling])


def _drive(meeting: Encounter, start: int, speeds: Floats) -> Attempt:
    """Moves the ego's box along its path, with one speed for each step from the frame `start` on."""
    steps = max(int(np.count_nonzero(speeds)), meeting.contact - start) + _WAIT_STEPS
    speeds = speeds[: min(steps, meeting.contact + FUTURE - start)]
    travelled = meeting.travelled[start] + np.r_[0.0, np.cumsum(speeds[1:] + speeds[:-1]) * STEP / 2]
    gaps = distance(meeting.ego_at(travelled), meeting.other_carried_on.take(start + np.arange(len(speeds))))
    touches = np.flatnonzero(gaps <= _TOUCHING)
    if len(touches) == 0:
        return Attempt(None, float(gaps.min()))
    speed = float(speeds[touches[0]])
    return Attempt(speed if speed >= STANDSTILL else 0.0)
