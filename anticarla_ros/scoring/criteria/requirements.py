"""The scene's own `expect` lines."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from anticarla_ros.model import CloseCall, Result
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind
from anticarla_ros.scoring.situation import Situation
from anticarla_ros.signals import RequirementMonitor

_KIND = "requirement"


class Requirements(Criterion):
    """They are decided at the end. One with a weight of 0 is reported, and is no infraction."""

    kinds: ClassVar = {_KIND: InfractionKind(0.2, "breaks a requirement")}
    has_weights = False

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._monitor = RequirementMonitor(terms.scene)

    def check(self, now: Situation) -> Iterator[Violation]:
        self._monitor.observe(now.frame)
        return iter(())

    def check_end(self, last: Situation) -> Iterator[Violation]:
        # A drive that was cut short or set apart had no fair chance to do what is due by the end.
        is_whole = bool(last.log.ending) and not last.log.set_apart
        for line, report in zip(self.context.scene.expectations, self._monitor.reports(), strict=True):
            if report.verdict == "violated" and line.weight > 0 and (is_whole or report.time != last.time):
                yield Violation(_KIND, report.detail, name=line.name, time=report.time)

    def least_room(self) -> dict[str, float]:
        return {_KIND: self._monitor.margin()}

    def close_call(self, kind: str) -> CloseCall:
        return CloseCall(kind, other=self._monitor.tightest()[1])

    def report(self, result: Result) -> Result:
        return replace(result, expectations=self._monitor.reports())
