"""Every entity and property of the scene language. Checking, conversion and docs/sdl.md all follow this table."""

from collections.abc import Mapping

from anticarla_ros.faults import ACTUATORS, FAULT_KINDS
from anticarla_ros.hazards import HAZARD_KINDS
from anticarla_ros.model import Hazard, Scoring, Weather
from anticarla_ros.model.properties import Property as Property  # noqa: PLC0414
from anticarla_ros.model.properties import Type as Type  # noqa: PLC0414
from anticarla_ros.scoring import PROFILES, SETTINGS, Setting

BUNDLED_TOWN = "midtown"
NO_KIND = "none"
SENSOR_JOINER = "+"
"""A list of sensors is one value, such as `rgb_left+rgb_right`."""

_MAX_SECONDS = 3600
_MAX_METRES = 20_000
_MAX_ACTORS = 500


def needs_sensor(fault_kind: str) -> bool:
    return fault_kind != NO_KIND and ACTUATORS not in FAULT_KINDS[fault_kind]


def _number(unit: str, low: float, high: float, default: float | None, meaning: str) -> Property:
    return Property(meaning, Type.NUMBER, unit, low, high, default)


def _adversity(unit: str, low: float, high: float, meaning: str, type_: Type = Type.NUMBER) -> Property:
    """Something that is absent unless the file asks for it."""
    return Property(meaning, type_, unit, low, high, default=0, benign=0)


def _weather(name: str, unit: str, low: float, high: float, meaning: str) -> tuple[str, Property]:
    clear_day = getattr(Weather, name)
    return name, Property(meaning, Type.NUMBER, unit, low, high, clear_day, clear_day)


def _kind(kinds: Mapping[str, object], meaning: str) -> Property:
    return Property(meaning, Type.WORD, benign=NO_KIND, words=(NO_KIND, *kinds))


def _setting(setting: Setting) -> Property:
    low, high = (int(bound) if bound.is_integer() else bound for bound in (setting.low, setting.high))
    type_ = Type.SWITCH if setting.is_switch else Type.NUMBER
    return Property(setting.meaning, type_, setting.unit, low, high, setting.default)


_TRACK = {
    "town": Property("The bundled town, a CARLA town, or the path of an .xodr file.", Type.TEXT, default=BUNDLED_TOWN),
    "routes": Property("The path of a Leaderboard routes file (1.0 or 2.x).", Type.TEXT),
    "route": Property("A generated route's number, or an id in `routes`.", Type.ROUTE, high=10**9, default=1),
    "length": _number("m", 5, _MAX_METRES, 200, "A generated route's length. It cuts a route from `routes` short."),
    "target_speed": _number("km/h", 1, 200, 40, "The speed that the stack is asked to drive at."),
    "duration": _number("s", 1, _MAX_SECONDS, 60, "When a test ends at the latest. That alone is no infraction."),
    "seed": Property("Pins traffic and noise. Left out, each test has its own seed.", Type.WHOLE, high=2**32 - 1),
}

_WEATHER = dict(
    [
        _weather("cloudiness", "%", 0, 100, "Cloud cover."),
        _weather("precipitation", "%", 0, 100, "Rain."),
        _weather("precipitation_deposits", "%", 0, 100, "Puddles."),
        _weather("wetness", "%", 0, 100, "How wet the road is."),
        _weather("wind_intensity", "%", 0, 100, "Wind."),
        _weather("sun_altitude_angle", "deg", -90, 90, "The sun's height; below 0 it is night."),
        _weather("sun_azimuth_angle", "deg", 0, 360, "The sun's bearing."),
        _weather("fog_density", "%", 0, 100, "Fog."),
        _weather("fog_distance", "m", 0, 10_000, "Where the fog begins."),
        _weather("fog_falloff", "", 0, 100, "How closely the fog lies to the ground."),
        _weather("scattering_intensity", "", 0, 100, "How much light the fog scatters."),
        _weather("mie_scattering_scale", "", 0, 100, "Haze from large particles."),
        _weather("rayleigh_scattering_scale", "", 0, 100, "The sky's colour, from small particles."),
        _weather("dust_storm", "%", 0, 100, "Dust."),
    ]
)

_TRAFFIC = {
    "vehicles": _adversity("", 0, _MAX_ACTORS, "Other cars.", Type.WHOLE),
    "pedestrians": _adversity("", 0, _MAX_ACTORS, "People on pavements and crossings.", Type.WHOLE),
}

_EGO = {
    "start_offset": _number("m", 0, _MAX_METRES, 0, "How far along its route the ego starts."),
    "lateral_offset": _adversity("m", -10, 10, "How far to the left of its route the ego starts."),
    "initial_speed": _adversity("km/h", 0, 200, "The ego's speed at the start."),
}

_SCORING = {
    "profile": Property("The rules of the driving score.", Type.WORD, default=Scoring.profile, words=PROFILES),
    **{name: _setting(setting) for name, setting in SETTINGS.items()},
}

_HAZARD = {
    "kind": _kind(HAZARD_KINDS, "What happens. It must be given."),
    "at": _number("m", 0, _MAX_METRES, 60, "Where it happens, along the route."),
    "trigger_distance": _number("m", 0, 500, None, "It starts when the ego is this far short of `at`."),
    "speed": _number("m/s", 0, 60, None, "The speed of its pedestrian or car."),
    "deceleration": _number("m/s2", 0.1, 15, Hazard.deceleration, "How hard a `lead_brake` car brakes."),
    "side": Property("The side that it comes from.", Type.WORD, default=Hazard.side, words=("left", "right")),
}

_FAULT = {
    "kind": _kind(FAULT_KINDS, "What goes wrong. It must be given."),
    "sensor": Property("Ids from the agent file, or `objects`, `odometry` or `speedometer`.", Type.SENSORS),
    "start": _number("s", 0, _MAX_SECONDS, 0, "When it begins."),
    "duration": _number("s", 0, _MAX_SECONDS, _MAX_SECONDS, "How long it lasts."),
    "severity": Property("How bad it is: 0 does nothing, and 1 is total.", high=1, default=0.5, benign=0),
    "direction": _number("deg", -180, 180, 0, "The bearing of a `blind_sector`, to the left of the sensor's axis."),
}

ENTITIES: Mapping[str, Mapping[str, Property]] = {
    "track": _TRACK,
    "weather": _WEATHER,
    "traffic": _TRAFFIC,
    "ego": _EGO,
    "scoring": _SCORING,
    "hazard": _HAZARD,
    "fault": _FAULT,
}
NAMED_ENTITIES = ("hazard", "fault")
"""The kinds of which a scene may have several, each under its own name."""
