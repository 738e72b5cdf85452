"""Working with expressions over properties: their names, their values and their ranges."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping

from anticarla_ros.model import Constant, Expression, Operation, Operator, Values, Variable

Range = tuple[float, float]

_ARITHMETIC: dict[Operator, Callable[..., float]] = {
    Operator.ADD: operator.add,
    Operator.SUBTRACT: operator.sub,
    Operator.MULTIPLY: operator.mul,
    Operator.DIVIDE: lambda left, right: left / right if right else math.nan,
    Operator.NEGATE: operator.neg,
    Operator.ABS: abs,
}
_ANY = (-math.inf, math.inf)


def parts_of(expression: Expression) -> Iterator[Expression]:
    """Each operand before the operation that it is part of."""
    if isinstance(expression, Operation):
        for operand in expression.operands:
            yield from parts_of(operand)
    yield expression


def names_in(expression: Expression) -> Iterator[str]:
    return (part.name for part in parts_of(expression) if isinstance(part, Variable))


def substitute(expression: Expression, others: Mapping[str, Expression]) -> Expression:
    if isinstance(expression, Operation):
        return Operation(expression.operator, tuple(substitute(operand, others) for operand in expression.operands))
    return others.get(expression.name, expression) if isinstance(expression, Variable) else expression


def bind(expression: Expression, values: Values) -> Expression:
    """The expression with constants in place of the variables that have a value."""
    return substitute(expression, {name: Constant(values[name]) for name in names_in(expression) if name in values})


def is_arithmetic(sign: Operator) -> bool:
    return sign in _ARITHMETIC


def compute(expression: Expression, values: Values) -> float:
    """A division by zero gives NaN."""
    if isinstance(expression, Operation):
        return _ARITHMETIC[expression.operator](*(compute(operand, values) for operand in expression.operands))
    return float(values[expression.name] if isinstance(expression, Variable) else expression.value)


def range_of(expression: Expression, bounds: Callable[[str], Range]) -> Range:
    """A range that holds every value. It may be too wide where a variable occurs twice."""
    if isinstance(expression, Constant):
        return float(expression.value), float(expression.value)
    if isinstance(expression, Variable):
        return bounds(expression.name)
    first, *rest = (range_of(operand, bounds) for operand in expression.operands)
    calculate = _ARITHMETIC[expression.operator]
    if expression.operator is Operator.DIVIDE and rest[0][0] <= 0 <= rest[0][1]:
        return _ANY
    ends = [calculate(left, right) for left in first for right in rest[0]] if rest else list(map(calculate, first))
    if expression.operator is Operator.ABS and first[0] < 0 < first[1]:
        ends.append(0.0)
    return _ANY if any(map(math.isnan, ends)) else (min(ends), max(ends))
