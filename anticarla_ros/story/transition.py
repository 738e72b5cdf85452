"""A value that changes over a time, such as a speed or a lateral offset."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from anticarla_ros.model import STEP
from anticarla_ros.model.story import Dynamics, Shape

_Curve = Callable[[float], float]
_SHAPES: Mapping[Shape, tuple[_Curve, _Curve]] = {
    "step": (lambda _: 1.0, lambda u: u),
    "linear": (lambda u: u, lambda u: u**2 / 2),
    "sinusoidal": (lambda u: (1 - math.cos(math.pi * u)) / 2, lambda u: (u - math.sin(math.pi * u) / math.pi) / 2),
    "cubic": (lambda u: u**2 * (3 - 2 * u), lambda u: u**3 * (1 - u / 2)),
}
"""The share of the change after the share `u` of its time, and the integral of that."""
PEAK_RATE: Mapping[Shape, float] = {"step": 0.0, "linear": 1.0, "sinusoidal": math.pi / 2, "cubic": 1.5}
"""Of a change by 1 that takes 1 s."""
_PEAK_ACCELERATION: Mapping[Shape, float] = {"step": 0.0, "linear": 6.0, "sinusoidal": math.pi**2 / 2, "cubic": 6.0}
_ROUNDING = 1e-9  # s
_NEVER = 1e9  # s


def duration_of(dynamics: Dynamics, change: float, mean_speed: float) -> float:
    """How long a change of that size takes. At a rate of 0, or over a distance at no speed, it never ends."""
    if dynamics.shape == "step" or (dynamics.by != "time" and abs(change) < _ROUNDING):
        return 0.0
    value = abs(dynamics.value)
    if dynamics.by == "time":
        return value
    if dynamics.by == "distance":
        return value / mean_speed if mean_speed else _NEVER
    if dynamics.by == "rate":
        return PEAK_RATE[dynamics.shape] * abs(change) / value if value else _NEVER
    return math.sqrt(_PEAK_ACCELERATION[dynamics.shape] * abs(change) / value) if value else _NEVER


@dataclass
class Transition:
    """It has not begun while `elapsed` is negative."""

    start: float
    end: float
    duration: float = 0.0
    shape: Shape = "linear"
    elapsed: float = 0.0

    @property
    def done(self) -> bool:
        return self.elapsed >= self.duration - _ROUNDING

    @property
    def value(self) -> float:
        if self.done:
            return self.end
        if self.elapsed <= 0.0:
            return self.start
        return self.start + (self.end - self.start) * _SHAPES[self.shape][0](self.elapsed / self.duration)

    def advance(self) -> float:
        """Moves on by one step, and gives the integral over that step: a distance, if the value is a speed."""
        before = self._integral()
        self.elapsed += STEP
        return self._integral() - before

    def _integral(self) -> float:
        changing = min(max(self.elapsed, 0.0), self.duration)
        share = self.duration * _SHAPES[self.shape][1](changing / self.duration) if changing else 0.0
        return self.start * self.elapsed + (self.end - self.start) * (share + max(self.elapsed - self.duration, 0.0))
