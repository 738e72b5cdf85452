"""The rules that might fix a failure. Their conditions are what a vehicle can observe, and never a scene's values."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from anticarla_ros.model import Scene
from anticarla_ros.rules import KMH_PER_MPS, weather_situation
from anticarla_ros.rules.parser import quoted


@dataclass(frozen=True)
class Word:
    """A condition or an action. `text` and `phrase` take its number, and `name` is its variable or setting."""

    name: str
    text: str
    phrase: str
    levels: tuple[float, ...] = ()
    """From the mildest or narrowest on."""


Term = tuple[Word, float]


@dataclass(frozen=True)
class Proposal:
    conditions: tuple[Term, ...]
    action: Term

    @property
    def name(self) -> str:
        return ", ".join(word.phrase.format(number) for word, number in (self.action, *self.conditions))

    def fits_weather(self, scene: Scene) -> bool:
        """False if the weather that the scene begins with keeps the rule from being active."""
        levels = ((word, number, narrowest_level(word, scene)) for word, number in self.conditions if word in _WEATHER)
        return all(level is not None and level <= word.levels.index(number) for word, number, level in levels)

    @property
    def text(self) -> str:
        *conditions, action = (f"    {word.text.format(number)}" for word, number in (*self.conditions, self.action))
        lines = [f"rule {quoted(self.name)}", "trigger", "    always", *["condition"] * bool(conditions), *conditions]
        return "\n".join([*lines, "then", action, "end"])


@dataclass(frozen=True)
class Template:
    """An action under the weather's conditions, and perhaps only `near` something. Driving finds the numbers."""

    action: Word
    weather: tuple[Word, ...] = ()
    near: Word | None = None


def _distance(setting: str, phrase: str, *levels: float) -> Word:
    return Word(setting, f"{setting}({{:g}})", phrase, levels)


def _within(variable: str, word: str, what: str) -> Word:
    return Word(variable, f"{word}({{:g}})", f"within {{:g}} m of {what}", (10, 15, 20, 25, 30, 40, 50, 60, 80, 100))


_VISIBILITIES = (10, 12, 15, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100, 125, 150, 200, 250, 300, 400, 500, 750, 1000)
_PERCENTS = (*range(95, 0, -5), 1)
VISIBILITY = Word("visibility", "visibility_leq({:g})", "in a visibility up to {:g} m", _VISIBILITIES)
_RAIN = Word("precipitation", "precipitation_geq({:g})", "in rain from {:g}%", _PERCENTS)
_WETNESS = Word("wetness", "wetness_geq({:g})", "on a road wet from {:g}%", _PERCENTS)
_WEATHER = (VISIBILITY, _RAIN, _WETNESS)
_SENSING_ERROR = 1.05

_FOLLOW = _distance("follow_dist", "follow at {:g} m", 2, 4, 6, 8, 10, 13, 16, 20, 25, 30)
_STOP = _distance("dynamic_obstacle_stop_dist", "stop {:g} m before an obstacle", 2, 4, 5, 6, 8, 10, 12)
_YIELD = _distance("yield_dist", "give way at {:g} m", 2, 3, 4, 6, 8, 10, 12)
_BERTH = _distance("lat_buffer_dist", "keep {:g} m to the side", 0.5, 0.8, 1.1, 1.4)
_LIGHT = _distance("traffic_light_stop_dist", "stop {:g} m before a red light", 1, 2, 3, 5)
_SIGN = Word("wait_time.stop_sign", "wait_time(stop_sign, {:g})", "wait {:g} s at a stop sign", (0.5, 1, 2))

_VEHICLE = _within("front_distance", "vehicle_front_dist_leq", "a vehicle ahead")
_PEDESTRIAN = _within("pedestrian_distance", "pedestrian_distance_leq", "a pedestrian")
_PARKED = _within("parked_distance", "parked_distance_leq", "a parked vehicle")
_OBSTACLE = _within("obstacle_distance", "obstacle_distance_leq", "an obstacle")
_JUNCTION = _within("intersection_distance", "intersection_distance_leq", "a junction")
_SIGNAL = _within("traffic_light_distance", "traffic_light_distance_leq", "a traffic light")
_STOP_SIGN = _within("stop_sign_distance", "stop_sign_distance_leq", "a stop sign")
_BEND = Word("road.sharp_curve", "in(sharp_curve)", "in a sharp curve", (0,))
_TOWN = Word("road.urban_lane", "in(urban_lane)", "in town", (0,))

