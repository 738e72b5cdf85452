"""CARLA's weather fields as physical quantities. docs/weather.md gives each mapping and its source."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import KOSCHMIEDER, Weather, extinction

from .geometry import unit_vectors

_CLEAR_AIR = 10_000.0  # m of visibility
_HEAVIEST_RAIN = 50.0  # mm/h
_FOG_DEPTH = 30.0  # m from the ground to the top of the fog
_SOLAR_ILLUMINANCE = 128_000.0  # lx
_ZENITH_OPTICAL_DEPTH = 0.21
_SKY_AT_SUNSET, _SKY_AT_NOON, _TOWN_GLOW = 700.0, 20_000.0, 1.0  # lx
_TWILIGHT_DECADE = 2.6  # degrees below the horizon in which the sky dims tenfold
_OPAQUE = 20.0  # an optical depth
_SCATTERED_SHARE = 0.25
"""Of the sunlight that cloud and fog block, this much still arrives from the sky."""


@dataclass(frozen=True, eq=False)
class Atmosphere:
    """Extinction coefficients are per metre, and shares run from 0 to 1."""

    fog: float
    """The extinction by fog and dust, which begin `fog_start` metres from the sensor."""
    fog_start: float
    dust_share: float
    rain_rate: float
    """In mm/h."""
    cloud: float
    wetness: float
    wind: float
    sun: NDArray[Any]
    """The unit vector towards the sun, in the map frame."""

    @classmethod
    def from_weather(cls, weather: Weather) -> "Atmosphere":
        fog, dust = extinction(weather.fog_density), extinction(weather.dust_storm)
        # CARLA's frame is left-handed, so its azimuth runs clockwise.
        bearing, altitude = np.radians([-weather.sun_azimuth_angle, weather.sun_altitude_angle])
        return cls(
            fog=fog + dust,
            fog_start=max(weather.fog_distance, 0.0),
            dust_share=dust / (fog + dust) if dust else 0.0,
            rain_rate=_HEAVIEST_RAIN * _share(weather.precipitation) ** 2,
            cloud=_share(weather.cloudiness),
            wetness=_share(max(weather.wetness, weather.precipitation_deposits, weather.precipitation)),
            wind=_share(weather.wind_intensity),
            sun=unit_vectors(bearing, altitude)[0],
        )

    def camera_transmission(self, distances: NDArray[Any]) -> NDArray[Any]:
        """Koschmieder's share of light that survives each distance, with Carbonneau's loss to rain."""
        rain_decibels_per_km = 1.076 * self.rain_rate**0.67
        rain = rain_decibels_per_km * math.log(10) / 10 / 1000
        return self._transmission(distances, rain + KOSCHMIEDER / _CLEAR_AIR)

    def lidar_transmission(self, distances: NDArray[Any]) -> NDArray[Any]:
        """The share of a pulse that survives the way out and back, with Goodin's loss to rain."""
        return self._transmission(distances, 0.01 * self.rain_rate**0.6) ** 2

    @property
    def lidar_range_error(self) -> float:
        """Goodin's standard deviation of a range in rain, as a share of that range."""
        return 0.02 * (1 - math.exp(-self.rain_rate)) ** 2

    @property
    def sunlight(self) -> float:
        """Lux on a surface that faces the sun."""
        through_fog = math.exp(-self.fog * _FOG_DEPTH * self._air_mass)
        return self._clear_sunlight * (1 - self.cloud**2) * through_fog

    @property
    def skylight(self) -> float:
        """Lux from the sky on level ground."""
        height = float(self.sun[2])
        if height <= 0:
            return _SKY_AT_SUNSET * 10 ** (math.degrees(math.asin(height)) / _TWILIGHT_DECADE) + _TOWN_GLOW
        scattered = _SCATTERED_SHARE * (self._clear_sunlight - self.sunlight) * height
        return _SKY_AT_SUNSET + _TOWN_GLOW + _SKY_AT_NOON * math.sqrt(height) * (1 - self.cloud) + scattered

    @property
    def _clear_sunlight(self) -> float:
        return _SOLAR_ILLUMINANCE * math.exp(-_ZENITH_OPTICAL_DEPTH * self._air_mass) if self.sun[2] > 0 else 0.0

    @property
    def _air_mass(self) -> float:
        """The path of sunlight through the air, against that from the zenith. The Earth's curve keeps it finite."""
        height = max(float(self.sun[2]), 0.0)
        return 1 / (height + 0.025 * math.exp(-11 * height))

    def _transmission(self, distances: NDArray[Any], beside_fog: float) -> NDArray[Any]:
        exponent = distances * -(beside_fog + self.fog)
        if self.fog_start:
            exponent += self.fog * np.minimum(distances, self.fog_start)
        # Without the floor, thick fog gives subnormal numbers, on which arithmetic is very slow.
        return np.exp(np.clip(exponent, -_OPAQUE, 0, out=exponent), out=exponent)


def _share(percent: float) -> float:
    return min(max(percent / 100, 0.0), 1.0)
