"""Standing for so long that the test is given up, and traffic that holds the ego for good."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from anticarla_ros.model import RATE, Result, Status
from anticarla_ros.scoring.causes import cause_to_slow, is_held_by_traffic
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation

_GRIDLOCK_TIME = 45.0  # s
_GRIDLOCK_PROGRESS = 5.0  # m; a jam may inch forward


class Blocked(Criterion):
    """An ego that is rightly waiting, in a jam say, is blocked too, but not at fault."""

    kinds: ClassVar = {"vehicle_blocked": InfractionKind(0.4, "gets stuck")}
    settings: ClassVar = {
        "blocked_time": Setting(180.0, "s", 1.0, 3600.0, "How long the ego may stand without a break.")
    }

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._last_moved = 0.0

    def check(self, now: Situation) -> Iterator[Violation]:
        limit = self.context.settings["blocked_time"]
        if not now.is_standing:
            self._last_moved = now.time
        elif now.time - self._last_moved > limit:
            cause = cause_to_slow(now)
            detail = f"stood for {limit:g} s" + (f", waiting for {cause}" if cause else "")
            yield Violation("vehicle_blocked", detail, at_fault=not cause, ends_test=True)


class Gridlock(Criterion):
    """A test that ends while background traffic has long held the ego says nothing about the stack."""

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._since = 0.0
        self._progress = terms.start
        self._held = 0
        self._is_gridlock = False

    def check(self, now: Situation) -> Iterator[Violation]:
        if now.progress - self._progress > _GRIDLOCK_PROGRESS:
            self._since, self._progress, self._held = now.time, now.progress, 0
        elif now.frame.step % RATE == 0 and now.is_standing:
            self._held += is_held_by_traffic(now)
        return iter(())

    def check_end(self, last: Situation) -> Iterator[Violation]:
        waited = last.time - self._since
        # For the rest of the time the light may have been red.
        if last.log.ending not in {"", "completed"} and waited > _GRIDLOCK_TIME and self._held > waited / 8:
            self._is_gridlock = True
            cause = (
                f"gridlock: traffic held the ego for the last {waited:.0f} s, at {last.completion:.0f}% of its route"
            )
            last.log.set_apart = last.log.set_apart or cause
        return iter(())

    def report(self, result: Result) -> Result:
        return replace(result, ending="gridlock") if self._is_gridlock and result.status is Status.PASSED else result
