"""Crossing a solid line."""

import math
from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.roads import MarkingType
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.criteria.lane_keeping import ON_ROUTE, was_shoved
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind
from anticarla_ros.scoring.situation import Situation

_SOLID = {MarkingType.SOLID, MarkingType.SOLID_SOLID}
_CROSSING_TIME = 3.0  # s
_LANE_CHANGE_SLACK = 15.0  # m


class SolidLine(Criterion):
    """The body touches a solid line, and the ego then leaves the route's track.

    Touching alone is not enough: in a tight turn or a narrow lane, a long car does that exactly on its route.
    """

    kinds: ClassVar = {"solid_line": InfractionKind(0.15, "crosses a solid line")}

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._touched = -math.inf
        self._charged = -math.inf

    def check(self, now: Situation) -> Iterator[Violation]:
        # A scene may start the ego on a line.
        if now.frame.step > 1 and not _SOLID.isdisjoint(now.frame.crossed_markings):
            self._touched = now.time
        is_crossing = now.time - self._touched < _CROSSING_TIME < now.time - self._charged
        if is_crossing and abs(now.offset) >= ON_ROUTE and not self._is_excused(now):
            self._charged = now.time
            yield Violation("solid_line", "crossed a solid line")

    def _is_excused(self, now: Situation) -> bool:
        return (
            now.position.lane.junction is not None
            or self.context.changes_lane(now.s - _LANE_CHANGE_SLACK, now.s + _LANE_CHANGE_SLACK)
            or now.is_passing_stopped_vehicle()
            or was_shoved(now)
        )