_Remedies = tuple[tuple[Word, ...], tuple[Word, ...]]
"""The distances that might help, and the places at which a lower speed might."""
_OFF_THE_LANE: _Remedies = ((), (_BEND, _JUNCTION, _OBSTACLE))
_ANY: _Remedies = ((_FOLLOW, _STOP, _YIELD, _BERTH, _LIGHT), (_VEHICLE, _PEDESTRIAN, _JUNCTION, _BEND, _OBSTACLE))
_REMEDIES: Mapping[str, _Remedies] = {
    "collisions_vehicle": ((_FOLLOW, _STOP, _YIELD, _BERTH), (_VEHICLE, _PARKED, _JUNCTION, _OBSTACLE)),
    "collisions_pedestrian": ((_YIELD, _STOP, _BERTH), (_PEDESTRIAN, _PARKED, _JUNCTION, _OBSTACLE)),
    "collisions_layout": ((_STOP,), (_BEND, _JUNCTION, _OBSTACLE)),
    "red_light": ((_LIGHT,), (_SIGNAL,)),
    "stop_infraction": ((_SIGN,), (_STOP_SIGN,)),
    "speeding": ((), (_TOWN,)),
    "phantom_braking": ((), (_VEHICLE, _OBSTACLE)),
    **dict.fromkeys(("outside_route_lanes", "solid_line", "route_dev"), _OFF_THE_LANE),
}
BEYOND_RULES = {
    **dict.fromkeys(
        ("timidity", "vehicle_blocked", "route_timeout", "incomplete_route"),
        "the stack is too slow here, and a repair can only slow it further",
    ),
    "stack_crash": "the stack's software dies or hangs, which no driving rule changes",
}
"""The kinds of infraction for which nothing is tried, and why."""
_SLOWEST, _SPEED_STEP, _FAST = 10, 5, 70  # km/h


def speed_cap(speed: float) -> Word:
    """With the round speeds below one in m/s."""
    top = math.ceil((speed * KMH_PER_MPS - 1) / _SPEED_STEP) * _SPEED_STEP - _SPEED_STEP
    levels = tuple(kmh for kmh in range(top, _SLOWEST - 1, -_SPEED_STEP) if kmh < _FAST or kmh % 10 == 0)
    return Word("max_plan_speed", "max_plan_speed({:g})", "at most {:g} km/h", levels)


def templates_for(kinds: Iterable[str], weather: tuple[Word, ...], cap: Word) -> Iterator[Template]:
    """The narrowest first. The last one slows the ego wherever the weather is so, and thus everywhere if it is fine."""
    remedies = [_REMEDIES.get(kind, _ANY) for kind in kinds if kind not in BEYOND_RULES]
    distances, places = (dict.fromkeys(word for each in remedies for word in each[side]) for side in (0, 1))
    yield from (Template(distance, weather) for distance in distances)
    if VISIBILITY in weather:
        # Fog hides as much on an open road. Such a rule would only fit the campaign's routes.
        places.pop(_JUNCTION, None)
    # What hides an obstacle also hides it from a condition.
    wide_first = [Template(cap, weather)] * (VISIBILITY in weather)
    yield from dict.fromkeys(
        [*wide_first, *(Template(cap, weather, place) for place in places), Template(cap, weather)]
    )


def narrowest_level(word: Word, scene: Scene) -> int | None:
    """The first of a weather condition's levels that holds in this scene. None where the weather is fine."""
    value = float(weather_situation(scene.weather)[word.name])
    holds = (value * _SENSING_ERROR <= level if word is VISIBILITY else value >= level for level in word.levels)
    return next((index for index, is_true in enumerate(holds) if is_true), None)


def bad_weather(scenes: Sequence[Scene], observable: Collection[str]) -> tuple[Word, ...]:
    """The weather conditions that hold in all of these scenes. Rain stands for the wet road that it brings."""
    words = [word for word in _WEATHER if word.name in observable and holds_in(word, scenes)]
    if _RAIN in words:
        is_rain_alone = all(narrowest_level(_RAIN, scene) == narrowest_level(_WETNESS, scene) for scene in scenes)
        words.remove(_WETNESS if is_rain_alone else _RAIN)
    return tuple(words)


def holds_in(word: Word, scenes: Iterable[Scene]) -> bool:
    return all(narrowest_level(word, scene) is not None for scene in scenes)
