"""From a condition or a sum to an expression, with its types checked and its units made to agree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from itertools import pairwise

from anticarla_ros.model import Constant, Expression, Operation, Operator, Requirement, Variable, suggest
from anticarla_ros.sdl.arithmetic import bind as bind  # noqa: PLC0414
from anticarla_ros.sdl.arithmetic import names_in as names_in  # noqa: PLC0414
from anticarla_ros.sdl.properties import FREE_ENTITIES, Type
from anticarla_ros.sdl.quantities import number_of, unit_advice, unit_of
from anticarla_ros.sdl.scope import Scope
from anticarla_ros.sdl.syntax import Node, mistake, place_of, rule_of, source_of, text_of
from anticarla_ros.sdl.tokens import tokens_of
from anticarla_ros.sdl.units import UNITS, Unit
from anticarla_ros.signals import SIGNALS

MAX_CONDITION_TOKENS = 400

_KMH_PER_MPS = Constant(3.6)
NO_SIGNALS = "only `when` and `that` read signals, so use a property or a number here"
DISTRIBUTIONS = ("uniform", "integer", "normal", "choice")


class Sort(Enum):
    NUMBER = "a number"
    WORD = "a word"
    TRUTH = "a condition"


@dataclass(frozen=True)
class Term:
    """A part of a condition. A bare number has no `unit`, and takes that of whatever it meets."""

    node: Node
    expression: Expression
    sort: Sort
    unit: Unit | None = None
    unit_is_written: bool = False


def read_requirement(node: Node, scope: Scope) -> Requirement:
    """Its variables are any properties, the fixed ones too."""
    check_length(node, node.condition)
    checker = Checker(scope)
    expression = checker.expect(checker.term(node.condition), Sort.TRUTH)
    scope.check_expansion(expression, node)
    return Requirement(expression, source_of(node.condition), place_of(node).line or 0)


def check_length(line: Node, node: Node) -> None:
    if sum(1 for _ in tokens_of(source_of(node))) > MAX_CONDITION_TOKENS:
        raise mistake(line, f"this is longer than the limit of {MAX_CONDITION_TOKENS} words and signs; split it")


@dataclass(frozen=True)
class Checker:
    """Reads properties. Unless it is `strict`, properties of unlike units meet as plain numbers."""

    scope: Scope
    strict: bool = False

    def term(self, node: Node) -> Term:
        readers: dict[str, Callable[[Node], Term]] = {
            "Implication": self._logic,
            "Disjunction": self._logic,
            "Conjunction": self._logic,
            "Until": self._until,
            "Negation": self._negation,
            "Comparison": self._comparison,
            "Sum": self._arithmetic,
            "Product": self._arithmetic,
            "Signed": self._signed,
            "Bracket": self._bracket,
            "Reference": self._reference,
            "Number": _number,
            "Call": self._call,
            "Literal": self._literal,
        }
        while len(getattr(node, "operands", ())) == 1:
            node = node.operands[0]
        return readers[rule_of(node)](node)

    def expect(self, term: Term, sort: Sort) -> Expression:
        if term.sort is sort:
            return term.expression
        typed = source_of(term.node)
        if rule_of(term.node) == "Literal" and text_of(term.node).isdecimal():
            raise mistake(term.node, f"{typed} is a word where {sort.value} must stand; remove the quotes")
        if rule_of(term.node) == "Literal" and typed.lower() in {"true", "false"}:
            raise mistake(term.node, f"'{typed}' cannot stand here; write a comparison, and 1 or 0 for a switch")
        if rule_of(term.node) == "Literal":
            raise mistake(term.node, f"{typed} is not a property; {self._nearest(text_of(term.node))}")
        fixes = {Sort.TRUTH: "compare it with a value", Sort.NUMBER: "compare words with == or != only"}
        fix = "join conditions with and, or, implies" if term.sort is Sort.TRUTH else fixes.get(sort, "write a word")
        raise mistake(term.node, f"`{typed}` is {term.sort.value} where {sort.value} must stand; {fix}")

    def _logic(self, node: Node) -> Term:
        operator = Operator(node.operators[0].lower())
        operands = [self.expect(self.term(operand), Sort.TRUTH) for operand in node.operands]
        return Term(node, _join(operator, operands), Sort.TRUTH)

    def _until(self, node: Node) -> Term:
        *firsts, result = (self.term(operand) for operand in node.operands)
        for link, first in zip(reversed(node.links), reversed(firsts), strict=True):
            result = Term(node, self._temporal(link, first, result), Sort.TRUTH)
        return result

    def _negation(self, node: Node) -> Term:
        term = self.term(node.operand)
        for prefix in reversed(node.prefixes):
            if prefix.word.lower() == "not":
                term = Term(node, Operation(Operator.NOT, (self.expect(term, Sort.TRUTH),)), Sort.TRUTH)
            else:
                term = Term(node, self._temporal(prefix, term), Sort.TRUTH)
        return term

    def _temporal(self, sign: Node, *_operands: Term) -> Expression:
        raise mistake(sign, f"'{sign.word}' stands only in an `expect`; move it there, or remove it")

    def _signed(self, node: Node) -> Term:
        term = self.term(node.operand)
        for _ in node.prefixes:
            operand = self.expect(term, Sort.NUMBER)
            if isinstance(operand, Constant):
                term = replace(term, node=node, expression=Constant(-float(operand.value)))
            else:
                term = replace(term, node=node, expression=Operation(Operator.NEGATE, (operand,)))
        return term

    def _bracket(self, node: Node) -> Term:
        term = self.term(node.inner)
        if not node.absolute:
            return term
        return replace(term, node=node, expression=Operation(Operator.ABS, (self.expect(term, Sort.NUMBER),)))

    def _reference(self, node: Node) -> Term:
        typed = f"{node.entity}.{node.name}"
        name = self.scope.find(typed)
        if name is None:
            fix = NO_SIGNALS if node.name.lower() in SIGNALS else self._nearest(typed)
            raise mistake(node, f"there is no property '{typed}'; {fix}")
        self.scope.check_readable(name, node, needs_value=self.strict)
        prop, statement = self.scope.properties[name], self.scope.stated.get(name)
        is_named_route = prop.type is Type.ROUTE and statement and isinstance(statement.values[0], str)
        if prop.is_number or (prop.type is Type.ROUTE and not is_named_route):
            return Term(node, Variable(name), Sort.NUMBER, self.scope.unit_of(name))
        return Term(node, Variable(name), Sort.WORD)

    def _call(self, node: Node) -> Term:
        if node.name.lower() in DISTRIBUTIONS:
            fix = f"name it first, as in `let {{ x: {source_of(node)} }}`, and write let.x here"
            raise mistake(node, f"a distribution must be a property's whole value; {fix}")
        if node.name.lower() in SIGNALS:
            raise mistake(node, f"{node.name} is a signal; {NO_SIGNALS}")
        raise mistake(node, f"'{node.name}' is no function; there is only abs(), and '*' multiplies")

    def _literal(self, node: Node) -> Term:
        return Term(node, Constant(text_of(node)), Sort.WORD)

    def _nearest(self, typed: str) -> str:
        properties = self.scope.properties
        owners = [name for name in properties if name.lower().endswith(f".{typed.lower()}")]
        stated = [name for name in owners if name in self.scope.stated]
        if owners:
            return f"did you mean '{(stated or owners)[0]}'?"
        advice = suggest(typed, [*self.scope.stated, *properties])
        entity, _, key = typed.partition(".")
        is_undeclared = entity.lower() in FREE_ENTITIES and not advice.startswith(f"did you mean '{entity.lower()}.")
        return f"declare it, as in `{entity} {{ {key}: uniform(1, 2) }}`" if key and is_undeclared else advice

    def _comparison(self, node: Node) -> Term:
        """`a < b < c` means `a < b and b < c`."""
        pairs = pairwise(self.term(operand) for operand in node.operands)
        links = [self._compare(Operator(sign), *pair) for sign, pair in zip(node.operators, pairs, strict=True)]
        return Term(node, _join(Operator.AND, links), Sort.TRUTH)

    def _compare(self, operator: Operator, left: Term, right: Term) -> Expression:
        if operator in {Operator.EQUAL, Operator.UNEQUAL} and left.sort is right.sort is Sort.WORD:
            return Operation(operator, (self._spelt(left, right), self._spelt(right, left)))
        left, right = self._in_one_unit(left, right)
        return Operation(operator, (left.expression, right.expression))

    def _spelt(self, term: Term, other: Term) -> Expression:
        """A word as the property that it is compared with spells it."""
        if isinstance(term.expression, Variable):
            return term.expression
        typed = text_of(term.node)
        if not isinstance(other.expression, Variable):
            raise mistake(term.node, f"'{typed}' is not a property; {self._nearest(typed)}")
        name = other.expression.name
        stated = [str(word) for word in getattr(self.scope.stated.get(name), "values", [typed])]
        # A scene that was written from one draw keeps its formulas, though each choice has become one word.
        words = self.scope.properties[name].words or ([*stated, typed] if self.strict and len(stated) == 1 else stated)
        word = typed if typed in words else next((word for word in words if word.casefold() == typed.casefold()), None)
        if word is None:
            raise mistake(term.node, f"{name} is never '{typed}'; {suggest(typed, words)}")
        return Constant(word)

    def _arithmetic(self, node: Node) -> Term:
        result = self.term(node.operands[0])
        for sign, operand in zip(node.operators, node.operands[1:], strict=True):
            operator, left, right = Operator(sign), result, self.term(operand)
            if operator in {Operator.ADD, Operator.SUBTRACT}:
                left, right = self._in_one_unit(left, right)
                unit = left.unit or right.unit
            else:
                unit = _product_unit(operator, left, right)
                unit = unit.without_per_cent if unit and self.strict else unit
            operands = (self.expect(left, Sort.NUMBER), self.expect(right, Sort.NUMBER))
            is_written = left.unit_is_written or right.unit_is_written
            result = Term(node, Operation(operator, operands), Sort.NUMBER, unit, is_written)
        return result

    def _in_one_unit(self, left: Term, right: Term) -> tuple[Term, Term]:
        """Properties of unlike units meet as plain numbers, as in `fog + vehicles`; a unit that is written must fit."""
        for term in (left, right):
            self.expect(term, Sort.NUMBER)
        if left.unit is None or right.unit is None:
            return left, right
        if left.unit.dimension == right.unit.dimension:
            if isinstance(left.expression, Constant):
                return converted(left, left.unit, right.unit), right
            return left, converted(right, right.unit, left.unit)
        if self.strict or left.unit_is_written or right.unit_is_written:
            blames_left = left.unit_is_written and not right.unit_is_written
            wrong, other = (left, right.unit) if blames_left else (right, left.unit)
            raise mistake(wrong.node, f"the unit of `{source_of(wrong.node)}` does not fit here; {unit_advice(other)}")
        return replace(left, unit=None), replace(right, unit=None)


def _number(node: Node) -> Term:
    unit = unit_of(node.unit) if node.unit else None
    return Term(node, Constant(number_of(node)), Sort.NUMBER, unit, unit_is_written=unit is not None)


def _join(operator: Operator, operands: list[Expression]) -> Expression:
    """Groups to the right, as `implies` needs."""
    return reduce(lambda rest, first: Operation(operator, (first, rest)), reversed(operands))


def converted(term: Term, unit: Unit, to: Unit) -> Term:
    if unit == to:
        return term
    if isinstance(term.expression, Constant):
        return replace(term, expression=Constant(unit.convert(float(term.expression.value), to)), unit=to)
    operator, factor = Operator.MULTIPLY, unit.convert(1, to)
    if factor < 1:
        operator, factor = Operator.DIVIDE, to.convert(1, unit)
    return replace(term, expression=Operation(operator, (term.expression, Constant(factor))), unit=to)


def _product_unit(operator: Operator, left: Term, right: Term) -> Unit | None:
    """Whoever converts a speed by hand, with 3.6, has changed its unit; it must not be converted once more."""
    factors = {(left.unit, right.expression), (right.unit, left.expression)}
    if operator is Operator.MULTIPLY and (UNITS["m/s"], _KMH_PER_MPS) in factors:
        return UNITS["km/h"]
    if operator is Operator.DIVIDE and (left.unit, right.expression) == (UNITS["km/h"], _KMH_PER_MPS):
        return UNITS["m/s"]
    if operator is Operator.DIVIDE and right.expression == Constant(0):
        raise mistake(right.node, "this divides by zero; change the divisor")
    if left.unit is None and right.unit is None:
        return None
    first, second = left.unit or Unit(), right.unit or Unit()
    return first * second if operator is Operator.MULTIPLY else first / second
