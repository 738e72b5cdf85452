"""Ending too far from the goal."""

from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation

_KIND = "incomplete_route"


class Completion(Criterion):
    """The test ends before the ego has driven `min_completion` of its route."""

    kinds: ClassVar = {_KIND: InfractionKind(0.3, "does not get far enough along its route")}
    settings: ClassVar = {"min_completion": Setting(0.0, "%", 0.0, 100.0, "How much of its route the ego must drive.")}

    def check(self, now: Situation) -> Iterator[Violation]:  # noqa: ARG002
        return iter(())

    def check_end(self, last: Situation) -> Iterator[Violation]:
        least = self.context.settings["min_completion"]
        if last.log.ending and not last.log.set_apart and last.completion < least:
            yield Violation(_KIND, f"drove {last.completion:.1f}% of the route, and {least:g}% is required")
