"""Running a red light."""

from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.model import LightState
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind
from anticarla_ros.scoring.situation import Situation
from anticarla_ros.scoring.stop_lines import StopLines, room_to_stop


class RedLight(Criterion):
    """The tail crosses the line on red. A car that entered before the red, or starts there, may clear the junction."""

    kinds: ClassVar = {"red_light": InfractionKind(0.4, "runs a red light")}

    def __init__(self, context: ScoringContext) -> None:
        super().__init__(context)
        self._lines = StopLines(context.road_map.lights)
        self._entered: set[int] = set()

    def check(self, now: Situation) -> Iterator[Violation]:
        approaches, crossed = self._lines.advance(now)
        half_length = now.ego.body.length / 2
        for light, distance in approaches:
            is_red = now.frame.lights[light.index] == LightState.RED
            # A car that stands with only its nose over the line has not entered.
            if distance > half_length or (distance > 0 and now.is_standing):
                self._entered.discard(light.index)
            elif not is_red or now.frame.step == 0:
                self._entered.add(light.index)
            if is_red and light.index not in self._entered:
                self.note_room("red_light", room_to_stop(now.speed, distance + half_length))
        if crossed and now.frame.lights[crossed.index] == LightState.RED and crossed.index not in self._entered:
            yield Violation("red_light", f"ran light {crossed.opendrive_id} at {now.speed:.1f} m/s")
