"""Turns the frames of one test into its result."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from anticarla_ros.model import RATE, CloseCall, EventKind, Frame, Infraction, Result, Scene, Status
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria import ALL_CRITERIA
from anticarla_ros.scoring.infraction_log import InfractionLog, Violation
from anticarla_ros.scoring.settings import settings_of
from anticarla_ros.scoring.situation import Situation

_GOAL_RADIUS = 10.0  # m
_GOAL_SHARE = 0.01  # of the route
_GOAL_SLACK = 1.0  # m from the front bumper, for routes so short that the share is less
_LEAST_MARGIN = 1e-3
_FAR = 0.99
"""The room from which an infraction was not near at all."""


class Scorer:
    """Give it each frame of a test, in order. It ignores those after the one that ended the test."""

    def __init__(self, scene: Scene) -> None:
        self._context = ScoringContext(scene)
        self._log = InfractionLog(scene)
        self._criteria = [criterion(self._context) for criterion in ALL_CRITERIA.values()]
        self._now: Situation | None = None
        self._places: dict[int, tuple[float, float]] = {}
        self._violations: list[Violation] = []
        self._infractions: list[Infraction] = []
        self._broken_rules: list[Violation] = []

    @property
    def ended(self) -> bool:
        return bool(self._log.ending)

    @property
    def completion(self) -> float:
        """From 0 to 100, of the route that lay ahead of the ego's start."""
        return self._now.completion if self._now else 0.0

    @property
    def test_score(self) -> float:
        return math.fsum(_weights(self._infractions, self._context.scene)) if self._infractions else 0.0

    def observe(self, frame: Frame) -> tuple[Infraction, ...]:
        """Gives the infractions that are new in this frame."""
        before, context, log = self._now, self._context, self._log
        if log.ending or (before and frame.step <= before.frame.step):
            return ()
        context.time = frame.time
        for event in frame.events:
            log.note_event(event, frame.time)
        progress, near = (before.progress, before.s) if before else (context.start, context.start)
        self._now = now = Situation(context, log, frame, progress, near)
        log.history.append(now)
        self._places[frame.step] = frame.ego.x, frame.ego.y
        known = len(self._infractions)
        for criterion in self._criteria:
            for violation in criterion.check(now):
                self._record(violation, now)
        while self._broken_rules:
            self._record(self._broken_rules.pop(0), now)
        log.ending = "completed" if _is_at_goal(now) else log.ending or _other_ending(now)
        if log.ending:
            for violation in self._check_end(now):
                self._record(violation, now)
        return tuple(self._infractions[known:])

    def note_order_to_stop(self, time: float) -> None:
        """A driving rule tells the ego to stop, which is a cause to brake hard."""
        self._log.had_cause_to_brake = time

    def note_broken_rule(self, name: str, detail: str) -> None:
        """The ego breaks a driving rule in the frame that comes next."""
        self._broken_rules.append(Violation("rule_broken", detail, penalised=False, name=name))

    def result(self) -> Result:
        """The result of the frames so far; an error if there were none."""
        now, log = self._now, self._log
        if now is None:
            return Result(Status.ERROR, error="no frame of the test was scored")
        late = [] if self.ended else [self._infraction(found, now) for found in self._check_end(now)]
        # A story that gives the ego its route has no goal but its own end.
        completion = 100.0 if self._context.scene.story.ego and log.ending == "story" else now.completion
        margin, close_call = self._margin()
        result = Result(
            Status.PASSED,
            route_completion=completion,
            margin=margin,
            close_call=close_call,
            infractions=tuple(sorted([*self._infractions, *late], key=lambda found: found.time)),
            simulated_seconds=now.time,
            ending=log.ending,
            route_length=self._context.distance,
            hazards=tuple(log.hazards.values()),
            faults=tuple(log.faults.values()),
            missed_deadlines=log.missed_deadlines,
            invalid_commands=log.invalid_commands,
            actors=tuple(log.actors.values()),
            events=tuple(log.events.values()),
        )
        result = _with_verdict(result, self._context.scene)
        for criterion in self._criteria:
            result = criterion.report(result)
        counts = Counter(found.penalised_as or found.kind for found in self._violations if found.penalised)
        driving_score = completion * self._context.profile.penalty(counts, result.off_lane_share)
        result = replace(result, driving_score=driving_score)
        return _as_error(result, log.set_apart) if log.set_apart and result.status is Status.PASSED else result

    def _check_end(self, last: Situation) -> list[Violation]:
        return [found for criterion in self._criteria for found in criterion.check_end(last) if self._is_on(found.kind)]

    def _is_on(self, kind: str) -> bool:
        return self._context.settings.get(kind) != 0

    def _record(self, violation: Violation, now: Situation) -> None:
        self._log.note_charge(violation, now.time)
        if not self._is_on(violation.kind):
            return
        self._violations.append(violation)
        self._infractions.append(self._infraction(violation, now))
        if violation.ends_test:
            self._log.ending = self._log.ending or violation.kind

    def _infraction(self, found: Violation, now: Situation) -> Infraction:
        time = now.time if found.time is None else found.time
        x, y = self._places.get(round(time * RATE), (now.ego.x, now.ego.y))
        return Infraction(
            *(found.kind, time, x, y, found.at_fault, found.detail, found.other, found.name),
            *(found.other_class, found.impact_speed, found.careful_driver_avoids),
        )

    def _margin(self) -> tuple[float, CloseCall | None]:
        """A product, so that the slope towards one infraction shows even when the ego was nearer to another."""
        if any(violation.unavoidable for violation in self._violations):
            return 1.0, None
        noted = ((room, kind, each) for each in self._criteria for kind, room in each.least_room().items())
        rooms = [(room, kind, each) for room, kind, each in noted if self._is_on(kind)]
        margin = max(math.prod(room for room, _, _ in rooms), _LEAST_MARGIN)
        if not (near := [found for found in rooms if found[0] < _FAR]):
            return margin, None
        _, kind, criterion = min(near, key=lambda found: found[0])
        return margin, criterion.close_call(kind)


