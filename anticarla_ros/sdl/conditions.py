"""From a `require` line to an expression, with its types checked and its units made to agree."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from itertools import pairwise

from anticarla_ros.model import Constant, Expression, Operation, Operator, Requirement, Values, Variable, suggest
from anticarla_ros.sdl.properties import Property, Type
from anticarla_ros.sdl.quantities import number_of, unit_advice, unit_of
from anticarla_ros.sdl.statements import Statement
from anticarla_ros.sdl.syntax import Node, mistake, place_of, rule_of, source_of, text_of
from anticarla_ros.sdl.tokens import tokens_of
from anticarla_ros.sdl.units import UNITS, Unit

MAX_CONDITION_TOKENS = 400

_KMH_PER_MPS = Constant(3.6)


class _Sort(Enum):
    NUMBER = "a number"
    WORD = "a word"
    TRUTH = "a condition"


@dataclass(frozen=True)
class _Term:
    """A part of a condition. A bare number has no `unit`, and takes that of whatever it meets."""

    node: Node
    expression: Expression
    sort: _Sort
    unit: Unit | None = None
    unit_is_written: bool = False


def read_requirement(node: Node, properties: Mapping[str, Property], stated: Mapping[str, Statement]) -> Requirement:
    """Its variables are any properties, the fixed ones too."""
    text = source_of(node.condition)
    if sum(1 for _ in tokens_of(text)) > MAX_CONDITION_TOKENS:
        raise mistake(node, f"this is longer than the limit of {MAX_CONDITION_TOKENS} words and signs; split it")
    checker = _Checker(properties, stated)
    return Requirement(checker.expect(checker.term(node.condition), _Sort.TRUTH), text, place_of(node).line or 0)


def names_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Variable):
        yield expression.name
    elif isinstance(expression, Operation):
        for operand in expression.operands:
            yield from names_in(operand)


def bind(expression: Expression, values: Values) -> Expression:
    """The expression with constants in place of the variables that have a value."""
    if isinstance(expression, Variable) and expression.name in values:
        return Constant(values[expression.name])
    if isinstance(expression, Operation):
        return Operation(expression.operator, tuple(bind(operand, values) for operand in expression.operands))
    return expression


@dataclass(frozen=True)
class _Checker:
    properties: Mapping[str, Property]
    stated: Mapping[str, Statement]

    def term(self, node: Node) -> _Term:
        readers: dict[str, Callable[[Node], _Term]] = {
            "Implication": self._logic,
            "Disjunction": self._logic,
            "Conjunction": self._logic,
            "Negation": self._prefixed,
            "Comparison": self._comparison,
            "Sum": self._arithmetic,
            "Product": self._arithmetic,
            "Signed": self._prefixed,
            "Bracket": self._bracket,
            "Reference": self._reference,
            "Number": _number,
            "Literal": _word,
        }
        while len(getattr(node, "operands", ())) == 1:
            node = node.operands[0]
        return readers[rule_of(node)](node)

    def expect(self, term: _Term, sort: _Sort) -> Expression:
        if term.sort is sort:
            return term.expression
        typed = source_of(term.node)
        if rule_of(term.node) == "Literal" and text_of(term.node).isdecimal():
            raise mistake(term.node, f"{typed} is a word where {sort.value} must stand; remove the quotes")
        if rule_of(term.node) == "Literal":
            raise mistake(term.node, f"{typed} is not a property; {self._nearest(text_of(term.node))}")
        fixes = {_Sort.TRUTH: "compare it with a value", _Sort.NUMBER: "compare words with == or != only"}
        fix = "join conditions with and, or, implies" if term.sort is _Sort.TRUTH else fixes.get(sort, "write a word")
        raise mistake(term.node, f"`{typed}` is {term.sort.value} where {sort.value} must stand; {fix}")

    def _logic(self, node: Node) -> _Term:
        operator = Operator(node.operators[0].lower())
        operands = [self.expect(self.term(operand), _Sort.TRUTH) for operand in node.operands]
        return _Term(node, _join(operator, operands), _Sort.TRUTH)

    def _prefixed(self, node: Node) -> _Term:
        term = self.term(node.operand)
        operator, sort = (Operator.NOT, _Sort.TRUTH) if rule_of(node) == "Negation" else (Operator.NEGATE, _Sort.NUMBER)
        for _ in node.prefixes:
            operand = self.expect(term, sort)
            if isinstance(operand, Constant):
                term = replace(term, node=node, expression=Constant(-float(operand.value)))
            else:
                term = replace(term, node=node, expression=Operation(operator, (operand,)))
        return term

    def _bracket(self, node: Node) -> _Term:
        term = self.term(node.inner)
        if not node.absolute:
            return term
        return replace(term, node=node, expression=Operation(Operator.ABS, (self.expect(term, _Sort.NUMBER),)))

    def _reference(self, node: Node) -> _Term:
        typed = f"{node.entity}.{node.name}"
        name = next((name for name in self.properties if name.casefold() == typed.casefold()), None)
        if name is None:
            raise mistake(node, f"there is no property '{typed}'; {self._nearest(typed)}")
        prop = self.properties[name]
        is_named_route = (
            prop.type is Type.ROUTE and name in self.stated and isinstance(self.stated[name].values[0], str)
        )
        if prop.is_number or (prop.type is Type.ROUTE and not is_named_route):
            return _Term(node, Variable(name), _Sort.NUMBER, UNITS[prop.unit])
        return _Term(node, Variable(name), _Sort.WORD)

    def _nearest(self, typed: str) -> str:
        owners = [name for name in self.properties if name.endswith(f".{typed.lower()}")]
        return f"did you mean '{owners[0]}'?" if owners else suggest(typed, [*self.stated, *self.properties])

    def _comparison(self, node: Node) -> _Term:
        """`a < b < c` means `a < b and b < c`."""
        pairs = pairwise(self.term(operand) for operand in node.operands)
        links = [self._compare(Operator(sign), *pair) for sign, pair in zip(node.operators, pairs, strict=True)]
        return _Term(node, _join(Operator.AND, links), _Sort.TRUTH)

    def _compare(self, operator: Operator, left: _Term, right: _Term) -> Expression:
        if operator in {Operator.EQUAL, Operator.UNEQUAL} and left.sort is right.sort is _Sort.WORD:
            return Operation(operator, (self._spelt(left, right), self._spelt(right, left)))
        left, right = self._in_one_unit(left, right)
        return Operation(operator, (left.expression, right.expression))

    def _spelt(self, term: _Term, other: _Term) -> Expression:
        """A word as the property that it is compared with spells it."""
        if isinstance(term.expression, Variable):
            return term.expression
        typed = text_of(term.node)
        if not isinstance(other.expression, Variable):
            raise mistake(term.node, f"'{typed}' is not a property; {self._nearest(typed)}")
        name = other.expression.name
        words = self.properties[name].words or [str(word) for word in getattr(self.stated.get(name), "values", [typed])]
        word = typed if typed in words else next((word for word in words if word.casefold() == typed.casefold()), None)
        if word is None:
            raise mistake(term.node, f"{name} is never '{typed}'; {suggest(typed, words)}")
        return Constant(word)

    def _arithmetic(self, node: Node) -> _Term:
        result = self.term(node.operands[0])
        for sign, operand in zip(node.operators, node.operands[1:], strict=True):
            operator, left, right = Operator(sign), result, self.term(operand)
            if operator in {Operator.ADD, Operator.SUBTRACT}:
                left, right = self._in_one_unit(left, right)
                unit = left.unit or right.unit
            else:
                unit = _product_unit(operator, left, right)
            operands = (self.expect(left, _Sort.NUMBER), self.expect(right, _Sort.NUMBER))
            is_written = left.unit_is_written or right.unit_is_written
            result = _Term(node, Operation(operator, operands), _Sort.NUMBER, unit, is_written)
        return result

    def _in_one_unit(self, left: _Term, right: _Term) -> tuple[_Term, _Term]:
        """Properties of unlike units meet as plain numbers, as in `fog + vehicles`; a unit that is written must fit."""
        for term in (left, right):
            self.expect(term, _Sort.NUMBER)
        if left.unit is None or right.unit is None:
            return left, right
        if left.unit.dimension == right.unit.dimension:
            if isinstance(left.expression, Constant):
                return _converted(left, left.unit, right.unit), right
            return left, _converted(right, right.unit, left.unit)
        if left.unit_is_written or right.unit_is_written:
            wrong, other = (right, left.unit) if right.unit_is_written else (left, right.unit)
            raise mistake(wrong.node, f"the unit of `{source_of(wrong.node)}` does not fit here; {unit_advice(other)}")
        return replace(left, unit=None), replace(right, unit=None)


def _number(node: Node) -> _Term:
    unit = unit_of(node.unit) if node.unit else None
    return _Term(node, Constant(number_of(node)), _Sort.NUMBER, unit, unit_is_written=unit is not None)


def _word(node: Node) -> _Term:
    return _Term(node, Constant(text_of(node)), _Sort.WORD)


def _join(operator: Operator, operands: list[Expression]) -> Expression:
    """Groups to the right, as `implies` needs."""
    return reduce(lambda rest, first: Operation(operator, (first, rest)), reversed(operands))


def _converted(term: _Term, unit: Unit, to: Unit) -> _Term:
    if unit == to:
        return term
    if isinstance(term.expression, Constant):
        return replace(term, expression=Constant(unit.convert(float(term.expression.value), to)), unit=to)
    operator, factor = Operator.MULTIPLY, unit.convert(1, to)
    if factor < 1:
        operator, factor = Operator.DIVIDE, to.convert(1, unit)
    return replace(term, expression=Operation(operator, (term.expression, Constant(factor))), unit=to)


def _product_unit(operator: Operator, left: _Term, right: _Term) -> Unit | None:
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
