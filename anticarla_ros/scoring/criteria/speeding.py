"""Driving too fast."""

import math
from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.model import STEP
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, switch
from anticarla_ros.scoring.situation import Situation

_KIND = "speeding"
_WELL_ABOVE = 1.2, 5 / 3.6  # as a factor, and at least in m/s
_ABOVE = 1.03, 2 / 3.6  # for `obey_limits`; a speed controller overshoots by about this much
_LEAST_TIME = 1.0  # s
_SLOWING = 1.5  # m/s2 at which the ego must lose speed after a faster start or a higher limit
_KMH = 3.6


class Speeding(Criterion):
    """The ego is well above both the limit and the target speed or, with `obey_limits`, above the limit."""

    kinds: ClassVar = {_KIND: InfractionKind(0.3, "drives too fast")}
    settings: ClassVar = {
        "obey_limits": switch("Driving above the speed limit fails, even if the target speed is higher.")
    }

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._allowed = -math.inf
        self._time_over = 0.0
        self._is_charged = False

    def check(self, now: Situation) -> Iterator[Violation]:
        limit, target = now.speed_limit, self.context.scene.target_speed
        is_strict = self.context.settings["obey_limits"]
        asked, (factor, least) = (limit, _ABOVE) if is_strict else (max(limit, target), _WELL_ABOVE)
        threshold = max(asked * factor, asked + least)
        # It takes time to slow down to a lower limit, or from a first speed that is above the target speed.
        if self._allowed < 0 and target <= threshold:
            self._allowed = math.inf
        self._allowed = max(threshold, min(self._allowed - _SLOWING * STEP, now.speed + least))
        if now.speed <= self._allowed:
            self._time_over = 0.0
            self._is_charged &= now.speed > asked
            if now.speed > asked and self._allowed == threshold:
                self.note_room(_KIND, 1 - ((now.speed - asked) / (threshold - asked)) ** 4 / 2)
            return
        self._time_over += STEP
        self.note_room(_KIND, (1 - self._time_over / _LEAST_TIME) / 2)
        if self._time_over >= _LEAST_TIME and not self._is_charged:
            self._is_charged = True
            yield Violation(
                _KIND,
                f"drove at {now.speed * _KMH:.0f} km/h; the limit is {limit * _KMH:.0f} km/h"
                + ("" if is_strict else f" and the target speed {target * _KMH:.0f} km/h"),
            )
