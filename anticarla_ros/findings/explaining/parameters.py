"""The properties of a scene that `explain` can change, and how far its `require` lines let them go."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import islice

from anticarla_ros.findings.explanation import EVENT_SWITCH
from anticarla_ros.findings.wording import bearing
from anticarla_ros.model import Choice, Distribution, Integer, Value, Values
from anticarla_ros.sdl import Scenario

MARKS_IN_RANGE = 25
"""At least, so that a threshold is found to within 4% of its parameter's range."""
MAX_MARKS = 1000
"""Between a value and a benign one that lies far outside the range."""
MAX_OPTIONS = 6
"""Of a choice's options, no more than these are tried."""

ROUTE = ("track.town", "track.routes", "track.route")
_UNORDERED = (*ROUTE, "track.seed")


class Role(Enum):
    """What a property is to a failure."""

    FAULT = auto()
    """A fault's `kind`."""
    WEATHER = auto()
    TRAFFIC = auto()
    STORY = auto()
    """What takes a hazard, actor or event out of the scene."""
    SEVERITY = auto()
    """It comes and goes with its fault."""
    OTHER = auto()


@dataclass(frozen=True)
class ReducibleParameter:
    """An adversity has a `benign` value, and a circumstance has none. It has a range, or else `options`."""

    name: str
    unit: str
    benign: Value | None
    sampled: bool
    low: float = 0.0
    high: float = 0.0
    whole: bool = False
    options: tuple[Value, ...] = ()
    places: bool = False
    """Whether it says where or when something happens. One bug shows in many places."""
    scenario: Scenario | None = field(default=None, compare=False, repr=False)
    role: Role = Role.OTHER
    levels: tuple[float, ...] = ()
    """Of a choice among numbers. They are its only marks."""

    @property
    def entity(self) -> str:
        return self.name.partition(".")[0]

    @property
    def span(self) -> float:
        return self.step * MARKS_IN_RANGE

    def harshness(self, settings: Values) -> float:
        """Of an adversity, from 0 to about 1."""
        if not self.is_adverse(settings):
            return 0.0
        return 1.0 if self.options else abs(float(settings[self.name]) - float(self.benign or 0)) / self.span

    def is_present(self, settings: Values) -> bool:
        """A hazard, fault, actor or event that has been removed takes its properties with it."""
        return self.scenario is None or self.scenario.is_present(self.name, settings)

    def is_adverse(self, settings: Values) -> bool:
        return self.benign is not None and settings[self.name] != self.benign and self.is_present(settings)

    @property
    def step(self) -> float:
        """The distance between marks: a round number."""
        return max(1, math.floor(self._finest * 10**self._digits)) / 10**self._digits

    def rounded(self, value: float) -> float:
        if self.levels:
            return value
        return round(value) if self.whole else round(value, self._digits) + 0.0

    def marks(self, start: float, end: float) -> list[float]:
        """The round values between the two, and then `end` itself."""
        low, high = sorted((start, end))
        multiples = range(math.floor(low / self.step), math.ceil(high / self.step))
        marks = self.levels or (self.rounded(n * self.step) for n in multiples)
        between = [mark for mark in marks if low < mark < high]
        last = round(end) if self.whole else float(end)
        return [*(between if start < end else reversed(between)), last] if start != end else []

    @property
    def _finest(self) -> float:
        reach = 0.0 if self.benign is None else max(abs(end - float(self.benign)) for end in (self.low, self.high))
        return max((self.high - self.low) / MARKS_IN_RANGE, reach / MAX_MARKS) or 1.0

    @property
    def _digits(self) -> int:
        digits = -math.floor(math.log10(self._finest))
        return min(digits, 0) if self.whole else digits


