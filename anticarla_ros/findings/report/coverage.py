"""What a campaign's tests covered, and what none of them exercised. Errors cover nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from anticarla_ros.campaign import Store
from anticarla_ros.findings.report.rows import thinned
from anticarla_ros.model import RATE, Choice, Parameter, Record, Scene, Value
from anticarla_ros.model.story import ChangeWeather
from anticarla_ros.model.wording import listed

MOST_MEASURED_TESTS = 2000
"""With more tests, the distance is estimated from so many."""
_MOST_OPTIONS_NAMED = 8


def _weather(scene: Scene, *fields: str) -> list[float]:
    """The values at the start, and those that events move to."""
    story = scene.story
    events = [*story.events, *(event for group in story.groups for event in group.all_events())]
    orders = [*story.opening, *(order for event in events for order in event.orders)]
    actions = [*(action for event in events for action in event.actions), *(order.action for order in orders)]
    states = [vars(scene.weather), *(action.values for action in actions if isinstance(action, ChangeWeather))]
    return [state[field] for state in states for field in fields if field in state]


_CONDITIONS: dict[str, Callable[[Scene], bool]] = {
    "fog": lambda scene: max(_weather(scene, "fog_density")) > 0,
    "rain": lambda scene: max(_weather(scene, "precipitation")) > 0,
    "a wet road": lambda scene: max(_weather(scene, "wetness", "precipitation_deposits")) > 0,
    "night": lambda scene: min(_weather(scene, "sun_altitude_angle")) < 0,
    "an injected fault": lambda scene: any(fault.severity > 0 for fault in scene.faults),
    "background traffic": lambda scene: any(
        (scene.traffic.vehicles, scene.traffic.pedestrians, scene.traffic.cyclists)
    ),
}


@dataclass(frozen=True)
class Range:
    scenario: str
    name: str
    tested: str
    declared: str


@dataclass(frozen=True)
class Coverage:
    scenarios: int
    """Those with a verdict."""
    kilometres: float
    is_estimated: bool
    seconds: float
    ranges: list[Range]
    never: list[str]
    """What was never exercised, a line each."""


def measure_coverage(store: Store, judged: Sequence[Record]) -> Coverage:
    by_scenario: dict[str, list[Record]] = defaultdict(list)
    for record in judged:
        by_scenario[store.scenario_name(record.test)].append(record)
    ranges, never = [], [*_conditions_never_met(store.bare_scenes()), *_scenarios_never_driven(store, by_scenario)]
    undrawn: list[str] = []
    for name, records in by_scenario.items():
        where = f"{name}: " * store.plan.is_suite
        never += [where + line for line in _parts_never_exercised(records)]
        for parameter in store.scenarios[name].space.parameters:
            values = [record.values[parameter.name] for record in records]
            ranges.append(Range(name, parameter.name, *_spans(parameter, values)))
            undrawn += [where + line for line in _options_never_drawn(parameter, values)]
    measured = thinned(judged, MOST_MEASURED_TESTS)
    metres = sum(float(np.abs(store.track(record.test)["speed"][1:]).sum()) / RATE for record in measured)
    return Coverage(
        len(by_scenario),
        metres / 1000 * len(judged) / max(len(measured), 1),
        len(measured) < len(judged),
        sum(record.result.simulated_seconds for record in judged),
        ranges,
        [*never, *undrawn],
    )


def _conditions_never_met(scenes: Iterable[Scene]) -> list[str]:
    unmet = dict(_CONDITIONS)
    for scene in scenes:
        if not (unmet := {words: holds for words, holds in unmet.items() if not holds(scene)}):
            return []
    return [f"no test had {listed(list(unmet), 'or')}"]


def _scenarios_never_driven(store: Store, driven: Iterable[str]) -> Iterator[str]:
    yield from (f"{name}: no test of it has a verdict" for name in sorted(store.scenarios.keys() - set(driven)))
    yield from (f"{name}: left out: {why}" for name, why in store.plan.left_out.items())


def _parts_never_exercised(records: Sequence[Record]) -> Iterator[str]:
    done: dict[str, bool] = defaultdict(bool)
    for result in (record.result for record in records):
        for what, parts in (("hazard", result.hazards), ("event", result.events)):
            for part in parts:
                done[f"{what} {part.name} never fired"] |= part.fired and not part.unfit
        for fault in result.faults:
            done[f"fault {fault.name} never fired"] |= fault.fired
        for report in result.expectations:
            done[f"requirement {report.name} was never decided"] |= report.verdict in {"met", "violated"}
    return (line for line, is_done in done.items() if not is_done)


def _spans(parameter: Parameter, values: Sequence[Value]) -> tuple[str, str]:
    """What was tested, and what the scenario declares."""
    declared, unit = parameter.distribution, f" {parameter.unit}".rstrip()
    if isinstance(declared, Choice):
        drawn = [option for option in declared.options if option in set(values)]
        return _options(drawn) + unit, _options(declared.options) + unit
    numbers = np.array(values, float)
    tested = " to ".join(dict.fromkeys(map(_shown, (numbers.min(), numbers.max()))))
    return tested + unit, f"{_shown(declared.low)} to {_shown(declared.high)}{unit}"


def _options_never_drawn(parameter: Parameter, values: Sequence[Value]) -> list[str]:
    options, drawn = parameter.distribution.options if isinstance(parameter.distribution, Choice) else (), set(values)
    missing = [option for option in options if option not in drawn]
    return [f"{parameter.name} was never {_options(missing, 'or')}"] if missing else []


def _options(options: Sequence[Value], conjunction: str = "and") -> str:
    words = list(map(_shown, options[:_MOST_OPTIONS_NAMED]))
    return listed(words + [f"{len(options) - len(words)} more"] * (len(options) > len(words)), conjunction)


def _shown(value: Value) -> str:
    return np.format_float_positional(value, 3, fractional=False, trim="-") if isinstance(value, float) else str(value)
