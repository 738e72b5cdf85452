"""A quick test of which rules can be active together, so that Z3 is asked about those only."""

import math
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.rules.constraint import Constraint
from anticarla_ros.rules.rule import Rule, RuleSet
from anticarla_ros.rules.vocabulary import Quantity

_Range = tuple[float, float]
_ANY: _Range = (-math.inf, math.inf)


class Bounds:
    """For each rule and variable, a range outside of which the rule is never active."""

    def __init__(self, rule_set: RuleSet) -> None:
        quantities = rule_set.vocabulary.quantities
        self._ranges = [{}, *(_ranges_of(rule, quantities) for rule in rule_set.rules)]
        self._columns = {
            name: np.array([ranges.get(name, _ANY) for ranges in self._ranges]).T.copy()
            for name in set().union(*self._ranges)
        }
        self.near = cache(self._near)

    def _near(self, rule: int) -> NDArray[np.bool_]:
        """By id: False for each rule that can never be active together with this one."""
        near = np.ones(len(self._ranges), bool)
        for name, (low, high) in self._ranges[rule].items():
            lows, highs = self._columns[name]
            near &= (lows <= high) & (highs >= low)
        return near


def _ranges_of(rule: Rule, quantities: Mapping[str, Quantity]) -> dict[str, _Range]:
    firing = _ranges(rule.tests, quantities)
    if not rule.held_while:
        return firing
    held = _ranges(rule.held_while, quantities)
    return {
        name: (min(firing[name][0], low), max(firing[name][1], high))
        for name, (low, high) in held.items()
        if name in firing
    }


def _ranges(tests: Iterable[Constraint], quantities: Mapping[str, Quantity]) -> dict[str, _Range]:
    ranges: dict[str, _Range] = {}
    for name, operator, value in tests:
        number = float(quantities[name].values.index(value) if isinstance(value, str) else value)
        low, high = ranges.get(name, _ANY)
        if operator in {"==", ">=", ">"}:
            low = max(low, number)
        if operator in {"==", "<=", "<"}:
            high = min(high, number)
        ranges[name] = low, high
    return ranges
