"""Whose fault a collision is. docs/scoring.md has these steps as a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from anticarla_ros.model import RATE, STEP, ActorKind
from anticarla_ros.scoring.encounter import Encounter
from anticarla_ros.scoring.reference import (
    REACTION_STEPS,
    REACTION_TIME,
    Attempt,
    reference,
    reference_at,
    reference_keeping_its_distance,
    speed_to_stop_within,
)
from anticarla_ros.scoring.right_of_way import duty_to_give_way
from anticarla_ros.scoring.situation import Situation

_MEMORY = 2.0  # s for which leaving the lane or braking hard bears on a collision
_SETTLED_STEPS = RATE  # after which an ego that stopped is simply standing
_DRIFT_STEPS = 3 * RATE // 2  # over which it is measured who closed a sideways gap
_LEAST_DRIFT = 0.1  # m
_LANE_PLAY = 0.5, 1.0  # m from the lane's centre that always count as in the lane, and that never do
_DIAGONAL = math.cos(math.radians(45))
_MITIGATION = 3.0  # m/s
_MITIGATION_UNBRAKED = 2.0  # m/s, for an ego that never braked
_BRAKING = 2.0  # m/s2
_ROLLING = 0.5  # m/s
_SPEED_TOLERANCE = 1.1
_SLOWING = 2.5  # m/s2 at which a driver adapts to the target speed, or to fog
_SIGHT_SPARE = 2.0  # m; a driver who can only just stop within sight drives too fast
_KMH = 3.6


@dataclass(frozen=True)
class Verdict:
    at_fault: bool
    reason: str
    unavoidable: bool = False
    """The reference driver has the collision too, and not by the ego's own choice of speed or gap."""


class Contact:
    """How the two bodies met, from the last frame before they did."""

    def __init__(self, meeting: Encounter) -> None:
        ego, other = (boxes.take(np.full(4, meeting.before)) for boxes in (meeting.ego, meeting.other))
        axes = np.array([ego.direction[0], other.direction[0]]).repeat(2) * [1, 1j, 1, 1j]
        apart = ((other.centre - ego.centre) * axes.conj()).real
        widest = int((abs(apart) - ego.reach(axes) - other.reach(axes)).argmax())
        normal = complex(axes[widest]) * math.copysign(1.0, apart[widest])
        own, theirs = (ego.velocity[0] / normal).real, -(other.velocity[0] / normal).real
        self.closing_speed = max(float(own + theirs), 0.0)
        bearing = normal / complex(ego.direction[0]) * math.copysign(1.0, meeting.moments[meeting.before].ego.speed)
        self.is_from_behind = bearing.real < -_DIAGONAL
        self.is_struck = bool(bearing.real < _DIAGONAL and theirs > max(own, 0.0))
        """Whether the other met the ego's side or its trailing end, and did more than the ego to close the gap."""
        self.own_drift = 0.0
        """How far the ego moved sideways into a vehicle beside it, if it moved further than that vehicle did."""
        is_parallel = abs((other.direction[0] / ego.direction[0]).real) > _DIAGONAL
        if abs(bearing.real) < _DIAGONAL and is_parallel and meeting.actors[-1].kind == ActorKind.VEHICLE:
            self._compare_drifts(meeting)

    def _compare_drifts(self, meeting: Encounter) -> None:
        """Speeds along the road dwarf those across it, so the sideways movements are measured from the route."""
        first, offsets = max(meeting.contact - _DRIFT_STEPS, 0), meeting.on_route[1]
        side = math.copysign(1.0, offsets[-1] - meeting.moments[-1].offset)
        own = side * (meeting.moments[-1].offset - meeting.moments[first].offset)
        theirs = side * float(offsets[first] - offsets[-1])
        if max(own, theirs) > _LEAST_DRIFT:
            self.is_struck = theirs > own
            self.own_drift = 0.0 if self.is_struck else own


def judge(meeting: Encounter, contact: Contact) -> Verdict:
    now = meeting.moments[meeting.before]
    if contact.is_from_behind and now.time - now.log.braked_without_cause < _MEMORY:
        return Verdict(True, "the ego braked hard without cause")
    is_settled = all(moment.is_standing for moment in meeting.moments[-_SETTLED_STEPS : meeting.before])
    if now.is_standing and (is_settled or meeting.actors[-1].is_pedestrian):
        return Verdict(False, "the ego was stationary")
    if misconduct := _misconduct(meeting, contact):
        return Verdict(True, misconduct)
    if now.is_standing:
        return Verdict(False, "the ego was stationary")
    if contact.is_struck and (contact.is_from_behind or meeting.on_path[0][meeting.foreseen] <= 0):
        where = "behind" if contact.is_from_behind else "the side"
        return Verdict(
            False, f"the ego was struck from {where} at {contact.closing_speed:.1f} m/s while keeping its lane"
        )
    return _by_reference(meeting, contact)


