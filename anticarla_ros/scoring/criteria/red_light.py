"""Running a red light."""

from collections.abc import Iterator
from itertools import takewhile
from typing import ClassVar

from anticarla_ros.model import CloseCall, LightState
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind
from anticarla_ros.scoring.situation import Situation
from anticarla_ros.scoring.stop_lines import StopLines, no_room_to_stop, room_to_stop

_WARNINGS = LightState.RED, LightState.YELLOW


class RedLight(Criterion):
    """The tail crosses the line on red. A car that entered before the red, or starts there, may clear the junction."""

    kinds: ClassVar = {"red_light": InfractionKind(0.4, "runs a red light")}

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._lines = StopLines(terms.road_map.lights)
        self._entered: set[int] = set()
        self._rooms: dict[int, tuple[float, float]] = {}
        """The least room before each line, and its time."""
        self._excused: set[int] = set()

    def check(self, now: Situation) -> Iterator[Violation]:
        approaches, crossed = self._lines.advance(now)
        half_length = now.ego.body.length / 2
        for light, distance in approaches:
            is_red = now.frame.lights.item(light.index) == LightState.RED
            # A car that stands with only its nose over the line has not entered.
            if distance > half_length or (distance > 0 and now.is_standing):
                self._entered.discard(light.index)
            elif not is_red or now.frame.step == 0:
                self._entered.add(light.index)
            if is_red and light.index not in self._entered:
                room = room_to_stop(now.speed, distance + half_length)
                self._rooms[light.index] = min(self._rooms.get(light.index, (1.0, 0.0)), (room, now.time))
        if crossed and now.frame.lights[crossed.index] == LightState.RED and crossed.index not in self._entered:
            detail = f"ran light {crossed.opendrive_id} at {now.speed:.1f} m/s"
            if excuse := _excuse(now, crossed.index):
                self._excused.add(crossed.index)
            yield Violation("red_light", detail + excuse, at_fault=not excuse)

    def least_room(self) -> dict[str, float]:
        return {"red_light": self._tightest()[0]}

    def close_call(self, kind: str) -> CloseCall:
        return CloseCall(kind, self._tightest()[1])

    def _tightest(self) -> tuple[float, float]:
        return min((self._rooms[index] for index in self._rooms.keys() - self._excused), default=(1.0, 0.0))


def _excuse(now: Situation, light: int) -> str:
    """A yellow light is the warning. There is none if the light jumps to red, or the test starts too near it."""
    history = now.log.history
    warned = list(takewhile(lambda moment: moment.frame.lights[light] in _WARNINGS, reversed(history)))
    if len(warned) == len(history) and history[0].frame.step:
        return ""
    why = no_room_to_stop(now, warned[-1])
    when = "the light changed" if warned[-1].frame.step else "the test began"
    return why and f"; no car could have stopped: when {when}, {why}"