def with_stack_crash(result: Result, scene: Scene, x: float, y: float, detail: str) -> Result:
    """The result of a drive that the stack ended by dying or hanging at that place.

    With a `stack_crash` weight of 0, a drive that had not failed by then is an error.
    """
    if not settings_of(scene.scoring)["stack_crash"]:
        if result.status is Status.FAILED:
            return result
        return Result(Status.ERROR, simulated_seconds=result.simulated_seconds, error=detail)
    crashed = replace(
        result,
        driving_score=result.driving_score or 0.0,
        route_completion=result.route_completion or 0.0,
        infractions=(*result.infractions, Infraction("stack_crash", result.simulated_seconds, x, y, detail=detail)),
        error=None,
        ending="stack_crash",
    )
    return _with_verdict(crashed, scene)


def _with_verdict(result: Result, scene: Scene) -> Result:
    weights = _weights(result.infractions, scene)
    test_score = math.fsum(weights)
    if not test_score:
        return replace(result, test_score=0.0)
    pairs = zip(weights, result.infractions, strict=True)
    ranks = [(weight, found.at_fault, found.impact_speed or 0.0) for weight, found in pairs]
    worst = ranks.index(max(ranks))
    return replace(
        result, status=Status.FAILED, test_score=test_score, margin=-test_score, worst=worst, close_call=None
    )


def _weights(infractions: Sequence[Infraction], scene: Scene) -> list[float]:
    """What each infraction adds to the test score."""
    settings = settings_of(scene.scoring)
    own = {expectation.name: expectation.weight for expectation in scene.expectations}
    return [
        (settings[found.kind] if found.kind in settings else own[found.name])
        if found.at_fault or (found.is_collision and settings["count_not_at_fault"])
        else 0.0
        for found in infractions
    ]


def _as_error(result: Result, cause: str) -> Result:
    unscored = replace(result, test_score=None, driving_score=None, route_completion=None, margin=None)
    return replace(unscored, status=Status.ERROR, error=cause, close_call=None)


def _other_ending(now: Situation) -> str:
    if any(event.kind is EventKind.STORY_ENDED for event in now.frame.events):
        return "story"
    return "duration" if now.time >= now.context.scene.duration else ""


def _is_at_goal(now: Situation) -> bool:
    remaining = now.context.course.length - now.progress
    near_enough = max(_GOAL_SHARE * now.context.distance, now.ego.body.length / 2 + _GOAL_SLACK)
    return remaining < near_enough and math.hypot(remaining, now.offset) < _GOAL_RADIUS
