"""Every question that is put to Z3."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import z3

from anticarla_ros.model import EnvironmentFailure, InputError
from anticarla_ros.rules.constraint import COMPARISONS, Constraint, Value, by_name
from anticarla_ros.rules.relation import Relation, translate
from anticarla_ros.rules.vocabulary import Vocabulary

TIMEOUT_MILLISECONDS = 30_000
Region: TypeAlias = Sequence[Sequence[Constraint]]
"""The situations that meet all the constraints of at least one of the sequences."""
_SYMBOLS: Mapping[str, Any] = {"int": z3.Int, "real": z3.Real, "bool": z3.Bool, "string": z3.String}


class Prover:
    """Decides constraints within the vocabulary's domains.

    Only relations tie quantities together, so any other question splits into one for each quantity. Those
    recur between pairs of rules, and Z3 hears each of them once.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._quantities = vocabulary.quantities
        self._context = z3.Context()
        self._solvers: dict[tuple[frozenset[str], tuple[Relation, ...]], Any] = {}
        self._formulas: dict[Constraint, Any] = {}
        self._printed: dict[Constraint, str] = {}
        self._examples: dict[tuple[Constraint, ...], Value | None] = {}
        self._relations = {relation: self._translate(relation) for relation in vocabulary.relations}

    def witness(self, constraints: Iterable[Constraint]) -> dict[str, Value] | None:
        """Values that meet all the constraints, or None if there are none. Relations play no part."""
        values = {}
        for name, group in by_name(constraints).items():
            if group not in self._examples:
                self._examples[group] = self._example(name, group)
            if (value := self._examples[group]) is None:
                return None
            values[name] = value
        return values

    def possible(self, constraints: Sequence[Constraint], relations: Sequence[Relation] = ()) -> bool:
        if not relations:
            return self.witness(constraints) is not None
        names = frozenset(constraint.name for constraint in constraints).union(*(tie.settings for tie in relations))
        return _satisfiable(self._solver(names, tuple(relations)), *map(self._formula, constraints))

    def differ_outside(self, one: Region, other: Region, excepted: Region) -> bool:
        """Whether some situation outside `excepted` lies in just one of two regions."""
        names = frozenset(test.name for region in (one, other, excepted) for part in region for test in part)
        difference = z3.And(z3.Xor(self._union(one), self._union(other)), z3.Not(self._union(excepted)))
        solver = self._new_solver(names, ())
        solver.add(difference)
        return _satisfiable(solver)

    def printed(self, constraints: Sequence[Constraint]) -> str:
        """The conjunction as Z3 prints it."""
        for constraint in constraints:
            if constraint not in self._printed:
                self._printed[constraint] = " ".join(str(self._formula(constraint)).split())
        parts = ", ".join(self._printed[constraint] for constraint in constraints)
        return f"And({parts})" if len(constraints) > 1 else parts or "True"

    def _example(self, name: str, constraints: Sequence[Constraint]) -> Value | None:
        solver = self._solver(frozenset([name]), ())
        if not _satisfiable(solver, *map(self._formula, constraints)):
            return None
        value = solver.model().eval(self._symbol(name), model_completion=True)
        if z3.is_bool(value):
            return z3.is_true(value)
        return float(Fraction(value.as_string())) if self._quantities[name].is_number else value.as_string()

    def _solver(self, names: frozenset[str], relations: tuple[Relation, ...]) -> Any:
        if (names, relations) not in self._solvers:
            self._solvers[names, relations] = self._new_solver(names, relations)
        return self._solvers[names, relations]

    def _new_solver(self, names: Iterable[str], relations: Iterable[Relation]) -> Any:
        solver = z3.SimpleSolver(ctx=self._context)
        solver.set(timeout=TIMEOUT_MILLISECONDS)
        solver.add(*map(self._domain, sorted(names)), *(self._relations[relation] for relation in relations))
        return solver

    def _domain(self, name: str) -> Any:
        quantity = self._quantities[name]
        if quantity.values:
            return self._union([[Constraint(name, "==", value)] for value in quantity.values])
        limits = ((">=", quantity.min), ("<=", quantity.max)) if quantity.is_number else ()
        return self._union([[Constraint(name, sign, bound) for sign, bound in limits if bound is not None]])

    def _union(self, region: Region) -> Any:
        return z3.Or(*(z3.And(*map(self._formula, part), self._context) for part in region), self._context)

    def _formula(self, constraint: Constraint) -> Any:
        if constraint not in self._formulas:
            name, sign, value = constraint
            symbol = self._symbol(name)
            # Python tries a subclass's reflected comparison first, and would print `10 > gap` for `gap < 10`.
            compare = getattr(symbol, f"__{COMPARISONS[sign].__name__}__")
            is_whole = self._quantities[name].type == "int" and float(value).is_integer()
            self._formulas[constraint] = compare(int(value) if is_whole else self._constant(value))
        return self._formulas[constraint]

    def _symbol(self, name: str) -> Any:
        return _SYMBOLS[self._quantities[name].type](name, self._context)

    def _constant(self, value: Value) -> Any:
        if isinstance(value, bool):
            return z3.BoolVal(value, self._context)
        if isinstance(value, str):
            return z3.StringVal(value.lower(), self._context)
        return z3.RealVal(Fraction(repr(value)), self._context)

    def _translate(self, relation: Relation) -> Any:
        try:
            formula = z3.And(translate(relation.expression, self._symbol, self._constant), self._context)
        except (SyntaxError, TypeError, ValueError, z3.Z3Exception) as error:
            fix = "join settings and values of one type with + - *, comparisons, `and`, `or` and `not`"
            raise InputError(relation.place, f"this is not a relation that can be checked; {fix}") from error
        return formula


def _satisfiable(solver: Any, *assumptions: Any) -> bool:
    answer = solver.check(*assumptions)
    if answer == z3.unknown:
        fix = "simplify the vocabulary's relations, above all products of settings"
        raise EnvironmentFailure(f"Z3 could not decide ({solver.reason_unknown()}), so nothing is verified; {fix}")
    return answer == z3.sat
