"""The light of one scene, as shares of the luminance that an auto-exposing camera shows as white."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .atmosphere import Atmosphere
from .surfaces import FACINGS, MATERIALS, facing_normals, paint_of

_HEADLIGHTS = 20_000.0  # cd, of both dipped beams
_HEADLIGHTS_ON = 1000.0  # lx of skylight
_DIMMEST_WHITE = 40.0  # lx on a white surface; the camera's gain is then at its limit
_NOISY_WHITE = 1.0  # lx at which the noise would be as great as white
_NIGHT_NOISE_SCALE = 0.3
_STILES_HOLLADAY = 10.0  # cd/m² of veil for each lux, at one degree from the source
_SHADE_FILL = 0.3
"""The share of the white level that reaches shaded faces from their sunlit surroundings."""
_WET_ALBEDO, _WET_GLOSS = 0.55, 0.45

_WHITE = np.ones(3)
_ZENITH, _HORIZON, _CLOUD = np.array([(0.13, 0.3, 0.72), (0.58, 0.72, 0.88), (0.56, 0.58, 0.62)])
_SUNSET_ZENITH, _SUNSET_HORIZON, _SUNSET_SUN = np.array([(0.1, 0.14, 0.34), (0.9, 0.5, 0.28), (1.0, 0.66, 0.38)])
_NIGHT_ZENITH, _NIGHT_HORIZON = np.array([(0.002, 0.003, 0.012), (0.012, 0.014, 0.028)])
_DUST = np.array([0.62, 0.45, 0.25])
_SKY_TINT = np.array([0.88, 0.96, 1.12])


class Lighting:
    """Colours are linear red, green and blue.

    `shades` has a row for each paint: its colour, and its gloss. `headlit` has its colour under headlights that shine
    from a metre away, and is empty while they are off.
    """

    def __init__(self, air: Atmosphere) -> None:
        height = float(air.sun[2])
        daylight = air.skylight + air.sunlight * max(height, 0.5)
        # Exposure makes up for most, but not all, of a loss of light.
        white = max(daylight * (1 + 0.25 * max(5 - math.log10(daylight), 0)), _DIMMEST_WHITE)
        dark = air.skylight < _HEADLIGHTS_ON
        low_sun = float(np.interp(height, (0.0, 0.35), (1, 0)))
        night = float(np.interp(height, (-0.12, 0.02), (1, 0)))
        sun_colour = _mix(_WHITE, _SUNSET_SUN, low_sun)

        self.noise = _NIGHT_NOISE_SCALE * math.sqrt(_NOISY_WHITE / white)
        """The standard deviation of a pixel, as a share of full scale."""
        self.veil = sun_colour * _STILES_HOLLADAY * air.sunlight * math.pi / white
        """The glare at one degree from the sun."""

        overcast = _CLOUD * (1 - 0.35 * air.cloud * math.tanh(air.rain_rate / 20)) * (1 - 0.4 * low_sun)
        zenith = _mix(_mix(_ZENITH, _SUNSET_ZENITH, low_sun), 0.6 * overcast, air.cloud)
        horizon = _mix(_mix(_HORIZON, _SUNSET_HORIZON, low_sun**2), overcast, air.cloud)
        self.zenith = _mix(zenith, _NIGHT_ZENITH, night)
        self.horizon = _mix(horizon, _NIGHT_HORIZON, night)
        self.airlight = _mix(_mix(overcast, _DUST, air.dust_share), _NIGHT_HORIZON, night)
        """The colour that things fade into with distance."""

        normals = facing_normals()
        from_sky = np.outer(air.skylight * (0.75 + 0.25 * normals[:, 2]), _SKY_TINT) + _SHADE_FILL * air.sunlight / 2
        from_sun = np.outer(air.sunlight * np.maximum(normals @ air.sun, 0), sun_colour) * (1 - _SHADE_FILL)
        paved = np.array([material.paved for material in MATERIALS.values()]) * air.wetness
        albedos = _per_paint(
            [material.albedo for material in MATERIALS.values()] * _mix(1, _WET_ALBEDO, paved)[:, None]
        )
        glows = _per_paint([np.add(one.glow, dark * np.array(one.night_glow)) for one in MATERIALS.values()])
        colours = albedos * np.tile((from_sky + from_sun) / white, (len(MATERIALS), 1)) + glows
        self.shades = np.column_stack([colours, _per_paint(paved * _WET_GLOSS)]).astype(np.float32)
        self.shades[paint_of("sky"), 3] = np.inf
        self.headlit = albedos * np.float32(_HEADLIGHTS / white) if dark else albedos[:0]


def _per_paint(per_material: ArrayLike) -> NDArray[Any]:
    return np.repeat(per_material, FACINGS, axis=0).astype(np.float32)


def _mix(first: NDArray[Any] | float, second: NDArray[Any] | float, share: NDArray[Any] | float) -> NDArray[Any]:
    return np.asarray(first + (second - first) * share)
