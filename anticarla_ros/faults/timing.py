"""Faults that deliver old data at the usual times."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from anticarla_ros.faults.strength import FaultStrength
from anticarla_ros.model import RATE

LONGEST_DELAY = RATE
"""Steps, at total severity."""
_FREEZE_CYCLE = 2 * RATE


@dataclass(frozen=True)
class Stale:
    """A fault that is described by how many steps old its data is."""

    lag: Callable[[FaultStrength], int]


def latency(strength: FaultStrength) -> int:
    return round(strength.severity * LONGEST_DELAY)


def freeze(strength: FaultStrength) -> int:
    """Repeats the last data for a share of each cycle. A total freeze never thaws."""
    if strength.severity >= 1:
        return strength.age + 1
    phase = strength.age % _FREEZE_CYCLE
    return phase + 1 if phase < round(strength.severity * _FREEZE_CYCLE) else 0


class History:
    """The recent data of one target, and whatever older data is still being repeated."""

    def __init__(self) -> None:
        self._by_step: dict[int, Any] = {}

    def exchange(self, step: int, data: Any, lag: int) -> Any:
        """Takes this step's data, and gives the newest that is `lag` steps old, or else the oldest."""
        self._by_step[step] = data
        source = max((past for past in self._by_step if past <= step - lag), default=min(self._by_step))
        # A slow sensor's last reading before the window is the one that a full delay asks for.
        oldest = max((past for past in self._by_step if past <= step - LONGEST_DELAY), default=0)
        self._by_step = {past: kept for past, kept in self._by_step.items() if past >= oldest or past == source}
        return self._by_step[source]
