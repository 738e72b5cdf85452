"""`when` and `that`: conditions over signals. They are checked once, and get their numbers for each scene."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from anticarla_ros import sampling
from anticarla_ros.model import (
    Constant,
    Expression,
    Operation,
    Operator,
    Place,
    Requirement,
    Space,
    Values,
    Variable,
    suggest,
)
from anticarla_ros.model.formula import FALSE, TRUE, Compound, Formula, Number, Signal, Temporal
from anticarla_ros.sdl.arithmetic import compute, is_arithmetic, names_in
from anticarla_ros.sdl.conditions import DISTRIBUTIONS, Checker, Sort, Term, check_length, converted
from anticarla_ros.sdl.properties import FREE_ENTITIES
from anticarla_ros.sdl.quantities import unit_advice
from anticarla_ros.sdl.scope import Scope
from anticarla_ros.sdl.syntax import Node, mistake, place_of, rule_of, source_of
from anticarla_ros.sdl.units import UNITS, Unit, find_unit
from anticarla_ros.signals import ROLES, SIGNALS

MAX_DEPTH = 40
"""Operators inside one another. Each `and` of a chain counts."""

_EGO = "ego"


@dataclass(frozen=True)
class Timed:
    """A temporal operator. Its bounds are in seconds."""

    quantifier: Any
    operands: tuple[Expression, ...]
    start: Expression
    end: Expression | None
    place: Place


@dataclass(frozen=True)
class Condition:
    """A variable of `expression` is a property, or else a key of `parts`."""

    expression: Expression
    parts: Mapping[str, Signal | Timed]
    text: str
    place: Place

    def expressions(self) -> Iterator[Expression]:
        yield self.expression
        for part in self.parts.values():
            if isinstance(part, Timed):
                yield from (*part.operands, part.start, *filter(None, [part.end]))

    def entities(self) -> set[str]:
        """The names of those that it reads a signal or a property of."""
        names = (name for each in self.expressions() for name in names_in(each) if name not in self.parts)
        actors = (actor for part in self.parts.values() if isinstance(part, Signal) for actor in part.actors)
        return {*(name.partition(".")[0] for name in names), *actors}

    def reads_signals(self, expression: Expression) -> bool:
        return any(name in self.parts for name in names_in(expression))

    def formula(self, values: Values, renamed: Mapping[str, str]) -> Formula:
        """With these values of the properties, and other names for some actors."""

        def build(expression: Expression) -> Formula:
            if not self.reads_signals(expression):
                return _constant(expression, values)
            if isinstance(expression, Operation):
                return _simplified(expression.operator, tuple(map(build, expression.operands)))
            part = self.parts[next(names_in(expression))]
            if isinstance(part, Signal):
                return replace(part, actors=tuple(renamed.get(actor, actor) for actor in part.actors))
            start = max(compute(part.start, values), 0.0)
            end = None if part.end is None else max(compute(part.end, values), start)
            return Temporal(part.quantifier, tuple(map(build, part.operands)), start, end)

        return build(self.expression)


def read_condition(line: Node, scope: Scope) -> Condition:
    node, is_requirement = line.condition, line.name.lower() == "that"
    check_length(line, node)
    checker = _SignalChecker(scope, strict=True, is_requirement=is_requirement)
    term = checker.term(node)
    if rule_of(term.node) == "Literal" and term.node.quoted:
        raise mistake(node, "a condition is not a text; remove the quotes")
    condition = Condition(checker.expect(term, Sort.TRUTH), checker.parts, source_of(node), place_of(line))
    if _depth(condition.expression, condition.parts) > MAX_DEPTH:
        raise mistake(line, f"this has more than the limit of {MAX_DEPTH} operators inside one another; split it")
    for expression in condition.expressions():
        scope.check_expansion(expression, line)
    kinds = {type(part) for part in condition.parts.values()}
    if is_requirement and Signal not in kinds:
        raise mistake(node, "this reads no signal, so driving cannot change it; for properties, use a `require` line")
    if is_requirement and Timed not in kinds:
        raise mistake(node, f"this would be checked at time 0 only; write `always ({condition.text})`")
    return condition


def _depth(expression: Expression, parts: Mapping[str, Signal | Timed]) -> int:
    part = parts.get(expression.name) if isinstance(expression, Variable) else expression
    operands = part.operands if isinstance(part, Operation | Timed) else ()
    return max((1 + _depth(operand, parts) for operand in operands), default=0)


def _constant(expression: Expression, values: Values) -> Formula:
    if isinstance(expression, Operation) and not is_arithmetic(expression.operator):
        named = {name: values[name] for name in names_in(expression)}
        return TRUE if sampling.satisfies(Space((), (Requirement(expression),)), named) else FALSE
    return Number(compute(expression, values))


def _simplified(operator: Operator, operands: tuple[Formula, ...]) -> Formula:
    """Without the parts that the properties have decided, whose robustness would hide that of the signals."""
    first, last = operands[0], operands[-1]
    if operator is Operator.IMPLIES and {first, last} & {TRUE, FALSE}:
        return _simplified(Operator.OR, (_simplified(Operator.NOT, (first,)), last))
    if operator is Operator.NOT and first in {TRUE, FALSE}:
        return FALSE if first == TRUE else TRUE
    if operator in {Operator.AND, Operator.OR}:
        neutral, deciding = (TRUE, FALSE) if operator is Operator.AND else (FALSE, TRUE)
        if deciding in operands:
            return deciding
        if neutral in operands:
            return last if first == neutral else first
    return Compound(operator, operands)


@dataclass(frozen=True)
class _SignalChecker(Checker):
    """Also reads signals, and compares in SI units."""

    is_requirement: bool = False
    parts: dict[str, Signal | Timed] = field(default_factory=dict)

    def _part(self, part: Signal | Timed) -> Variable:
        key = f"#{len(self.parts)}"
        self.parts[key] = part
        return Variable(key)

    def _signal(self, node: Node, name: str, actors: tuple[str, ...]) -> Term:
        if actors and actors[0] != _EGO and not self.scope.find_entity(actors[0], "actor", "hazard"):
            fix = f"name one actor, or write ttc({actors[0]}), gap({actors[0]}) or the like"
            raise mistake(node, f"'{actors[0]}' stands for several actors, so it can only be the last of two; {fix}")
        return Term(node, self._part(Signal(name, actors)), Sort.NUMBER, UNITS[SIGNALS[name].unit])

    def _find_actor(self, typed: str) -> str | None:
        return self.scope.find_entity(typed, "actor", "hazard") or (typed.lower() if typed.lower() in ROLES else None)

    def _actors(self) -> list[str]:
        return [*self.scope.names_of("actor", "hazard"), *ROLES]

    def _literal(self, node: Node) -> Term:
        name = (node.word or "").lower()
        if name in SIGNALS and SIGNALS[name].actors == 0:
            return self._signal(node, name, ())
        return super()._literal(node)

    def _reference(self, node: Node) -> Term:
        typed, key = f"{node.entity}.{node.name}", node.name.lower()
        if typed.lower() in SIGNALS:
            return self._signal(node, typed.lower(), ())
        actor = self._find_actor(node.entity)
        if actor and key in SIGNALS and SIGNALS[key].actors == 1:
            return self._signal(node, key, (actor,))
        if self.scope.find(typed) is None and key in SIGNALS and SIGNALS[key].actors and node.entity.lower() != "let":
            fix = f"write {_form(key, actor)}" if actor else suggest(node.entity, self._actors())
            raise mistake(node, f"there is no {f'signal {typed!r}' if actor else f'actor {node.entity!r}'}; {fix}")
        if self.scope.find(typed) is None:
            raise mistake(node, f"there is no signal or property '{typed}'; {self._nearest(typed)}")
        return super()._reference(node)

    def _call(self, node: Node) -> Term:
        name = node.name.lower()
        if name in DISTRIBUTIONS:
            return super()._call(node)
        if name not in SIGNALS:
            callable_names = [known for known, kind in SIGNALS.items() if kind.actors > 1]
            known = [*callable_names, "abs", *(["always", "eventually"] if self.is_requirement else [])]
            raise mistake(node, f"there is no signal '{node.name}'; {suggest(name, known)}")
        if node.unit:
            raise mistake(
                node.unit, f"'{node.unit.symbol}' cannot follow a signal; compare it, as in `ttc(front) < 2 s`"
            )
        actors = tuple(map(self._argument, node.arguments))
        wanted = SIGNALS[name].actors
        if wanted == 2 and len(actors) == 1:
            actors = (_EGO, *actors)
        if len(actors) != wanted:
            raise mistake(node, f"{name} cannot take {len(node.arguments)} actors; write {_form(name, None)}")
        if len(set(actors)) < wanted:
            raise mistake(node, f"this measures from {actors[0]} to itself; name another actor")
        return self._signal(node, name, actors)

    def _argument(self, node: Node) -> str:
        actor = self._find_actor(typed := source_of(node).strip("\"'"))
        if actor is None:
            raise mistake(node, f"there is no actor '{typed}'; {suggest(typed, self._actors())}")
        return actor

    def _nearest(self, typed: str) -> str:
        owner, _, key = typed.rpartition(".")
        if owner.lower() in FREE_ENTITIES or self.scope.find(f"let.{typed}"):
            return super()._nearest(typed)
        if key.lower() in SIGNALS:
            return f"write {_form(key.lower(), None)}"
        plain = [name for name, kind in SIGNALS.items() if kind.actors == 0]
        if owners := [name for name in plain if name.endswith(f".{key.lower()}")]:
            return f"did you mean '{owners[0]}'?"
        single = [actor for actor in self._actors() if actor in self.scope.entities]
        own = [f"{actor}.{name}" for actor in single for name, kind in SIGNALS.items() if kind.actors == 1]
        return suggest(typed, [*plain, *own, *self.scope.properties])

    def _compare(self, operator: Operator, left: Term, right: Term) -> Expression:
        if left.sort is right.sort is Sort.NUMBER:
            if left.unit and right.unit and left.unit.dimension != right.unit.dimension:
                return super()._compare(operator, left, right)
            left, right = _in_si(left, right.unit), _in_si(right, left.unit)
        return super()._compare(operator, left, right)

    def _in_one_unit(self, left: Term, right: Term) -> tuple[Term, Term]:
        """A sum with a signal is in the signal's unit, whichever comes first."""
        has_signal = any(name in self.parts for term in (left, right) for name in names_in(term.expression))
        if has_signal and left.unit and right.unit and left.unit.dimension == right.unit.dimension:
            left, right = _in_si(left, None), _in_si(right, None)
        return super()._in_one_unit(left, right)

    def _logic(self, node: Node) -> Term:
        for operand, following in pairwise(node.operands):
            if (sign := _open_prefix(operand)) and not source_of(following).lower().startswith(
                ("always", "eventually")
            ):
                fix = f"put parentheses around all that '{sign.word}' applies to"
                raise mistake(sign, f"it is not clear whether '{sign.word}' reaches past '{node.operators[0]}'; {fix}")
        return super()._logic(node)

    def _temporal(self, sign: Node, *operands: Term) -> Expression:
        if not self.is_requirement:
            fix = "write the condition alone, or use `after` and `delay`"
            raise mistake(sign, f"`when` looks at one moment, so it takes no '{sign.word}'; {fix}")
        start: Expression = Constant(0.0)
        end = None
        if bounds := sign.bounds:
            unit = find_unit(bounds.symbol or "s")
            start = self._seconds(bounds.start, unit)
            end = None if source_of(bounds.end).lower() == "inf" else self._seconds(bounds.end, unit)
        conditions = tuple(self.expect(operand, Sort.TRUTH) for operand in operands)
        return self._part(Timed(sign.word.lower(), conditions, start, end, place_of(bounds or sign)))

    def _seconds(self, node: Node, bare_unit: Unit | None) -> Expression:
        term = self.term(node)
        if any(name in self.parts for name in names_in(self.expect(term, Sort.NUMBER))):
            raise mistake(node, "a bound cannot read a signal; write a time, or a property")
        if term.unit and term.unit.si != UNITS["s"]:
            raise mistake(node, f"a bound is a time; {unit_advice(UNITS['s'])}")
        return _in_si(term, bare_unit).expression


def _in_si(term: Term, bare_unit: Unit | None) -> Term:
    unit = term.unit or bare_unit
    return replace(converted(term, unit, unit.si), unit=unit.si) if unit else term


def _form(name: str, actor: str | None) -> str:
    other = actor if actor and actor != _EGO else "front"
    return (name, f"{actor or _EGO}.{name}", f"{name}({other})")[SIGNALS[name].actors]


def _open_prefix(node: Node) -> Node | None:
    """The `always` or `eventually` that ends this operand, if no parentheses follow it."""
    while rule_of(node) != "Negation":
        node = node.operands[-1]
    operand = node.operand
    while len(getattr(operand, "operands", ())) == 1 or rule_of(operand) == "Signed":
        operand = operand.operand if rule_of(operand) == "Signed" else operand.operands[0]
    signs = [prefix for prefix in node.prefixes if prefix.word.lower() != "not"]
    return signs[-1] if signs and rule_of(operand) != "Bracket" else None
