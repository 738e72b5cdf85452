"""The constraints of a scenario's parameters, and its value sets, as requirements on the space that is searched."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from anticarla_ros.model import (
    Choice,
    Constant,
    Distribution,
    Expression,
    Operation,
    Operator,
    Requirement,
    Value,
    Variable,
)
from anticarla_ros.openscenario.expressions import ExpressionError, Term, as_number, evaluate, names_in, parse
from anticarla_ros.openscenario.nodes import Node, Reading
from anticarla_ros.openscenario.parameters import RULES, constraints_of, constraints_text, is_lawful, values_of

PREFIX = "story."
"""Before a parameter's name, in a scene's values."""

_MAX_TABLE = 20_000
_MAX_TERMS = 400
_OPERATORS = {
    each.value: each for each in Operator if each.name in {"ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "NEGATE", "ABS"}
}


class Constraints:
    """`fixed` and `varied` replace the declarations' defaults."""

    def __init__(
        self, declarations: Mapping[str, Node], fixed: Mapping[str, Value], varied: Mapping[str, Distribution]
    ) -> None:
        self._declarations, self._fixed, self._varied = declarations, fixed, varied
        self._reads: dict[str, set[str]] = {}
        """Each parameter that a parameter's value depends on, itself included."""
        for name, node in declarations.items():
            spread = varied.get(name)
            texts = spread.options if isinstance(spread, Choice) else [] if spread else [self._text_of(name)]
            self._reads[name] = {name}.union(*(self._read_by(text, node) for text in texts))
        self._terms = 0
        self.requirements = tuple(self._requirements())

    def _text_of(self, name: str) -> Value:
        return self._fixed.get(name, self._declarations[name].element.get("value", ""))

    def _read_by(self, text: Value, node: Node) -> set[str]:
        return set().union(*(self._reads.get(name, ()) for name in names_in(_parsed(text, node))))

    def _requirements(self) -> Iterator[Requirement]:
        for name, node in self._declarations.items():
            bounds = [each for group in constraints_of(node) for each in group]
            needed = self._reads[name].union(*(self._read_by(each.element.get("value", ""), each) for each in bounds))
            names = [other for other in self._varied if other in needed]
            if not bounds or not names:
                continue
            options = [each.options if isinstance(each := self._varied[other], Choice) else () for other in names]
            if 0 < math.prod(map(len, options)) <= _MAX_TABLE:
                expression = self._tabulated(name, needed, names, list(product(*options)))
            else:
                expression = joined(Operator.OR, [self._group(name, group) for group in constraints_of(node)])
            if expression is not None:
                yield Requirement(expression, f"{name} {constraints_text(node)}", node.place.line or 0)

    def _tabulated(
        self, name: str, needed: set[str], names: Sequence[str], rows: Sequence[tuple[Value, ...]]
    ) -> Expression | None:
        broken = set()
        for row in rows:
            reading = Reading()
            nodes = {key: replace(node, reading=reading) for key, node in self._declarations.items() if key in needed}
            values = values_of(nodes, {**self._fixed, **dict(zip(names, row, strict=True))}, {})
            if not is_lawful(nodes[name], name, values):
                broken.add(row)
        if not broken:
            return None
        node = self._declarations[name]
        if len(broken) == len(rows):
            raise node.mistake(
                f"{name} must be {constraints_text(node)}, but no value that it is given is; change them"
            )
        return Operation(Operator.NOT, (one_of(names, [row for row in rows if row in broken]),))

    def _group(self, name: str, group: Sequence[Node]) -> Expression:
        tests: list[Expression] = []
        for each in group:
            self._terms = 0
            sides = Term(f"${name}"), _parsed(each.element.get("value", ""), each)
            tests.append(Operation(each.word("rule", RULES), tuple(self._arithmetic(side, each) for side in sides)))
        return joined(Operator.AND, tests)

    def _arithmetic(self, term: Term, constraint: Node) -> Expression:
        """With varied parameters as its only variables."""
        reads, name = set[str]().union(*(self._reads.get(name, ()) for name in names_in(term))), term.name[1:]
        self._terms += 1
        if reads.isdisjoint(self._varied):
            values = values_of({key: node for key, node in self._declarations.items() if key in reads}, self._fixed, {})
            try:
                return Constant(as_number(evaluate(term, values)))
            except ExpressionError as error:
                raise constraint.mistake(str(error)) from None
        if term.name.startswith("$") and name in self._varied:
            return Variable(PREFIX + name)
        if term.name.startswith("$") and self._terms < _MAX_TERMS:
            return self._arithmetic(_parsed(self._text_of(name), constraint), constraint)
        if term.name not in _OPERATORS or self._terms > _MAX_TERMS:
            what = f"that reads a range through '{term.name}'" if self._terms < _MAX_TERMS else "that is so long"
            raise constraint.unsupported(what, f"give {min(reads & self._varied.keys())} a list of values")
        return Operation(_OPERATORS[term.name], tuple(self._arithmetic(each, constraint) for each in term.operands))


def one_of(names: Sequence[str], rows: Sequence[Sequence[Value]]) -> Expression:
    """Holds if the parameters have the values of one of the rows."""

    def equal(name: str, value: Value) -> Expression:
        return Operation(Operator.EQUAL, (Variable(PREFIX + name), Constant(value)))

    return joined(Operator.OR, [joined(Operator.AND, list(map(equal, names, row))) for row in rows])


def joined(operator: Operator, parts: Sequence[Expression]) -> Expression:
    """As a balanced tree, which stays shallow."""
    if len(parts) == 1:
        return parts[0]
    return Operation(operator, (joined(operator, parts[: len(parts) // 2]), joined(operator, parts[len(parts) // 2 :])))


def _parsed(text: Value, node: Node) -> Term:
    try:
        return parse(text) if isinstance(text, str) else Term("", value=text)
    except ExpressionError as error:
        raise node.mistake(f'value="{text!s:.80}" in <{node.tag}>: {error}') from None
