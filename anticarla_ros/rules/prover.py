"""Every question that is put to Z3."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias, TypeVar

import z3

from anticarla_ros.model import EnvironmentFailure, InputError
from anticarla_ros.rules.constraint import COMPARISONS, Constraint, Value, by_name
from anticarla_ros.rules.relation import Relation, tied, translate, webs_of
from anticarla_ros.rules.vocabulary import Vocabulary

TIMEOUT_MILLISECONDS = 30_000
Region: TypeAlias = Sequence[Sequence[Constraint]]
"""The situations that meet all the constraints of at least one of the sequences."""
_Answer = TypeVar("_Answer")
_SYMBOLS: Mapping[str, Any] = {"int": z3.Int, "real": z3.Real, "bool": z3.Bool, "string": z3.String}


class Prover:
    """Decides constraints within the vocabulary's domains.

    Only relations tie quantities together, so a question splits into one for each quantity or web of relations.
    Those recur between pairs of rules, and Z3 is asked each of them once.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._quantities = vocabulary.quantities
        self._context = z3.Context()
        self._solvers: dict[tuple[frozenset[str], tuple[Relation, ...]], Any] = {}
        self._formulas: dict[Constraint, Any] = {}
        self._printed: dict[Constraint, str] = {}
        self._examples: dict[tuple[Constraint, ...], dict[str, Value] | None] = {}
        relations = (*vocabulary.relations, *vocabulary.variable_relations)
        self._relations = {relation: self._translate(relation) for relation in relations}
        self._webs = {name: web for web in webs_of(vocabulary.variable_relations) for name in tied(web)}

    def witness(self, constraints: Iterable[Constraint]) -> dict[str, Value] | None:
        """Values that meet the constraints and the relations between variables, or None if there are none."""
        groups = by_name(constraints)
        questions: dict[object, tuple[Constraint, ...]] = {}
        for name in sorted(groups):
            key = id(self._webs[name]) if name in self._webs else name
            questions[key] = (*questions.get(key, ()), *groups[name])
        values: dict[str, Value] = {}
        for question in questions.values():
            if question not in self._examples:
                self._examples[question] = self._example(question)
            if (example := self._examples[question]) is None:
                return None
            values |= example
        return {name: values[name] for name in groups}

    def possible(self, constraints: Sequence[Constraint], relations: Sequence[Relation] = ()) -> bool:
        """With no `relations` between settings, those between variables count."""
        return self.possible_with_only(constraints, relations) if relations else self.witness(constraints) is not None

    def possible_with_only(self, constraints: Sequence[Constraint], relations: Sequence[Relation]) -> bool:
        return self._ask(constraints, relations, lambda _: True) is not None

    def relations_on(self, tests: Iterable[Constraint]) -> tuple[Relation, ...]:
        """The relations that tie the tested variables, also through other variables."""
        return tuple(dict.fromkeys(relation for test in tests for relation in self._webs.get(test.name, ())))

    def nearest(self, bound: Constraint, others: Sequence[Constraint], relations: Sequence[Relation]) -> float | None:
        """The value nearest to a `<=` or `>=` bound that meets it, the others and the relations, if one is nearest."""
        solver, symbol = z3.Optimize(ctx=self._context), self._symbol(bound.name)
        solver.set(timeout=TIMEOUT_MILLISECONDS)
        solver.add(*map(self._domain, sorted(tied(relations))), *(self._relations[relation] for relation in relations))
        solver.add(*map(self._formula, (bound, *others)))
        goal = solver.minimize(symbol) if bound.operator == ">=" else solver.maximize(symbol)
        if solver.check() != z3.sat or not (z3.is_rational_value(goal.value()) or z3.is_int_value(goal.value())):
            return None
        value = float(Fraction(goal.value().as_string()))
        return value if self.possible([*others, Constraint(bound.name, "==", value)], relations) else None

    def differ_outside(self, one: Region, other: Region, excepted: Region) -> bool:
        """Whether some situation outside `excepted` lies in just one of two regions."""
        tests = [test for region in (one, other, excepted) for part in region for test in part]
        difference = z3.And(z3.Xor(self._union(one), self._union(other)), z3.Not(self._union(excepted)))
        relations = self.relations_on(tests)
        solver = self._new_solver({test.name for test in tests} | tied(relations), relations)
        solver.add(difference)
        return _satisfiable(solver)

    def printed(self, constraints: Sequence[Constraint]) -> str:
        """The conjunction as Z3 prints it."""
        for constraint in constraints:
            if constraint not in self._printed:
                self._printed[constraint] = " ".join(str(self._formula(constraint)).split())
        parts = ", ".join(self._printed[constraint] for constraint in constraints)
        return f"And({parts})" if len(constraints) > 1 else parts or "True"

    def _example(self, constraints: Sequence[Constraint]) -> dict[str, Value] | None:
        def read(solver: Any) -> dict[str, Value]:
            model = solver.model()
            return {name: self._value(name, model) for name in {constraint.name for constraint in constraints}}

        return self._ask(constraints, self.relations_on(constraints), read)

    def _value(self, name: str, model: Any) -> Value:
        value = model.eval(self._symbol(name), model_completion=True)
        if z3.is_bool(value):
            return z3.is_true(value)
        if z3.is_algebraic_value(value):
            value = value.approx()
        return float(Fraction(value.as_string())) if self._quantities[name].is_number else value.as_string()

    def _ask(
        self, constraints: Sequence[Constraint], relations: Sequence[Relation], read: Callable[[Any], _Answer]
    ) -> _Answer | None:
        """The solver forgets each question. If it kept them, each would take longer than the one before."""
        solver = self._solver(
            frozenset(constraint.name for constraint in constraints) | tied(relations), tuple(relations)
        )
        solver.push()
        try:
            return read(solver) if _satisfiable(solver, *map(self._formula, constraints)) else None
        finally:
            solver.pop()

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
            fix = "join names and values of one type with + - *, comparisons, `and`, `or` and `not`"
            raise InputError(relation.place, f"this is not a relation that can be checked; {fix}") from error
        return formula


def _satisfiable(solver: Any, *assumptions: Any) -> bool:
    answer = solver.check(*assumptions)
    if answer == z3.unknown:
        fix = "simplify the vocabulary's relations, above all products of settings"
        raise EnvironmentFailure(f"Z3 could not decide ({solver.reason_unknown()}), so nothing is verified; {fix}")
    return answer == z3.sat
