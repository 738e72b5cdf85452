"""How far one can see in a scene's weather: one mapping for the sensors and for the rules."""

from dataclasses import dataclass

KOSCHMIEDER = 3.0
"""Extinction times visibility, for a contrast of 5%."""
_DENSEST_FOG, _CLEAR_AIR = 10.0, 10_000.0  # m of visibility


@dataclass(frozen=True)
class Weather:
    """CARLA's weather fields, in CARLA's own units. The defaults are a clear, dry day."""

    cloudiness: float = 0.0
    precipitation: float = 0.0
    precipitation_deposits: float = 0.0
    wind_intensity: float = 0.0
    sun_azimuth_angle: float = 0.0
    sun_altitude_angle: float = 70.0
    fog_density: float = 0.0
    fog_distance: float = 0.0
    fog_falloff: float = 0.1
    wetness: float = 0.0
    scattering_intensity: float = 1.0
    mie_scattering_scale: float = 0.03
    rayleigh_scattering_scale: float = 0.0331
    dust_storm: float = 0.0


def extinction(density: float) -> float:
    """The loss of light per metre in CARLA's `fog_density` or `dust_storm`, which run from 0 to 100."""
    return KOSCHMIEDER / _DENSEST_FOG * min(max(density / 100, 0.0), 1.0) ** 4


def visibility(weather: Weather) -> float:
    """The distance in metres at which fog, dust and the air leave 5% of a contrast. Rain is not counted."""
    fog = extinction(weather.fog_density) + extinction(weather.dust_storm)
    return min((KOSCHMIEDER + fog * max(weather.fog_distance, 0.0)) / (fog + KOSCHMIEDER / _CLEAR_AIR), _CLEAR_AIR)