class ReducibleParameters:
    """Those of one scene: what is sampled, and what is fixed but has a benign value."""

    def __init__(self, scenario: Scenario, settings: Values) -> None:
        self.allows = scenario.allows
        sampled = {drawn.name: drawn.distribution for drawn in scenario.space.parameters}
        self.all = tuple(
            _parameter(scenario, name, value, sampled.get(name))
            for name, value in settings.items()
            if name in sampled or scenario.benign(name) is not None
        )
        self.named = {parameter.name: parameter for parameter in self.all}

    def adversities(self, settings: Values, *roles: Role) -> list[ReducibleParameter]:
        """Those with one of these roles, or else all. Whole hazards, faults, actors and events come first."""
        wanted = (parameter for parameter in self.all if parameter.role in (roles or Role))
        return sorted((each for each in wanted if each.is_adverse(settings)), key=lambda each: not each.options)

    def circumstances(self, settings: Values) -> list[ReducibleParameter]:
        return [parameter for parameter in self.all if parameter.benign is None and parameter.is_present(settings)]

    def harshness(self, settings: Values) -> float:
        return sum(parameter.harshness(settings) for parameter in self.all)

    def stress(self, parameter: ReducibleParameter, settings: Values) -> str:
        """What a fault or a weather value does to the stack, in a word that is the same in every scenario."""
        value, entity = settings[parameter.name], parameter.entity
        if parameter.role is not Role.FAULT:
            return weather_stress(parameter.name.partition(".")[2], float(value), float(parameter.benign or 0))
        direction = f"{entity}.direction"
        side = "" if direction in self.named else bearing(math.radians(float(settings.get(direction, 0))))
        return f"{value} {settings.get(f'{entity}.sensor', '')} {side}"

    def calmed(self, settings: Values, keeping: Collection[str] = ()) -> Values:
        """With every other adversity removed, or else as near to that as is allowed."""
        loose = [each for each in self.adversities(settings) if each.name not in keeping]
        loose = [each for each in loose if each.role is not Role.SEVERITY]
        if self.allows(calm := without(settings, loose)):
            return calm
        while True:
            before = settings
            for parameter in loose:
                settings = self.furthest(settings, parameter, parameter.benign)
            if settings == before:
                return settings

    def furthest(
        self,
        settings: Values,
        parameter: ReducibleParameter,
        end: Value | None,
        spare: Sequence[ReducibleParameter] = (),
    ) -> Values:
        """With the parameter as near to `end` as is allowed, which may be where it is."""
        return next(self._allowed(settings, parameter, _way(settings, parameter, end)[::-1], spare), settings)

    def path(
        self, settings: Values, parameter: ReducibleParameter, end: Value, spare: Sequence[ReducibleParameter] = ()
    ) -> list[Values]:
        """Each allowed scene on the parameter's way to `end`."""
        return list(self._allowed(settings, parameter, _way(settings, parameter, end), spare))

    def _allowed(
        self, settings: Values, parameter: ReducibleParameter, way: Sequence[Value], spare: Sequence[ReducibleParameter]
    ) -> Iterator[Values]:
        """Where a `require` line is in the way, one of the `spare` adversities becomes harsher to make room."""
        for value in way:
            yield from islice(filter(self.allows, _mended({**settings, parameter.name: value}, parameter, spare)), 1)


def weather_stress(key: str, value: float, benign: float) -> str:
    return f"weather.{key}{'<' if value < benign else '>'}"


def without(settings: Values, adversities: Sequence[ReducibleParameter]) -> Values:
    return {
        **settings,
        **{parameter.name: parameter.benign for parameter in adversities if parameter.benign is not None},
    }


def _way(settings: Values, parameter: ReducibleParameter, end: Value | None) -> Sequence[Value]:
    if end is None:
        return ()
    return (end,) if parameter.options else parameter.marks(float(settings[parameter.name]), float(end))


def _mended(settings: Values, turned: ReducibleParameter, spare: Sequence[ReducibleParameter]) -> Iterator[Values]:
    yield settings
    for parameter in spare:
        if parameter is not turned:
            now = float(settings[parameter.name])
            benign = float(parameter.benign or 0)
            for end in (parameter.high, parameter.low):
                if (end - now) * (now - benign) >= 0:
                    yield from ({**settings, parameter.name: value} for value in parameter.marks(now, end))


def _parameter(scenario: Scenario, name: str, value: Value, distribution: Distribution | None) -> ReducibleParameter:
    places = name in _UNORDERED or scenario.places(name)
    parameter = _with_range(scenario, name, value, distribution)
    return replace(parameter, places=places, scenario=scenario, role=_role(scenario, parameter))


def _role(scenario: Scenario, parameter: ReducibleParameter) -> Role:
    entity, _, key = parameter.name.partition(".")
    if parameter.benign is None:
        return Role.OTHER
    if f"{entity}.severity" in scenario.property_names:
        return {"kind": Role.FAULT, "severity": Role.SEVERITY}.get(key, Role.OTHER)
    if key in {"kind", "model", "enabled"}:
        return Role.STORY
    return {"weather": Role.WEATHER, "traffic": Role.TRAFFIC}.get(entity, Role.OTHER)


def _with_range(scenario: Scenario, name: str, value: Value, distribution: Distribution | None) -> ReducibleParameter:
    benign = scenario.benign(name)
    head = (name, scenario.unit(name), benign, distribution is not None)
    if isinstance(distribution, Integer) and name in _UNORDERED:
        return ReducibleParameter(*head, options=tuple(range(distribution.low, distribution.high + 1)[:MAX_OPTIONS]))
    if isinstance(distribution, Choice) and benign is None:
        levels = sorted({option for option in distribution.options if not isinstance(option, str)})
        if len(levels) == len(set(distribution.options)) > 2 and name not in _UNORDERED:
            is_whole = all(isinstance(level, int) for level in levels)
            return ReducibleParameter(*head, levels[0], levels[-1], whole=is_whole, levels=tuple(levels))
        return ReducibleParameter(*head, options=distribution.options[:MAX_OPTIONS])
    if isinstance(value, str) or name.endswith(EVENT_SWITCH):
        return ReducibleParameter(*head, options=(value,))
    if distribution is None:
        ends = [value, float(benign or 0)]
    elif isinstance(distribution, Choice):
        ends = [float(option) for option in distribution.options]
    else:
        ends = [distribution.low, distribution.high]
    return ReducibleParameter(*head, min(ends), max(ends), whole=isinstance(value, int))
