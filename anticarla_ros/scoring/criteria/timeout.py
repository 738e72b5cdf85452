"""Overrunning the time that the Leaderboard gives a route."""

import math
from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.scoring.causes import cause_to_slow
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind
from anticarla_ros.scoring.situation import Situation


class RouteTimeout(Criterion):
    """The limit is the profile's, and has nothing to do with the scene's duration."""

    kinds: ClassVar = {"route_timeout": InfractionKind(0.4, "runs out of time")}

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        timeout = terms.profile.timeout
        self._allowed = float(math.floor(timeout.seconds + timeout.per_metre * terms.distance))

    def check(self, now: Situation) -> Iterator[Violation]:
        self._allowed += self.context.profile.timeout.earned * now.gained / self.context.speed_limit(now.s)
        if now.time > self._allowed:
            is_held_up = now.is_standing and bool(cause_to_slow(now))
            yield Violation(
                "route_timeout", f"took over {self._allowed:.0f} s", at_fault=not is_held_up, ends_test=True
            )
