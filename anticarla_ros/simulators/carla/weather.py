"""A scene's weather, which has CARLA's own fields and units."""

from dataclasses import fields

import carla

from anticarla_ros.model import Scene, Weather
from anticarla_ros.simulators.embedded import DRY, surface_in


def fields_of(weather: Weather | carla.WeatherParameters) -> dict[str, float]:
    return {field.name: getattr(weather, field.name) for field in fields(Weather)}


def visible_weather(scene: Scene) -> Weather:
    return Weather() if scene.clear_sensors else scene.weather


def grip_in(scene: Scene, *, wet_grip: bool) -> float:
    """CARLA's weather is only seen. With `wet_grip`, water takes as much grip as on the embedded simulator."""
    return (surface_in(scene.weather) if wet_grip and not scene.dry_grip else DRY).peak
