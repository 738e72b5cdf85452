"""An environment as our weather, and back."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime

import numpy as np

from anticarla_ros.model import Weather, visibility
from anticarla_ros.model.air import KOSCHMIEDER, extinction
from anticarla_ros.openscenario.context import Context
from anticarla_ros.openscenario.nodes import Node

OKTAS = tuple(
    f"{word}Oktas" for word in ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
)
HEAVIEST_RAIN = 50.0  # mm/h
STRONGEST_WIND = 20.0  # m/s
NORTH = 90.0
"""OpenSCENARIO's azimuth of the map's x axis, from which ours counts. Both run clockwise."""

_CLOUD_STATES: Mapping[str, float] = {"skyOff": 0.0, "free": 0.0, "cloudy": 50.0, "overcast": 100.0, "rainy": 100.0}
_WATER: Mapping[str, tuple[float, float]] = {
    "dry": (0.0, 0.0),
    "moist": (50.0, 0.0),
    "wetWithPuddles": (100.0, 30.0),
    "lowFlooded": (100.0, 70.0),
    "highFlooded": (100.0, 100.0),
}
_GRIPS = (0.52, 0.68, 1.0)
"""Against a dry road's: with puddles everywhere, wet, and dry. docs/simulator.md has the tyres."""
_TWILIGHT = ((-18.0, -12.0, -6.0, 0.0, 10.0, 60.0), (0.001, 0.008, 3.4, 400.0, 1e4, 1e5))
"""The sun's altitude, and the light in lux under a clear sky."""
_DUSK = 400.0  # lx
_LATITUDE = math.radians(48.0)


def read_weather(context: Context, action: Node) -> dict[str, float]:
    """The fields of `Weather` that an <EnvironmentAction> sets."""
    environment, fields = context.resolve(action, "Environment"), dict[str, float]()
    for clock in environment.all("TimeOfDay"):
        fields |= _sun_at(clock)
    for weather in environment.all("Weather"):
        fields |= _sky(context, weather)
    for road in environment.all("RoadCondition"):
        fields |= _water(road)
    return {name: round(value, 6) for name, value in fields.items()}


def illuminance(weather: Weather) -> float:
    return float(np.exp(np.interp(weather.sun_altitude_angle, _TWILIGHT[0], np.log(_TWILIGHT[1]))))


def friction_scale(weather: Weather) -> float:
    """Of the road's water alone. A reader adds what rain does."""
    if weather.precipitation_deposits:
        return float(np.interp(weather.precipitation_deposits, (0, 100), _GRIPS[1::-1]))
    return float(np.interp(weather.wetness, (0, 100), _GRIPS[:0:-1]))


def _sun_at(clock: Node) -> dict[str, float]:
    """For local solar time, at the latitude of central Europe."""
    if clock.boolean("animation", False):
        clock.warn("is animated, but the sun stands still during a test")
    try:
        moment = datetime.strptime(clock.text("dateTime")[:19], "%Y-%m-%dT%H:%M:%S")  # noqa: DTZ007
    except ValueError:
        clock.warn("has no valid dateTime, such as 2026-06-21T12:00:00, and is left out")
        return {}
    tilt = math.radians(-23.44) * math.cos(math.tau * (moment.timetuple().tm_yday + 10) / 365)
    hour = math.tau * ((moment.hour + moment.minute / 60) / 24 - 0.5)
    height = math.sin(_LATITUDE) * math.sin(tilt) + math.cos(_LATITUDE) * math.cos(tilt) * math.cos(hour)
    south = math.atan2(math.sin(hour), math.cos(hour) * math.sin(_LATITUDE) - math.tan(tilt) * math.cos(_LATITUDE))
    azimuth = math.degrees(south) + 180 - NORTH
    return {"sun_altitude_angle": math.degrees(math.asin(height)), "sun_azimuth_angle": azimuth % 360}


def _sky(context: Context, weather: Node) -> dict[str, float]:
    fields: dict[str, float] = {}
    weather.skip("temperature", "atmosphericPressure")
    if weather.has("cloudState"):
        fields["cloudiness"] = weather.word("cloudState", _CLOUD_STATES)
    if weather.has("fractionalCloudCover"):
        fields["cloudiness"] = min(OKTAS.index(weather.word("fractionalCloudCover", OKTAS)) * 12.5, 100.0)
    for sun in weather.all("Sun"):
        fields |= _sun(context, sun)
    for fog in weather.all("Fog"):
        thickness = KOSCHMIEDER / max(fog.number("visualRange", low=0), 1.0) - KOSCHMIEDER / visibility(Weather())
        fields["fog_density"] = 100 * min(max(thickness, 0.0) / extinction(100), 1.0) ** 0.25
    for rain in weather.all("Precipitation"):
        fields["precipitation"] = _rain(rain)
    for wind in weather.all("Wind"):
        wind.skip("direction")
        fields["wind_intensity"] = 100 * min(wind.number("speed", low=0) / STRONGEST_WIND, 1.0)
    for dome in weather.all("DomeImage"):
        dome.skip()
        dome.warn("is left out")
    return fields


def _sun(context: Context, sun: Node) -> Iterator[tuple[str, float]]:
    altitude = math.degrees(math.asin(math.sin(sun.number("elevation"))))
    light = sun.number("illuminance", sun.number("intensity", _DUSK, low=0), low=0)
    # Files give a night as a high sun with little light. ScenarioRunner's intensity is no number of lux.
    if light < _DUSK and not context.is_for_carla:
        altitude = min(altitude, float(np.interp(math.log(max(light, 1e-9)), np.log(_TWILIGHT[1]), _TWILIGHT[0])))
    yield "sun_altitude_angle", altitude
    yield "sun_azimuth_angle", (math.degrees(sun.number("azimuth")) - (0.0 if context.is_for_carla else NORTH)) % 360


def _rain(rain: Node) -> float:
    kind = rain.word("precipitationType", ("dry", "rain", "snow"))
    share = rain.number("intensity", 0.0, low=0)
    if rain.has("precipitationIntensity"):
        share = math.sqrt(rain.number("precipitationIntensity", low=0) / HEAVIEST_RAIN)
    if kind == "snow" and share:
        rain.warn("is snow, which is played as rain of the same intensity")
    return 0.0 if kind == "dry" else 100 * min(share, 1.0)


def _water(road: Node) -> dict[str, float]:
    """Grip follows from the water on the road, so a lower friction becomes a wetter road."""
    for properties in road.all("Properties"):
        properties.skip()
    scale = road.number("frictionScaleFactor", 1.0, low=0)
    if not _GRIPS[0] <= scale <= 1.0:
        road.warn(f"has a frictionScaleFactor outside {_GRIPS[0]} to 1, which is the range of our roads; it is cut")
    wetness, puddles = road.word("wetness", _WATER, "dry")
    return {
        "wetness": max(wetness, float(np.interp(scale, _GRIPS, (100, 100, 0)))),
        "precipitation_deposits": max(puddles, float(np.interp(scale, _GRIPS, (100, 0, 0)))),
    }
