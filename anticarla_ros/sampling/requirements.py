"""Evaluating `require` lines, on one scene or on many at once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from anticarla_ros.model import Constant, Expression, Operation, Operator, Requirement, Space, Value, Values, Variable

# Floats cannot meet `a + b == 0.3` exactly.
_TOLERANCE = 1e-12
_WORD_SPACING = 2.0**60


class Words:
    """Gives each word a number of its own, far from any quantity, so that expressions are all arithmetic."""

    def __init__(self) -> None:
        self._codes: dict[str, float] = {}

    def number(self, value: Value) -> float:
        if isinstance(value, str):
            return self._codes.setdefault(value, (len(self._codes) + 1) * _WORD_SPACING)
        return float(value)


def _equal(left: Any, right: Any) -> Any:
    return np.abs(left - right) <= _TOLERANCE * (1 + np.abs(right))


# A division by zero gives NaN, with which every comparison is false.
_OPERATIONS: dict[Operator, Callable[..., Any]] = {
    Operator.ADD: np.add,
    Operator.SUBTRACT: np.subtract,
    Operator.MULTIPLY: np.multiply,
    Operator.DIVIDE: lambda left, right: left / np.where(right == 0, np.nan, right),
    Operator.NEGATE: np.negative,
    Operator.ABS: np.abs,
    Operator.LESS: lambda left, right: (left < right) & ~_equal(left, right),
    Operator.AT_MOST: lambda left, right: (left < right) | _equal(left, right),
    Operator.EQUAL: _equal,
    Operator.UNEQUAL: lambda left, right: ~_equal(left, right) & ~np.isnan(left - right),
    Operator.AT_LEAST: lambda left, right: (left > right) | _equal(left, right),
    Operator.GREATER: lambda left, right: (left > right) & ~_equal(left, right),
    Operator.NOT: np.logical_not,
    Operator.AND: np.logical_and,
    Operator.OR: np.logical_or,
    Operator.IMPLIES: lambda left, right: np.logical_or(np.logical_not(left), right),
}


def evaluate(expression: Expression, numbers: Mapping[str, Any], words: Words) -> Any:
    """`numbers` holds a number or an array for each variable."""
    if isinstance(expression, Constant):
        return words.number(expression.value)
    if isinstance(expression, Variable):
        return numbers[expression.name]
    return _OPERATIONS[expression.operator](*(evaluate(operand, numbers, words) for operand in expression.operands))


def broken_requirements(space: Space, values: Values) -> list[Requirement]:
    words = Words()
    numbers = {name: words.number(value) for name, value in values.items()}
    return [line for line in space.requirements if not evaluate(line.expression, numbers, words)]


def satisfies(space: Space, values: Values) -> bool:
    """Whether every `require` line holds. Ranges are not checked."""
    return not broken_requirements(space, values)


def variables(expression: Expression) -> set[str]:
    if isinstance(expression, Operation):
        return set().union(*map(variables, expression.operands))
    return {expression.name} if isinstance(expression, Variable) else set()


def independent_parts(space: Space) -> list[Space]:
    """The smallest spaces that no requirement crosses. A parameter that no requirement names is in none."""
    parts: list[tuple[set[str], list[int]]] = []
    for index, requirement in enumerate(space.requirements):
        names, lines = variables(requirement.expression), [index]
        for part in [part for part in parts if part[0] & names]:
            parts.remove(part)
            names, lines = names | part[0], lines + part[1]
        parts.append((names, lines))
    return [_part(space, names, sorted(lines)) for names, lines in parts]


def _part(space: Space, names: set[str], lines: Iterable[int]) -> Space:
    parameters = tuple(parameter for parameter in space.parameters if parameter.name in names)
    return Space(parameters, tuple(space.requirements[line] for line in lines))
