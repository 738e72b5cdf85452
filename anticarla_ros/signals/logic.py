"""Signal temporal logic over sampled signals.

A formula's value has the shape (2, 3, steps). The first axis is its lowest and its highest possible value: they differ
where it looks past the end of the test, or reads a signal that has no value. The second axis is `TRUTH` (1 or -1),
`ROBUSTNESS` in SI units, and `SCALED` robustness. Truth is kept apart because `x > 1` and `x >= 1` both have a
robustness of 0 at 1.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from anticarla_ros.model import RATE, Compound, Formula, Number, Operator, Signal, Temporal
from anticarla_ros.signals.boxes import Floats
from anticarla_ros.signals.catalogue import SIGNALS

LOWEST, HIGHEST = 0, 1
TRUTH, ROBUSTNESS, SCALED = 0, 1, 2
Reader = Callable[[Signal], Floats]

_ARITHMETIC: Mapping[Operator, Callable[..., Any]] = {
    Operator.ADD: operator.add,
    Operator.SUBTRACT: operator.sub,
    Operator.MULTIPLY: operator.mul,
    Operator.DIVIDE: operator.truediv,
    Operator.NEGATE: operator.neg,
    Operator.ABS: abs,
}
COMPARISONS: Mapping[Operator, tuple[Callable[..., Any], Callable[..., Any]]] = {
    Operator.LESS: (operator.lt, operator.neg),
    Operator.AT_MOST: (operator.le, operator.neg),
    Operator.GREATER: (operator.gt, operator.pos),
    Operator.AT_LEAST: (operator.ge, operator.pos),
    Operator.EQUAL: (operator.eq, lambda excess: -abs(excess)),
    Operator.UNEQUAL: (operator.ne, abs),
}
"""The test itself, and the robustness from the excess of the left side over the right."""
_UNKNOWN = np.array([-math.inf, math.inf])[:, None, None]
_ON_A_STEP = 1e-9


def signals_in(formula: Formula) -> Iterator[Signal]:
    if isinstance(formula, Signal):
        yield formula
    elif not isinstance(formula, Number):
        for operand in formula.operands:
            yield from signals_in(operand)


def window_of(formula: Temporal) -> tuple[int, int | None]:
    """The first and the last step, from now, between its bounds. Bounds that hold no step get the next one."""
    first = math.ceil(formula.start * RATE - _ON_A_STEP)
    return first, None if formula.end is None else max(first, math.floor(formula.end * RATE + _ON_A_STEP))


class Evaluation:
    """The values of formulas over `steps` samples of each signal."""

    def __init__(self, read: Reader, steps: int) -> None:
        self.read = read
        self.steps = steps
        self._known: dict[int, tuple[Formula, Floats]] = {}

    def number(self, formula: Formula) -> Floats:
        """The value in each step of a formula that is only arithmetic."""
        if isinstance(formula, Number):
            return np.full(self.steps, float(formula.value))
        if isinstance(formula, Signal):
            return self.read(formula)
        if isinstance(formula, Temporal) or formula.operator not in _ARITHMETIC:
            raise ValueError(f"{formula} is a condition, and not a number")
        with np.errstate(all="ignore"):
            return _ARITHMETIC[formula.operator](*map(self.number, formula.operands))

    def __getitem__(self, formula: Formula) -> Floats:
        if id(formula) not in self._known:
            self._known[id(formula)] = formula, self._evaluate(formula)
        return self._known[id(formula)][1]

    def _evaluate(self, formula: Formula) -> Floats:
        if isinstance(formula, Temporal):
            return self._temporal(formula)
        if not isinstance(formula, Compound) or formula.operator in _ARITHMETIC:
            raise ValueError(f"{formula} is a number, and not a condition")
        if formula.operator in COMPARISONS:
            return self._compare(formula)
        first, *rest = (self[operand] for operand in formula.operands)
        match formula.operator:
            case Operator.NOT:
                return _negated(first)
            case Operator.AND:
                return np.minimum(first, *rest)
            case Operator.OR:
                return np.maximum(first, *rest)
            case _:
                return np.maximum(_negated(first), *rest)

    def _compare(self, formula: Compound) -> Floats:
        left, right = map(self.number, formula.operands)
        test, robustness_of = COMPARISONS[formula.operator]
        with np.errstate(invalid="ignore"):
            robustness = robustness_of(np.where(left == right, 0.0, left - right))
        scale = max((SIGNALS[signal.name].scale for signal in signals_in(formula)), default=1.0)
        value = np.array([np.where(test(left, right), 1.0, -1.0), robustness, robustness / scale])
        return np.where(np.isnan(robustness), _UNKNOWN, value)

    def _temporal(self, formula: Temporal) -> Floats:
        first, last = window_of(formula)
        operand = self[formula.operands[-1]]
        if formula.quantifier == "always":
            return _negated(_eventually(_negated(operand), first, last))
        if formula.quantifier == "eventually":
            return _eventually(operand, first, last)
        meanwhile, beyond = self[formula.operands[0]], _beyond_the_end(last)
        value = _until(meanwhile, operand, beyond)
        if last is not None:
            value = np.minimum(value, _eventually(operand, 0, last - first))
        if first == 0:
            return value
        return np.minimum(_shifted(value, first, beyond), _negated(_eventually(_negated(meanwhile), 0, first - 1)))


def _negated(value: Floats) -> Floats:
    return -value[::-1]


def _beyond_the_end(last: int | None) -> Floats:
    """Whether something happens after the test: with bounds that is unknown, and without it does not."""
    return np.full((2, 1, 1), -math.inf) if last is None else _UNKNOWN


def _shifted(value: Floats, steps: int, beyond: Floats) -> Floats:
    rest = value[..., steps:]
    return np.concatenate([rest, np.broadcast_to(beyond, (2, 3, value.shape[-1] - rest.shape[-1]))], axis=-1)


def _eventually(value: Floats, first: int, last: int | None) -> Floats:
    beyond = _beyond_the_end(last)
    value = _shifted(value, first, beyond)
    if last is None:
        return np.maximum.accumulate(value[..., ::-1], axis=-1)[..., ::-1]
    from scipy.ndimage import maximum_filter1d

    size = min(last - first, value.shape[-1]) + 1
    return np.array(
        [
            maximum_filter1d(bound, size, mode="constant", cval=end.item(), origin=-(size // 2))
            for bound, end in zip(value, beyond, strict=True)
        ]
    )


def _until(meanwhile: Floats, goal: Floats, beyond: Floats) -> Floats:
    """With no bounds. The left side need not hold at the step at which the right side does.

    It doubles the span of steps that it has covered, so it takes a logarithm of their number in array operations.
    """
    span = 1
    while span <= goal.shape[-1]:
        goal = np.maximum(goal, np.minimum(meanwhile, _shifted(goal, span, beyond)))
        meanwhile = np.minimum(meanwhile, _shifted(meanwhile, span, _UNKNOWN))
        span *= 2
    return goal
