"""A reason to slow down, and the acceleration that it leaves."""

import math
from dataclasses import dataclass

COMFORTABLE_BRAKING = 2.5  # m/s²
SPEED_GAIN = 1.5  # 1/s
_ARRIVED = 0.2  # m
_FIRM_BRAKING = 3.5  # m/s²
_HOLDING = 3.0  # m/s², at least, once there


@dataclass(frozen=True, slots=True)
class Limit:
    """The car must be down to `speed` within `room`. The place itself moves away at `receding`."""

    room: float
    speed: float = 0.0
    receding: float = 0.0

    def braking_needed(self, speed: float) -> float:
        return (speed**2 - self.speed**2) / (2 * max(self.room, _ARRIVED))

    def acceleration(self, speed: float) -> float:
        """Follows the curve of comfortable braking, and brakes as hard as it must when it is above that curve."""
        needed = self.braking_needed(speed)
        if self.room < _ARRIVED and self.speed == 0:
            return -max(needed, _HOLDING)
        if needed > COMFORTABLE_BRAKING:
            return COMFORTABLE_BRAKING * min(self.receding / speed, 1.0) - needed
        allowed = math.sqrt(self.speed**2 + 2 * COMFORTABLE_BRAKING * max(self.room, _ARRIVED))
        return SPEED_GAIN * (allowed - speed) - COMFORTABLE_BRAKING * max(speed - self.receding, 0.0) / allowed


def short_of(room: float, gap: float, speed: float) -> Limit:
    """A stop `gap` before the end of `room`. It gives up some of the gap rather than braking hard for it."""
    return Limit(max(room - gap, min(room, speed**2 / (2 * _FIRM_BRAKING))))
