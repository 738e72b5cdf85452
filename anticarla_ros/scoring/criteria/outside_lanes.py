"""Driving off the road, or against the traffic."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from anticarla_ros.model import STEP, Result
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.criteria.lane_keeping import ON_ROUTE, was_shoved
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation

_KIND = "outside_route_lanes"
_USUAL_HALF_WIDTH = 1.75  # m


class OutsideLanes(Criterion):
    """Judged at the ego's centre, and charged once a test, as in the Leaderboard."""

    kinds: ClassVar = {_KIND: InfractionKind(0.3, "leaves its lanes")}
    settings: ClassVar = {
        "off_lane_distance": Setting(1.0, "m", 0.0, 1000.0, "How far the ego may drive outside its lanes, in all.")
    }

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self.route_metres = 0.0
        """The progress that the ego made outside its lanes."""
        self._driven = 0.0
        self._progress = 0.0
        self._is_charged = False

    def check(self, now: Situation) -> Iterator[Violation]:
        self.note_room(_KIND, 1 - self._strayed(now) ** 2)
        self._progress += now.gained
        where = self._outside(now)
        if not where:
            return
        self.route_metres += now.gained
        if not was_shoved(now):
            self._driven += now.speed * STEP
        if self._driven > self.context.settings["off_lane_distance"] and not self._is_charged:
            self._is_charged = True
            yield Violation(_KIND, f"drove {where}")

    def report(self, result: Result) -> Result:
        is_counted = self._is_charged and self.route_metres and self.context.settings[_KIND]
        return replace(result, off_lane_share=min(self.route_metres / self._progress, 1.0)) if is_counted else result

    def _outside(self, now: Situation) -> str:
        if abs(now.offset) < ON_ROUTE:
            return ""
        if abs(now.position.offset) > now.position.width / 2 + self.context.profile.lane_margin:
            return "off the road"
        return "against the traffic" if now.is_against_traffic and not now.may_use_oncoming_lane() else ""

    def _strayed(self, now: Situation) -> float:
        """How much of the way out of its lanes the ego has gone. Changing to a lane beside it is no straying."""
        offset = abs(now.offset)
        if offset >= ON_ROUTE:
            lane, aside = now.position.lane, now.position.offset
            is_free_to = (lane.left if aside > 0 else lane.right) is not None or now.may_use_oncoming_lane()
            offset = ON_ROUTE if is_free_to else max(abs(aside), ON_ROUTE)
        return offset / (_USUAL_HALF_WIDTH + self.context.profile.lane_margin)