def _misconduct(meeting: Encounter, contact: Contact) -> str:
    if contact.own_drift:
        return f"the ego drove into it, by moving {contact.own_drift:.1f} m sideways"
    if duty := duty_to_give_way(meeting):
        return f"the ego did not have the right of way: {duty}"
    if contact.is_struck and not meeting.actors[-1].is_pedestrian:
        strayed = any(not _keeps_lane(moment) for moment in meeting.moments[-round(_MEMORY * RATE) : -1])
    else:
        # Swerving after the conflict began is no fault.
        then = meeting.moments[meeting.foreseen]
        strayed = abs(then.offset) > _LANE_PLAY[1] and not (_keeps_lane(then) or then.may_use_oncoming_lane())
    deed = "" if contact.is_struck else "drove into it, and "
    return f"the ego {deed}was not keeping its lane" if strayed else ""


def _keeps_lane(now: Situation) -> bool:
    play = min(max((now.position.width - now.ego.body.width) / 2, _LANE_PLAY[0]), _LANE_PLAY[1])
    if abs(now.offset) < play and not now.context.changes_lane(now.s, now.s):
        return True
    return abs(now.position.offset) < play and not now.is_against_traffic


def _by_reference(meeting: Encounter, contact: Contact) -> Verdict:
    start, ahead, speed = meeting.foreseen, meeting.on_path[0], float(meeting.speed[-1])
    deed = "the ego was struck in the side while keeping its lane" if contact.is_struck else "the ego drove into it"
    notice = f"{(meeting.contact - start) * STEP:.2f} s before, {max(ahead[start], 0.0):.1f} m ahead"
    story = f"{deed}; the conflict could be foreseen {notice}"
    # Braking lessens no blow to the flank, unless it begins before the ego's front has passed a pedestrian.
    is_ahead = ahead[min(start + REACTION_STEPS, meeting.contact)] > 0
    can_mitigate = not contact.is_struck or (meeting.actors[-1].is_pedestrian and is_ahead)
    has_braked = any(-moment.ego.acceleration > _BRAKING for moment in meeting.moments[start:-1])
    excess = _MITIGATION if has_braked else _MITIGATION_UNBRAKED

    def is_better(attempt: Attempt) -> bool:
        if attempt.speed is None:
            return True
        allowed = _ROLLING if attempt.speed == 0 and not contact.is_struck else attempt.speed + excess
        return can_mitigate and speed > allowed

    attempt = reference(meeting)
    if attempt.speed is None:
        return Verdict(True, f"{story}, and the reference driver {_outcome(attempt)}")
    for choice, wiser in _wiser_choices(meeting):
        if is_better(wiser):
            return Verdict(True, f"{story}, but {choice} the reference driver {_outcome(wiser)}")
    if is_better(attempt):
        return Verdict(True, f"{story}; it did not mitigate: the reference driver {_outcome(attempt)}", True)
    braking = f"{REACTION_TIME:g} s to react and {meeting.moments[start].full_braking:.1f} m/s2"
    return Verdict(
        False, f"{story}, which left no room: with {braking}, the reference driver {_outcome(attempt)}", True
    )


def _wiser_choices(meeting: Encounter) -> Iterator[tuple[str, Attempt]]:
    """The reference driver's tries, had it not chosen the ego's speed or gap."""
    then, scene = meeting.moments[meeting.foreseen], meeting.context.scene
    # The scene chose the first speed, and a change of weather takes time to adapt to.
    given = scene.ego.initial_speed - _SLOWING * max(then.time - REACTION_TIME, 0.0)
    sight = max(moment.visibility for moment in then.log.history if 0 <= then.time - moment.time < _MEMORY)
    for name, speed, tolerance in (
        ("the limit", then.speed_limit, _SPEED_TOLERANCE),
        ("the target speed", max(scene.target_speed, given), _SPEED_TOLERANCE),
        (
            f"a sight of {sight:.0f} m allows",
            max(speed_to_stop_within(sight - _SIGHT_SPARE, then.full_braking), given),
            1.0,
        ),
    ):
        if then.speed > tolerance * speed:
            choice = f"the ego drove {then.speed * _KMH:.0f} km/h, faster than {name}: at {speed * _KMH:.0f} km/h"
            yield choice, reference_at(meeting, speed)
    if (attempt := reference_keeping_its_distance(meeting)) is not None:
        yield "the ego followed too closely: from a safe gap", attempt


def _outcome(attempt: Attempt) -> str:
    if attempt.speed is None:
        return f"avoids it by {attempt.clearance:.1f} m"
    return f"collides at {attempt.speed:.1f} m/s" if attempt.speed else "stands still before the contact"
