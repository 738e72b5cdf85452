"""Guesses from the campaign's own tests what a failure needs. A guess only decides what is tried first."""

import math
from collections.abc import Callable, Iterator, Sequence

from anticarla_ros.findings.explaining.parameters import ReducibleParameter
from anticarla_ros.findings.explaining.probes import FailingTest
from anticarla_ros.model import Values

MAX_ROWS = 200
"""Of the passed tests, and of the failed ones."""
_SLACKS = (0.0, 0.15, 0.3)
"""Shares of its range by which a threshold may lie short of the failing value."""

_Rule = Callable[[Values], bool]


def by_suspicion(parameters: Sequence[ReducibleParameter], failed: FailingTest) -> list[ReducibleParameter]:
    """Each next one best tells failures from passes, among the tests that the earlier ones leave (FOIL's gain)."""
    origin, idle = failed.origin, failed.idle_faults
    everything = _thinned(origin.failures[failed.failure]) or [failed.settings], _thinned(origin.passes)
    failures, passes = everything
    waiting = {each: list(_rules(each, failed.settings)) for each in parameters if each.entity not in idle}
    ranked = []
    while waiting:
        gains = ((_gain(rule, failures, passes), each, rule) for each, rules in waiting.items() for rule in rules)
        _, best, rule = max(gains, key=lambda row: row[0])
        ranked.append(best)
        del waiting[best]
        failures, passes = list(filter(rule, failures)), list(filter(rule, passes))
        if not (passes and failures):
            failures, passes = everything
    return [*ranked, *(each for each in parameters if each.entity in idle)]


def _thinned(rows: list[Values]) -> list[Values]:
    return rows[:: math.ceil(len(rows) / MAX_ROWS) or 1]


def _rules(parameter: ReducibleParameter, settings: Values) -> Iterator[_Rule]:
    name, value = parameter.name, settings[parameter.name]
    if parameter.options:
        yield lambda row: row.get(name) == value
        return
    sides = (1, -1) if parameter.benign is None else (1 if float(value) > float(parameter.benign) else -1,)
    for side in sides:
        for slack in _SLACKS:
            yield _beyond(name, float(value) - side * slack * parameter.span, side)


def _beyond(name: str, threshold: float, side: int) -> _Rule:
    return lambda row: name in row and side * (float(row[name]) - threshold) >= 0


def _gain(rule: _Rule, failures: list[Values], passes: list[Values]) -> float:
    if not (kept := sum(map(rule, failures))):
        return 0.0
    return kept * math.log(kept / (kept + sum(map(rule, passes))) * (len(failures) + len(passes)) / len(failures))
