"""Standing or creeping without cause. A scene is short, so a stack must not pass it by doing nothing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.model import STEP
from anticarla_ros.scoring.causes import cause_to_slow, stop_sign_ahead
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation

_CHECK_STEPS = 5
_PERIOD = _CHECK_STEPS * STEP
_STOP_SIGN_ALLOWANCE = 6.0  # s


class Timidity(Criterion):
    """A clock runs while the ego is slow without cause, rests while it has one, and runs back while it drives."""

    kinds: ClassVar = {"timidity": InfractionKind(0.2, "stands or creeps without cause")}
    settings: ClassVar = {
        "timid_time": Setting(6.0, "s", 1.0, 3600.0, "How long the ego may stand or creep without cause."),
        "creep_speed": Setting(2.5, "m/s", 0.1, 30.0, "The ego creeps below this, or half the lawful speed if lower."),
    }

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._clock = 0.0
        self._is_charged = False
        self._spent_at_sign: dict[float, float] = defaultdict(float)

    def check(self, now: Situation) -> Iterator[Violation]:
        if now.frame.step == 0 or now.frame.step % _CHECK_STEPS:
            return
        limit = self.context.settings["timid_time"]
        creep_speed = min(self.context.settings["creep_speed"], self.context.lawful_speed(now.s) / 2)
        if now.speed >= creep_speed:
            self._clock = max(self._clock - _PERIOD, 0.0)
            self._is_charged &= self._clock > 0
        elif not cause_to_slow(now) and not self._is_stopping_at_sign(now):
            self._clock = min(self._clock + _PERIOD, limit)
        self.note_room("timidity", 1 - (self._clock / limit) ** 2)
        if self._clock >= limit and not self._is_charged:
            self._is_charged = True
            yield Violation("timidity", f"stayed below {creep_speed:.1f} m/s for {limit:g} s without cause")

    def _is_stopping_at_sign(self, now: Situation) -> bool:
        sign = stop_sign_ahead(now)
        if sign is None:
            return False
        self._spent_at_sign[sign] += _PERIOD
        return self._spent_at_sign[sign] <= _STOP_SIGN_ALLOWANCE
