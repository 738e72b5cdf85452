"""Burckhardt's friction curve, and what the weather does to it."""

import math
from dataclasses import dataclass
from functools import cached_property

from anticarla_ros.model import Weather

_FLOODED_LOSS = 0.4
"""The share of wet grip that standing water takes away."""
_PUDDLE_WEIGHT = 0.6
"""How much of standing water is owed to puddles; falling rain gives the rest."""


@dataclass(frozen=True)
class Surface:
    """Friction against slip `s`: ceiling * (1 - exp(-stiffness * s)) - fade * s."""

    ceiling: float
    stiffness: float
    fade: float

    @cached_property
    def peak_slip(self) -> float:
        return math.log(self.ceiling * self.stiffness / self.fade) / self.stiffness

    @cached_property
    def peak(self) -> float:
        return self.friction(self.peak_slip)

    def friction(self, slip: float) -> float:
        return self.ceiling * (1 - math.exp(-self.stiffness * slip)) - self.fade * slip


DRY = Surface(1.2801, 23.99, 0.52)
WET = Surface(0.857, 33.822, 0.347)


def surface_in(weather: Weather) -> Surface:
    """Asphalt that goes from dry to wet with any kind of water, and loses more where the water stands."""
    wetness, puddles, rain = (
        min(max(percent / 100, 0.0), 1.0)
        for percent in (weather.wetness, weather.precipitation_deposits, weather.precipitation)
    )
    wet = max(wetness, puddles, rain)
    kept = 1 - _FLOODED_LOSS * (_PUDDLE_WEIGHT * puddles + (1 - _PUDDLE_WEIGHT) * rain)
    return Surface(
        ceiling=kept * (DRY.ceiling + wet * (WET.ceiling - DRY.ceiling)),
        stiffness=DRY.stiffness + wet * (WET.stiffness - DRY.stiffness),
        fade=kept * (DRY.fade + wet * (WET.fade - DRY.fade)),
    )
