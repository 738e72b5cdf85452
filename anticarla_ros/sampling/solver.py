"""Z3, for requirements that random draws do not meet."""

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import z3

from anticarla_ros.model import Constant, Expression, Operator, Requirement, Space, Variable
from anticarla_ros.sampling.axes import Axes, Box, Floats
from anticarla_ros.sampling.requirements import Words

# In Z3's own units of work, which unlike a timeout give the same answer on a busy machine.
_EFFORT = 300_000
_MAX_HALVINGS = 40
_DIGITS = 20

_COMPARISONS: dict[Operator, Callable[..., Any]] = {
    Operator.LESS: operator.lt,
    Operator.AT_MOST: operator.le,
    Operator.EQUAL: operator.eq,
    Operator.UNEQUAL: operator.ne,
    Operator.AT_LEAST: operator.ge,
    Operator.GREATER: operator.gt,
}
_OPERATIONS: dict[Operator, Callable[..., Any]] = {
    Operator.ADD: operator.add,
    Operator.SUBTRACT: operator.sub,
    Operator.MULTIPLY: operator.mul,
    Operator.DIVIDE: operator.truediv,
    Operator.NEGATE: operator.neg,
    Operator.ABS: z3.Abs,
    Operator.NOT: z3.Not,
    Operator.AND: z3.And,
    Operator.OR: z3.Or,
    Operator.IMPLIES: z3.Implies,
}


class Solver:
    """The requirements of one space, as formulas over the columns of its rows."""

    def __init__(self, space: Space) -> None:
        self._axes = Axes(space.parameters)
        self._context = z3.Context()
        self._words = Words()
        self._columns = [
            z3.ToReal(z3.Int(name, self._context)) if discrete else z3.Real(name, self._context)
            for name, discrete in zip(self._axes.names, self._axes.discrete, strict=True)
        ]
        self._terms = {name: self._value(column) for column, name in enumerate(self._axes.names)}
        self._formulas = [(line, self._translate(line.expression, [])) for line in space.requirements]
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set(rlimit=_EFFORT)
        self._solver.add(*self._inside(self._axes.whole))

    def clash(self) -> tuple[Requirement, ...]:
        """Requirements proven not to hold together, from which each that the proof can spare has been dropped."""
        core = self._formulas
        if self._check(formula for _, formula in core) != z3.unsat:
            return ()
        for spare in self._formulas:
            rest = [entry for entry in core if entry is not spare]
            if self._check(formula for _, formula in rest) == z3.unsat:
                core = rest
        return tuple(line for line, _ in core)

    def any_row(self) -> Floats | None:
        """By Z3's complete method for polynomials, which also finds solutions that are irrational."""
        solver = z3.Tactic("qfnra-nlsat", self._context).solver()
        solver.set(rlimit=_EFFORT)
        solver.add(*self._inside(self._axes.whole), *(formula for _, formula in self._formulas))
        if solver.check() != z3.sat:
            return None
        values = [solver.model().eval(column, model_completion=True) for column in self._columns]
        return self._axes.whole.clip(np.array(list(map(_as_float, values))))

    def near(self, target: Floats, box: Box, order: Iterable[int]) -> Floats | None:
        """A row of the box that meets the requirements. Columns early in `order` stay nearest to the target."""
        self._solver.push()
        try:
            self._solver.add(*self._inside(box), *(formula for _, formula in self._formulas))
            row = target.copy()
            for column in order:
                value = self._settle(column, target[column], box.low[column], box.high[column])
                if value is None:
                    return None
                self._solver.add(self._columns[column] == value)
                row[column] = _as_float(value)
            return box.clip(row)
        finally:
            self._solver.pop()

    def _settle(self, column: int, target: float, low: float, high: float) -> Any:
        """Halves the range until the target fits, or one value is left.

        The target moves over with each half that is ruled out, so that values spread over what is allowed instead
        of piling up at its edge. Which of many solutions Z3 happens to give has no bearing on the answer.
        """
        term, discrete = self._columns[column], bool(self._axes.discrete[column])
        found = None
        for _ in range(_MAX_HALVINGS):
            if self._check([term == self._real(target)]) == z3.sat:
                return self._real(target)
            if self._solver.check() != z3.sat:
                break
            found = self._solver.model().eval(term, model_completion=True)
            if self._check([term != found]) == z3.unsat:
                break
            middle = np.floor((low + high) / 2) if discrete else (low + high) / 2
            own, other = (low, middle), (middle + discrete, high)
            if target > middle:
                own, other = other, own
            if self._check(self._between(column, *own)) != z3.sat:
                own, target = other, min(target - own[0] + other[0], other[1])
            low, high = own
            self._solver.add(*self._between(column, low, high))
        return found

    def _check(self, formulas: Iterable[Any]) -> Any:
        return self._solver.check(*formulas)

    def _inside(self, box: Box) -> list[Any]:
        ends = enumerate(zip(box.low, box.high, strict=True))
        return [bound for column, (low, high) in ends for bound in self._between(column, low, high)]

    def _between(self, column: int, low: float, high: float) -> Sequence[Any]:
        return self._columns[column] >= self._real(low), self._columns[column] <= self._real(high)

    def _real(self, number: float) -> Any:
        """Takes 0.1 as the tenth that the user wrote, not as the nearest binary fraction."""
        return z3.RealVal(Fraction(str(float(number))), self._context)

    def _value(self, column: int) -> Any:
        options = [self._real(self._words.number(option)) for option in self._axes.options[column]]
        if not options:
            return self._columns[column]
        return z3.Sum([z3.If(self._columns[column] == place, option, 0) for place, option in enumerate(options)])

    def _translate(self, expression: Expression, divisors: list[Any]) -> Any:
        """Collects the divisors of each comparison, which is false where one of them is zero."""
        if isinstance(expression, Constant):
            return self._real(self._words.number(expression.value))
        if isinstance(expression, Variable):
            return self._terms[expression.name]
        if expression.operator in _COMPARISONS:
            divisors = []
        operands = [self._translate(operand, divisors) for operand in expression.operands]
        if expression.operator in _COMPARISONS:
            return z3.And(_COMPARISONS[expression.operator](*operands), *(divisor != 0 for divisor in divisors))
        if expression.operator is Operator.DIVIDE:
            divisors.append(operands[1])
        return _OPERATIONS[expression.operator](*operands)


def _as_float(value: Any) -> float:
    return float((value.approx(_DIGITS) if z3.is_algebraic_value(value) else value).as_fraction())
