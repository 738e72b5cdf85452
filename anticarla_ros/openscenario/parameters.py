"""Declarations of parameters, their types and their constraints."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from anticarla_ros.model import Operator, Value, suggest
from anticarla_ros.openscenario.expressions import (
    ExpressionError,
    Scalar,
    as_boolean,
    as_number,
    as_text,
    as_whole,
    evaluate,
    parse,
)
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.story.triggers import compare

MAX_DECLARATIONS = 1000
RULES: Mapping[str, Operator] = {
    "lessThan": Operator.LESS,
    "lessOrEqual": Operator.AT_MOST,
    "equalTo": Operator.EQUAL,
    "notEqualTo": Operator.UNEQUAL,
    "greaterOrEqual": Operator.AT_LEAST,
    "greaterThan": Operator.GREATER,
}
TYPES: Mapping[str, Callable[[Scalar], Scalar]] = {
    "double": as_number,
    **dict.fromkeys(("int", "integer", "unsignedInt", "unsignedShort"), as_whole),
    "boolean": as_boolean,
    **dict.fromkeys(("string", "dateTime"), as_text),
}


def declarations_of(owner: Node) -> dict[str, Node]:
    """By name. Files of version 1.0 may put a `$` before it."""
    declarations: dict[str, Node] = {}
    for node in (each for block in owner.all("ParameterDeclarations") for each in block.all("ParameterDeclaration")):
        name = name_in(node, "name")
        if name in declarations and declarations[name].element.attrib == node.element.attrib and not len(node.element):
            node.skip()
            continue
        if name in declarations:
            raise node.mistake(f"'{name}' is already declared on line {declarations[name].place.line}; keep one")
        if len(declarations) == MAX_DECLARATIONS:
            raise node.mistake(f"there are more than the limit of {MAX_DECLARATIONS} parameters; drop some")
        declarations[name] = node
    return declarations


def name_in(node: Node, attribute: str) -> str:
    """The name of a parameter, where it does not stand for the parameter's value."""
    if not node.has(attribute):
        return node.text(attribute)
    return node.element.attrib[attribute].strip().removeprefix("$")


def declared_in(declarations: Collection[str], node: Node, attribute: str) -> str:
    if (name := name_in(node, attribute)) not in declarations:
        raise node.mistake(f"no parameter '{name}' is declared; {suggest(name, declarations)}")
    return name


def values_of(
    declarations: Mapping[str, Node], given: Mapping[str, Scalar], outer: Mapping[str, Scalar]
) -> dict[str, Scalar]:
    """From the top, each with the values before it. What is `given` replaces a default."""
    values = dict(outer)
    for name, node in declarations.items():
        convert = node.word("parameterType", TYPES)
        if name not in given:
            values[name] = replace(node, parameters=values).get("value", convert)
            continue
        node.skip("value")
        try:
            value = given[name]
            values[name] = convert(evaluate(parse(value), values) if isinstance(value, str) else value)
        except ExpressionError as error:
            raise node.mistake(f"the value that is given for '{name}' does not fit: {error}") from None
    return values


def with_parameters(owner: Node, given: Mapping[str, Scalar] | None = None) -> Node:
    """The element, seeing the parameters that it declares. Raises `InputError` if one breaks its constraints."""
    if not (declarations := declarations_of(owner)):
        return owner
    values = values_of(declarations, given or {}, owner.parameters)
    for name, node in declarations.items():
        if not is_lawful(node, name, values):
            raise node.mistake(f"{name} is {as_text(values[name])}, but must be {constraints_text(node)}; change it")
    return replace(owner, parameters=values)


def constraints_of(declaration: Node) -> list[list[Node]]:
    """All constraints of one group must hold."""
    groups = declaration.all("ConstraintGroup")
    return [list(group.all("ValueConstraint")) for group in groups if group.child("ValueConstraint")]


def constraints_text(declaration: Node) -> str:
    groups = constraints_of(declaration)
    return " or ".join(
        " and ".join(f"{each.word('rule', RULES).value} {each.element.get('value')}" for each in group)
        for group in groups
    )


def is_lawful(declaration: Node, name: str, values: Mapping[str, Scalar]) -> bool:
    groups = constraints_of(replace(declaration, parameters=values))
    results = [[meets(values[name], constraint) for constraint in group] for group in groups]
    return not groups or any(map(all, results))


def meets(value: Scalar, test: Node) -> bool:
    """Whether the value stands to the element's `value` as its `rule` says. Texts that are numbers count as those."""
    rule, bound = test.word("rule", RULES), test.get("value", like(value))
    with suppress(ExpressionError):
        return compare(as_number(value), rule, as_number(bound))
    return compare(plain(value), rule, plain(bound))


def like(value: Scalar) -> Callable[[Scalar], Scalar]:
    """Converts to the type of this value."""
    return as_boolean if isinstance(value, bool) else as_text if isinstance(value, str) else as_number


def plain(value: Scalar) -> Value:
    """True and false as words."""
    return as_text(value) if isinstance(value, bool) else value
