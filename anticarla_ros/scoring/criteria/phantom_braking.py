"""Braking hard with no cause."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from anticarla_ros.model import RATE, STEP, Result
from anticarla_ros.scoring.causes import cause_to_brake
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation

_KIND = "phantom_braking"
_LEAST_LOSS = 2.5  # m/s of speed; less is a jolt, which endangers no follower
_NOTICEABLE_LOSS = 1.0  # m/s; from here on the ego shares in being struck from behind
_CAUSE_STEPS = 2 * RATE
_SAME_BRAKING = 1.0  # s
_AFTER_CONTACT = 0.25  # s in which the speed changes by the impact, and not by the brakes


class PhantomBraking(Criterion):
    """The ego brakes harder than `hard_braking`, and nothing gives it cause to."""

    kinds: ClassVar = {_KIND: InfractionKind(0.2, "brakes hard without cause")}
    settings: ClassVar = {"hard_braking": Setting(4.0, "m/s2", 0.5, 15.0, "Braking harder than this needs a cause.")}

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._hardest = 0.0
        self._touched = self._braked = -math.inf
        self._lost = self._peak = self._began_at = 0.0
        self._is_charged = False

    def check(self, now: Situation) -> Iterator[Violation]:
        log = now.log
        if now.frame.collisions:
            self._touched = log.had_cause_to_brake = now.time
        if now.time - self._touched < _AFTER_CONTACT:
            return
        braking = -now.ego.acceleration if now.ego.speed >= 0 else now.ego.acceleration
        self._hardest = max(self._hardest, braking)
        if braking <= self.context.settings["hard_braking"] or now.is_standing:
            return
        begins, self._braked = now.time - self._braked > _SAME_BRAKING, now.time
        if begins:
            self._lost, self._peak, self._began_at, self._is_charged = 0.0, 0.0, now.speed, False
        # A stack reacts late, so the cause may have gone by now. One cause covers all of one braking.
        recent = list(log.history)[: -_CAUSE_STEPS - 2 : -_CAUSE_STEPS // 4] if begins else [now]
        if now.time - log.had_cause_to_brake <= _SAME_BRAKING or any(map(cause_to_brake, recent)):
            log.had_cause_to_brake = now.time
            return
        self._lost += braking * STEP
        if self._lost >= _NOTICEABLE_LOSS:
            log.braked_without_cause = now.time
        self._peak = max(self._peak, braking)
        self.note_room(_KIND, 1 - (self._lost / _LEAST_LOSS) ** 2)
        if self._lost >= _LEAST_LOSS and not self._is_charged:
            self._is_charged = True
            yield Violation(_KIND, f"braked at {self._peak:.1f} m/s2 from {self._began_at:.1f} m/s without cause")

    def report(self, result: Result) -> Result:
        return replace(result, max_deceleration=self._hardest)
