"""Leaving the route."""

import math
from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation

_MOST_PROGRESS_ASTRAY = 0.3  # of the route


class Deviation(Criterion):
    """The ego gets `deviation_distance` from where it had got to, or makes much progress at half that distance."""

    kinds: ClassVar = {"route_dev": InfractionKind(0.5, "leaves its route")}
    settings: ClassVar = {
        "deviation_distance": Setting(30.0, "m", 1.0, 1000.0, "How far from its route the ego may get.")
    }

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._progress_astray = 0.0

    def check(self, now: Situation) -> Iterator[Violation]:
        limit = self.context.settings["deviation_distance"]
        distance = math.hypot(now.offset, now.progress - now.s)
        self.note_room("route_dev", 1 - (distance / limit) ** 2)
        if distance >= limit / 2:
            self._progress_astray += now.gained
        if distance >= limit or self._progress_astray > _MOST_PROGRESS_ASTRAY * self.context.distance:
            yield Violation("route_dev", f"got {distance:.0f} m from the route", ends_test=True)
