"""Relations between settings or between variables. They are written as Python, and translated but never run."""

import ast
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

from anticarla_ros.model import Place
from anticarla_ros.rules.constraint import COMPARISONS, Value

_OPERATORS: Mapping[type[ast.AST], Callable[..., Any]] = {
    ast.Lt: COMPARISONS["<"],
    ast.LtE: COMPARISONS["<="],
    ast.Eq: COMPARISONS["=="],
    ast.NotEq: COMPARISONS["!="],
    ast.GtE: COMPARISONS[">="],
    ast.Gt: COMPARISONS[">"],
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.USub: operator.neg,
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.Not: operator.invert,
}


@dataclass(frozen=True)
class Relation:
    """`expression` holds at all times between `settings`, which may be variables instead.

    A setting that no rule sets may take any value. If the relation is `enforced`, the stack itself then keeps to it.
    """

    name: str
    expression: str
    settings: frozenset[str]
    yields: str | None
    place: Place
    enforced: bool = False


def tied(web: Iterable[Relation]) -> frozenset[str]:
    return frozenset().union(*(relation.settings for relation in web))


def webs_of(relations: Iterable[Relation]) -> list[tuple[Relation, ...]]:
    """The relations, grouped so that no two groups share a name. The last group holds the last relation."""
    webs: list[tuple[Relation, ...]] = []
    for relation in relations:
        linked = [web for web in webs if relation.settings & tied(web)]
        joined = (*(member for web in linked for member in web), relation)
        webs = [*(web for web in webs if web not in linked), joined]
    return webs


def translate(expression: str, setting: Callable[[str], Any], constant: Callable[[Value], Any]) -> Any:
    """The expression over whatever the two functions give for names and constants. Raises `SyntaxError`."""

    def walk(node: ast.expr) -> Any:
        match node:
            case ast.Name() | ast.Attribute():
                return setting(ast.unparse(node).lower())
            case ast.Constant(value=bool() | int() | float() | str() as value):
                return constant(value)
            case ast.UnaryOp() if type(node.op) in _OPERATORS:
                return _OPERATORS[type(node.op)](walk(node.operand))
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return _OPERATORS[type(node.op)](walk(node.left), walk(node.right))
            case ast.BoolOp():
                return reduce(_OPERATORS[type(node.op)], map(walk, node.values))
            case ast.Compare() if all(type(sign) in _OPERATORS for sign in node.ops):
                steps = zip(node.ops, pairwise(map(walk, [node.left, *node.comparators])), strict=True)
                return reduce(operator.and_, (_OPERATORS[type(sign)](*sides) for sign, sides in steps))
        raise SyntaxError(f"'{ast.unparse(node)}' is not allowed")

    return walk(ast.parse(expression, mode="eval").body)


def mixed_units(expression: str, units: Mapping[str, str]) -> set[str]:
    """Unlike units that are compared or summed, if there are any. A product may be a conversion, so it has none."""

    def units_in(node: ast.AST) -> set[str]:
        if isinstance(node, ast.Name | ast.Attribute):
            return {units[ast.unparse(node).lower()]} - {""}
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
            return set()
        return set().union(*map(units_in, ast.iter_child_nodes(node)))

    comparisons = (node for node in ast.walk(ast.parse(expression, mode="eval")) if isinstance(node, ast.Compare))
    return next((found for found in map(units_in, comparisons) if len(found) > 1), set())


def mentions(expression: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names of settings in an expression, and its quoted words. Raises `SyntaxError`."""
    nodes = list(ast.walk(ast.parse(expression, mode="eval")))
    prefixes = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    names = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute) and node not in prefixes)
    words = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return frozenset(ast.unparse(node).lower() for node in names), frozenset(word.lower() for word in words)
