"""Standing for so long that the test is given up."""

from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.scoring.causes import cause_to_slow
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation


class Blocked(Criterion):
    """An ego that is rightly waiting, in a jam say, is blocked too, but not at fault."""

    kinds: ClassVar = {"vehicle_blocked": InfractionKind(0.4, "gets stuck")}
    settings: ClassVar = {
        "blocked_time": Setting(180.0, "s", 1.0, 3600.0, "How long the ego may stand without a break.")
    }

    def __init__(self, context: ScoringContext) -> None:
        super().__init__(context)
        self._last_moved = 0.0

    def check(self, now: Situation) -> Iterator[Violation]:
        limit = self.context.settings["blocked_time"]
        if not now.is_standing:
            self._last_moved = now.time
        elif now.time - self._last_moved > limit:
            cause = cause_to_slow(now)
            detail = f"stood for {limit:g} s" + (f", waiting for {cause}" if cause else "")
            yield Violation("vehicle_blocked", detail, at_fault=not cause, ends_test=True)
