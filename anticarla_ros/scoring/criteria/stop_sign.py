"""Running a stop sign."""

import math
from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.model import CloseCall
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import STANDSTILL, Situation
from anticarla_ros.scoring.stop_lines import StopLines, no_room_to_stop, room_to_stop


class StopSign(Criterion):
    """The tail crosses the line, and the ego has not stood since its front came within `stop_distance` of it."""

    kinds: ClassVar = {"stop_infraction": InfractionKind(0.25, "runs a stop sign")}
    settings: ClassVar = {
        "stop_distance": Setting(6.0, "m", 0.5, 15.0, "How far before a stop sign's line the ego's front may stop.")
    }

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._lines = StopLines(terms.road_map.stop_signs)
        self._lowest_speed: dict[int, float] = {}
        self._rooms: dict[int, tuple[float, float]] = {}
        """The least room before each line, and its time."""
        self._excused: set[int] = set()

    def check(self, now: Situation) -> Iterator[Violation]:
        approaches, crossed = self._lines.advance(now)
        half_length = now.ego.body.length / 2
        for sign, distance in approaches:
            if distance - half_length > self.context.settings["stop_distance"]:
                self._lowest_speed.pop(sign.index, None)
            else:
                self._lowest_speed[sign.index] = min(self._lowest_speed.get(sign.index, math.inf), now.speed)
            if self._lowest_speed.get(sign.index, math.inf) >= STANDSTILL:
                room = room_to_stop(now.speed, distance + half_length)
                self._rooms[sign.index] = min(self._rooms.get(sign.index, (1.0, 0.0)), (room, now.time))
        if crossed and (lowest := self._lowest_speed[crossed.index]) >= STANDSTILL:
            detail = f"passed stop sign {crossed.opendrive_id} at {lowest:.1f} m/s or more"
            first = now.log.history[0]
            if excuse := "" if first.frame.step else no_room_to_stop(now, first):
                self._excused.add(crossed.index)
                detail += f"; no car could have stopped: when the test began, {excuse}"
            yield Violation("stop_infraction", detail, at_fault=not excuse)

    def least_room(self) -> dict[str, float]:
        return {"stop_infraction": self._tightest()[0]}

    def close_call(self, kind: str) -> CloseCall:
        return CloseCall(kind, self._tightest()[1])

    def _tightest(self) -> tuple[float, float]:
        return min((self._rooms[index] for index in self._rooms.keys() - self._excused), default=(1.0, 0.0))
