"""The original's eleven parameters, which its files give as ranges, as initial conditions and as listed scenes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import create_model

from anticarla_ros.original.source import Section, Source, switch
from anticarla_ros.sdl import ENTITIES

_WEATHER = (
    "cloudiness",
    "precipitation",
    "precipitation_deposits",
    "sun_altitude_angle",
    "wind_intensity",
    "sun_azimuth_angle",
    "wetness",
    "fog_distance",
    "fog_density",
)
_WeatherSection = create_model("Weather", __base__=Section, **dict.fromkeys(_WEATHER, (Any, None)))  # type: ignore[call-overload]


@dataclass(frozen=True)
class Span:
    """A range, or a fixed value where both ends are equal."""

    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        return f"{self.low:g}" if self.is_fixed else f"{self.low:g} to {self.high:g}"

    @property
    def is_fixed(self) -> bool:
        return self.low == self.high

    def including(self, value: float) -> "Span":
        return Span(min(self.low, value), max(self.high, value))


_SPANS_OF_TRUE = {
    "weather.sun_altitude_angle": Span(-90, 90),
    "traffic.vehicles": Span(0, 10),
    "traffic.pedestrians": Span(0, 2),
}
"""What `true` stands for, by the comments of the original's file. For the rest of the weather it is 0 to 100."""


class Conditions(Section):
    weather: _WeatherSection = _WeatherSection()  # type: ignore[valid-type]
    traffic_density: Any = None
    pedestrian_density: Any = None


class OneScene(Conditions):
    """The initial conditions, or a scene of the manual sampler."""

    region: int | None = None


@dataclass(frozen=True)
class Entry:
    """One parameter as a file gives it: `name` is anticarla's, and `path` leads to the original's key."""

    name: str
    path: tuple[str, ...]
    span: Span


def ranges_of(conditions: Conditions, source: Source, *path: str) -> list[Entry]:
    """The parameters that the section at `path` gives, each within what the scene language takes."""
    return [_entry(name, (*path, *keys), given, source) for name, keys, given in _given(conditions)]


def values_of(scene: OneScene, source: Source, *path: str) -> list[Entry]:
    entries = ranges_of(scene, source, *path)
    for entry in entries:
        if not entry.span.is_fixed:
            raise source.error(*entry.path, says=f"'{entry.path[-1]}' is a range, but this is one scene; give a number")
    return entries


def _given(conditions: Conditions) -> Iterator[tuple[str, tuple[str, ...], Any]]:
    weather: Section = conditions.weather
    for key in _WEATHER:
        if key in weather.model_fields_set:
            yield f"weather.{key}", ("weather", key), getattr(weather, key)
    for name, key in (("traffic.vehicles", "traffic_density"), ("traffic.pedestrians", "pedestrian_density")):
        if key in conditions.model_fields_set:
            yield name, (key,), getattr(conditions, key)


def _entry(name: str, path: tuple[str, ...], given: Any, source: Source) -> Entry:
    try:
        return Entry(name, path, _span(name, switch(given)))
    except ValueError as error:
        raise source.error(*path, says=f"'{path[-1]}' {error}") from error


def _span(name: str, given: Any) -> Span:
    if given is True:
        return _SPANS_OF_TRUE.get(name, Span(0, 100))
    low, high = _ends(given)
    entity, key = name.split(".")
    limits = ENTITIES[entity][key]
    if not all(limits.low <= end <= limits.high for end in (low, high)):
        raise ValueError(f"cannot be {given!s:.60}; use values from {limits.range_text}")
    if low > high:
        raise ValueError(f"has its bounds reversed; write [{high}, {low}]")
    if entity == "traffic" and (low % 1 or high % 1):
        raise ValueError(f"cannot be {given}; use whole numbers")
    return Span(low, high)


def _ends(given: Any) -> list[float]:
    """`false` and an empty value are 0. Whole numbers stay whole, so that they are written without a point."""
    try:
        low, high = map(float, given if isinstance(given, list) else [given or 0] * 2)
    except (TypeError, ValueError, OverflowError) as error:
        fix = "write false, true, a number or [low, high], with a decimal point and no decimal comma"
        raise ValueError(f"cannot be {given!s:.60}; {fix}") from error
    return [int(end) if end.is_integer() else end for end in (low, high)]
