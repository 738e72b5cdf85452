"""Turns the frames of one test into its result."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from anticarla_ros.model import Frame, Infraction, Result, Scene, Status
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria import COLLISION_KINDS, CRITERIA, OutsideLanes
from anticarla_ros.scoring.infraction_log import InfractionLog, Violation
from anticarla_ros.scoring.settings import settings_of
from anticarla_ros.scoring.situation import Situation

_GOAL_RADIUS = 10.0  # m
_GOAL_SHARE = 0.01  # of the route
_GOAL_SLACK = 1.0  # m from the front bumper, for routes so short that the share is less
_LEAST_MARGIN = 1e-3


class Scorer:
    """Give it each frame of a test, in order. It ignores those after the one that ended the test."""

    def __init__(self, scene: Scene) -> None:
        self._context = ScoringContext(scene)
        self._log = InfractionLog(scene)
        self._criteria = [criterion(self._context) for criterion in CRITERIA]
        self._now: Situation | None = None
        self._violations: list[Violation] = []
        self._infractions: list[Infraction] = []
        self._ending = ""

    @property
    def ended(self) -> bool:
        return bool(self._ending)

    @property
    def completion(self) -> float:
        """From 0 to 100, of the route that lay ahead of the ego's start."""
        if self._ending == "completed":
            return 100.0
        return 100 * (self._now.progress - self._context.start) / self._context.distance if self._now else 0.0

    @property
    def test_score(self) -> float:
        return _test_score(self._infractions, self._context.settings)

    def observe(self, frame: Frame) -> tuple[Infraction, ...]:
        """Gives the infractions that are new in this frame."""
        before, context = self._now, self._context
        if self.ended or (before and frame.step <= before.frame.step):
            return ()
        for event in frame.events:
            self._log.note_event(event, frame.time)
        progress, near = (before.progress, before.s) if before else (context.start, context.start)
        self._now = now = Situation(context, self._log, frame, progress, near)
        known = len(self._infractions)
        for criterion in self._criteria:
            for violation in criterion.check(now):
                self._record(violation, now)
        if _is_at_goal(now):
            self._ending = "completed"
        elif not self.ended and now.time >= context.scene.duration:
            self._ending = "duration"
        return tuple(self._infractions[known:])

    def result(self) -> Result:
        """The result of the frames so far; an error if there were none."""
        if self._now is None:
            return Result(Status.ERROR, error="no frame of the test was scored")
        test_score, off_lane_share = self.test_score, self._off_lane_share(self._now)
        counts = Counter(violation.kind for violation in self._violations if violation.penalised)
        return Result(
            status=Status.FAILED if test_score else Status.PASSED,
            test_score=test_score,
            driving_score=self.completion * self._context.profile.penalty(counts, off_lane_share),
            route_completion=self.completion,
            margin=-test_score if test_score else self._margin(),
            infractions=tuple(self._infractions),
            simulated_seconds=self._now.time,
            ending=self._ending,
            route_length=self._context.distance,
            off_lane_share=off_lane_share,
            hazards=tuple(self._log.hazards.values()),
            faults=tuple(self._log.faults.values()),
            missed_deadlines=self._log.missed_deadlines,
        )

    def _record(self, violation: Violation, now: Situation) -> None:
        self._log.note_charge(violation, now.time)
        if not self._context.settings[violation.kind]:
            return
        self._violations.append(violation)
        self._infractions.append(
            Infraction(
                violation.kind, now.time, now.ego.x, now.ego.y, violation.at_fault, violation.detail, violation.other
            )
        )
        if violation.ends_test:
            self._ending = self._ending or violation.kind

    def _off_lane_share(self, now: Situation) -> float:
        outside = sum(each.route_metres for each in self._criteria if isinstance(each, OutsideLanes))
        is_charged = any(violation.kind == "outside_route_lanes" for violation in self._violations)
        return min(outside / (now.progress - self._context.start), 1.0) if is_charged and outside else 0.0

    def _margin(self) -> float:
        """A product, so that the slope towards one infraction shows even when the ego was nearer to another."""
        if any(violation.unavoidable for violation in self._violations):
            return 1.0
        rooms = (pair for criterion in self._criteria for pair in criterion.least_room().items())
        return max(math.prod(room for kind, room in rooms if self._context.settings[kind]), _LEAST_MARGIN)


def with_stack_crash(result: Result, scene: Scene, x: float, y: float, detail: str) -> Result:
    """The result of a drive that the stack ended by dying or hanging at that place.

    With a `stack_crash` weight of 0, a drive that had not failed by then is an error.
    """
    settings = settings_of(scene.scoring)
    if not settings["stack_crash"]:
        if result.status is Status.FAILED:
            return result
        return Result(Status.ERROR, simulated_seconds=result.simulated_seconds, error=detail)
    infractions = (*result.infractions, Infraction("stack_crash", result.simulated_seconds, x, y, detail=detail))
    test_score = _test_score(infractions, settings)
    return replace(
        result,
        status=Status.FAILED,
        test_score=test_score,
        driving_score=result.driving_score or 0.0,
        route_completion=result.route_completion or 0.0,
        margin=-test_score,
        infractions=infractions,
        error=None,
        ending="stack_crash",
    )


def _test_score(infractions: Iterable[Infraction], settings: Mapping[str, float]) -> float:
    counted_anyway = COLLISION_KINDS.values() if settings["count_not_at_fault"] else ()
    return math.fsum(settings[found.kind] for found in infractions if found.at_fault or found.kind in counted_anyway)


def _is_at_goal(now: Situation) -> bool:
    remaining = now.context.course.length - now.progress
    near_enough = max(_GOAL_SHARE * now.context.distance, now.ego.body.length / 2 + _GOAL_SLACK)
    return remaining < near_enough and math.hypot(remaining, now.offset) < _GOAL_RADIUS
