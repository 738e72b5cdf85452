"""Every entity and property of the scene language. Checking, conversion and docs/sdl.md all follow this table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from anticarla_ros.catalogue import MAX_SIZE, MIN_SIZE, load_catalogue
from anticarla_ros.faults import ACTUATORS, FAULT_KINDS, FaultKind
from anticarla_ros.model import Hazard, Scoring, Weather
from anticarla_ros.model.formula import Expectation
from anticarla_ros.model.properties import Property as Property  # noqa: PLC0414
from anticarla_ros.model.properties import Type as Type  # noqa: PLC0414
from anticarla_ros.roads import ROUTE_CONTENT
from anticarla_ros.scoring import PROFILES, SETTINGS, Setting
from anticarla_ros.story import HAZARD_KINDS, HazardKind

BUNDLED_TOWN = "midtown"
BUNDLED_TOWNS = (BUNDLED_TOWN, "motorway")
NO_KIND = "none"
SENSOR_JOINER = "+"
"""A list of sensors is one value, such as `rgb_left+rgb_right`."""

_MAX_SECONDS = 3600
_MAX_METRES = 20_000
_MAX_ACTORS = 500
_MAX_SPEED = 150
_MAX_LATERAL = 100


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


def _kind(kinds: Iterable[str], meaning: str) -> Property:
    return Property(meaning, Type.WORD, benign=NO_KIND, words=(NO_KIND, *kinds))


def _word(meaning: str, *words: str) -> Property:
    return Property(meaning, Type.WORD, words=words)


def _switch(meaning: str) -> Property:
    return Property(meaning, Type.SWITCH, high=1)


def _setting(setting: Setting) -> Property:
    low, high = (int(bound) if float(bound).is_integer() else bound for bound in (setting.low, setting.high))
    type_ = Type.SWITCH if setting.is_switch else Type.NUMBER
    return Property(setting.meaning, type_, setting.unit, low, high, setting.default)


_TRACK = {
    "town": Property("A bundled town, a CARLA town, or the path of an .xodr file.", Type.TEXT, default=BUNDLED_TOWN),
    "routes": Property("The path of a Leaderboard routes file (1.0 or 2.x).", Type.TEXT),
    "route": Property("A generated route's number, or an id in `routes`.", Type.ROUTE, high=10**9, default=1),
    "length": _number("m", 5, _MAX_METRES, 200, "A generated route's length. It cuts a route from `routes` short."),
    "target_speed": _number("km/h", 1, 200, 40, "The speed that the stack is asked to drive at."),
    "duration": _number("s", 1, _MAX_SECONDS, 60, "When a test ends at the latest. That alone is no infraction."),
    "models": Property("The path of a YAML file with more models for actors.", Type.TEXT),
    "story": Property("The path of an OpenSCENARIO file that gives the map, the ego and a story.", Type.TEXT),
    "ego": Property("The entity of `story` that the stack drives.", Type.TEXT),
    "seed": Property("Pins traffic and noise. Left out, each test has its own seed.", Type.WHOLE, high=2**32 - 1),
    "mirror": _switch("With `true`, left and right are swapped on a map with left-hand traffic."),
    **ROUTE_CONTENT,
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
    "cyclists": _adversity("", 0, _MAX_ACTORS, "People on bicycles.", Type.WHOLE),
    "parked": _adversity("", 0, _MAX_ACTORS, "Vehicles that stand beside the road.", Type.WHOLE),
    "heavy": _adversity("%", 0, 100, "The share of `vehicles` that are vans, trucks and buses."),
}

_EGO = {
    "start_offset": _number("m", 0, _MAX_METRES, 0, "How far along its route the ego starts."),
    "lateral_offset": _adversity("m", -10, 10, "How far to the left of its route the ego starts."),
    "initial_speed": _adversity("km/h", 0, 200, "The ego's speed at the start."),
}

_EVENT = {
    "when": Property("It starts when this first holds.", Type.CONDITION),
    "after": _word("An event's name. It starts once that event has started."),
    "delay": _number("s", 0, _MAX_SECONDS, 0, "How much later than `when` or `after` it starts."),
    "enabled": replace(_switch("With `false` it never starts."), default=1, benign=0),
    "actor": _word("The name of the actor that it acts on."),
    "speed": _number("m/s", -_MAX_SPEED, _MAX_SPEED, None, "The actor's new speed; below 0 it reverses."),
    "acceleration": _number("m/s2", 0.01, 100, None, "How fast `speed` is reached, up or down. Left out, at once."),
    "meet": _number("%", 0, 100, None, "Times the actor to reach the ego's front at this share of its width."),
    "lane_change": _word("The actor moves one lane to its own left or right.", "left", "right"),
    "lateral": _number("m", -_MAX_LATERAL, _MAX_LATERAL, None, "The actor's new `lateral`."),
    "over": _number("s", 0, _MAX_SECONDS, None, "How long a move sideways (3 s) or a change of weather (0 s) takes."),
    "heading": _number("deg", -360, 360, None, "The actor's new `heading`, at once."),
    "remove": _switch("Takes the actor out of the scene."),
    "light": _word("Holds the route's next traffic light at this colour.", "red", "yellow", "green", "off"),
    "end": _switch("Ends the test."),
    **{name: replace(prop, default=None) for name, prop in _WEATHER.items()},
}

_EXPECT = {
    "that": Property("The requirement, with `always`, `eventually` or `until`. It must be given.", Type.CONDITION),
    "weight": _number("", 0, 1000, Expectation.weight, "The weight of a violation in the test's score."),
}


def _scoring() -> dict[str, Property]:
    return {
        "profile": Property("The rules of the driving score.", Type.WORD, default=Scoring.profile, words=PROFILES),
        **{name: _setting(setting) for name, setting in SETTINGS.items()},
    }


def _hazard() -> dict[str, Property]:
    return {
        "kind": _kind(HAZARD_KINDS, "What happens. It must be given."),
        "at": _number("m", 0, _MAX_METRES, 60, "Where it happens, along the route."),
        "trigger_distance": _number("m", 0, 500, None, "It starts when the ego is this far short of `at`."),
        "speed": _number("m/s", 0, 60, None, "The speed of its pedestrian or car."),
        "deceleration": _number("m/s2", 0.1, 15, Hazard.deceleration, "How hard a `lead_brake` car brakes."),
        "side": Property("The side that it comes from.", Type.WORD, default=Hazard.side, words=("left", "right")),
    }


def _fault() -> dict[str, Property]:
    return {
        "kind": _kind(FAULT_KINDS, "What goes wrong. It must be given."),
        "sensor": Property("Ids from the agent file, `objects`, `odometry`, `speedometer`, or a group.", Type.SENSORS),
        "start": _number("s", 0, _MAX_SECONDS, 0, "When it begins."),
        "when": Property("In place of `start`: it begins when this first holds.", Type.CONDITION),
        "duration": _number("s", 0, _MAX_SECONDS, _MAX_SECONDS, "How long it lasts."),
        "severity": Property("How bad it is: 0 does nothing, and 1 is total.", high=1, default=0.5, benign=0),
        "direction": _number("deg", -180, 180, 0, "The bearing of a `blind_sector`, to the left of the sensor's axis."),
    }


def _actor() -> dict[str, Property]:
    return {
        "model": _kind(load_catalogue(), "What it is. It must be given."),
        **{key: _number("m", MIN_SIZE, MAX_SIZE, None, f"In place of the model's {key}.") for key in SIZES},
        "speed": _number("m/s", -_MAX_SPEED, _MAX_SPEED, 0, "Its speed at the start; below 0 it reverses."),
        "at": _number("m", -1000, _MAX_METRES, None, "Where its middle is, along the ego's route."),
        "lane": Property("Lanes to the left of the route. It faces that lane's traffic.", Type.WHOLE, "", -10, 10, 0),
        "lateral": _number("m", -_MAX_LATERAL, _MAX_LATERAL, 0, "How far it is to the left of its lane's middle."),
        "heading": _number("deg", -360, 360, 0, "How far it faces to the left of its lane's direction."),
        "approach": _word("The side from which it comes to the next junction.", "left", "right", "opposite"),
        "turn": replace(_word("Its way through that junction.", "left", "straight", "right"), default="straight"),
    }


class _Entities(Mapping[str, Mapping[str, Property]]):
    """Builds a table on first use, because it lists the kinds that other packages add, and they import this one."""

    def __init__(self, **tables: Callable[[], Mapping[str, Property]]) -> None:
        self._tables = {name: cache(table) for name, table in tables.items()}

    def __getitem__(self, name: str) -> Mapping[str, Property]:
        return self._tables[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)


ENTITIES: Mapping[str, Mapping[str, Property]] = _Entities(
    track=lambda: _TRACK,
    weather=lambda: _WEATHER,
    traffic=lambda: _TRAFFIC,
    ego=lambda: _EGO,
    scoring=_scoring,
    hazard=_hazard,
    fault=_fault,
    actor=_actor,
    event=lambda: _EVENT,
    expect=lambda: _EXPECT,
)
NAMED_ENTITIES = ("hazard", "fault", "actor", "event", "expect")
"""The kinds of which a scene may have several, each under its own name."""
FREE_ENTITIES = ("let", "stack", "story")
"""The scene itself names their properties."""
SWITCHES = {"hazard": "kind", "fault": "kind", "actor": "model", "event": "enabled"}
"""The property whose benign value takes the entity out of the scene."""
SIZES = ("length", "width", "height")


_KINDS: Mapping[str, Mapping[str, HazardKind | FaultKind]] = {"hazard": HAZARD_KINDS, "fault": FAULT_KINDS}


def properties_of_kind(entity: str, kind: str) -> Mapping[str, Property]:
    """What a kind of hazard or fault declares. Where all hazards or faults have that property, it sets the default."""
    declared = _KINDS.get(entity, {}).get(kind)
    if not isinstance(declared, HazardKind):
        return {} if declared is None else declared.properties
    defaults = {"speed": declared.speed, "trigger_distance": declared.trigger_distance}
    usual = {key: replace(ENTITIES[entity][key], default=value) for key, value in defaults.items()}
    return usual | dict(declared.properties)


def wording_of_kind(entity: str, kind: str) -> str:
    declared = _KINDS.get(entity, {}).get(kind)
    return "" if declared is None else declared.wording
