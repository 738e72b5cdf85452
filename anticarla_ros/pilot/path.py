"""The line that the pilot drives: the route, or a line beside it."""

import math
from dataclasses import dataclass

from anticarla_ros.model import Body


@dataclass(frozen=True, slots=True)
class Path:
    """The rear axle is `before` to the left of the route up to `start`, and goes smoothly over to `after`."""

    start: float = -math.inf
    length: float = 1.0
    before: float = 0.0
    after: float = 0.0

    @property
    def end(self) -> float:
        return self.start + self.length

    @property
    def curvature(self) -> float:
        """The sharpest, on a straight road."""
        return abs(self.after - self.before) * math.pi**2 / (2 * self.length**2)

    def offset_at(self, s: float) -> float:
        return self.before + (self.after - self.before) * (1 - math.cos(self._phase(s))) / 2

    def span(self, near: float, far: float, body: Body) -> tuple[float, float]:
        """The least and the greatest offset of the car's centre line, while it passes a stretch of the route."""
        reach = axle_to_nose(body)
        slope = (self.after - self.before) * math.pi / (2 * self.length)
        offsets = [self.offset_at(near), self.offset_at(far)]
        offsets += [self.offset_at(s - reach) + reach * slope * math.sin(self._phase(s - reach)) for s in (near, far)]
        return min(offsets), max(offsets)

    def _phase(self, s: float) -> float:
        return math.pi * min(max((s - self.start) / self.length, 0.0), 1.0)


def axle_to_nose(body: Body) -> float:
    return (body.length + body.wheelbase) / 2


def shortest_shift(distance: float, body: Body, speed: float = 0.0, cornering: float = 3.0) -> float:
    """The length of road in which a car can move sideways by that distance."""
    curvature = min(math.tan(0.9 * body.max_steer) / body.wheelbase, cornering / max(speed**2, 1.0))
    # A long nose would swing out too far on a shorter path.
    return max(
        math.pi * math.sqrt(abs(distance) / (2 * curvature)), 1.15 * math.sqrt(abs(distance)) * axle_to_nose(body)
    )
