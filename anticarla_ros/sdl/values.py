"""Reads a property's value, which may be computed from others, and gives `let` and `stack` their types."""

import math
from dataclasses import replace
from functools import partial

from anticarla_ros.model import (
    Choice,
    Constant,
    Distribution,
    Expression,
    Integer,
    Operation,
    Operator,
    Parameter,
    Uniform,
    Variable,
)
from anticarla_ros.sdl.arithmetic import names_in, parts_of, range_of
from anticarla_ros.sdl.conditions import NO_SIGNALS, Checker, Sort, Term, check_length, converted
from anticarla_ros.sdl.properties import FREE_ENTITIES, Property, Type
from anticarla_ros.sdl.quantities import MAX_MAGNITUDE, unit_advice, unit_of
from anticarla_ros.sdl.scope import Scope
from anticarla_ros.sdl.statements import Statement, known_word, read_statement
from anticarla_ros.sdl.syntax import Node, mistake, place_of, references_in, rule_of, source_of, text_of
from anticarla_ros.sdl.units import UNITS, Unit, symbol_of
from anticarla_ros.signals import SIGNALS

FREE = Property("A free parameter.", low=-MAX_MAGNITUDE, high=MAX_MAGNITUDE)
SLACK = 1e-9
"""A computed number may pass a bound by this share of it, since converting units loses the last digits."""


def read_value(line: Node, name: str, scope: Scope) -> Statement:
    """The properties that it reads must be in the scope already."""
    is_free = scope.entities[name.partition(".")[0]] in FREE_ENTITIES
    if _is_computed(line.value, name, scope, is_free=is_free):
        return _computed(line, name, scope, is_free=is_free)
    is_word_for_number = scope.properties[name].is_number and not is_free and rule_of(line.value) == "Text"
    if is_word_for_number and (meant := scope.find(f"let.{text_of(line.value)}")):
        raise mistake(line.value, f"{name} cannot be {source_of(line.value)}; did you mean '{meant}'?")
    if rule_of(line.value) == "Draw" and line.value.name.lower() in SIGNALS:
        raise mistake(line.value, f"{line.value.name} is a signal; {NO_SIGNALS}")
    if is_free:
        scope.properties[name] = prop = _free_property(line.value, scope)
        scope.units[name] = UNITS[prop.unit] if prop.unit else None
    statement = read_statement(line, name, scope.properties[name], partial(_fold, scope))
    is_weather = name.startswith("weather.") or (_is_event(name, scope) and not name.endswith(".meet"))
    if scope.properties[name].unit == "%" and not is_weather:
        _check_share(line, statement)
    return statement


def _is_event(name: str, scope: Scope) -> bool:
    return scope.entities[name.partition(".")[0]] == "event"


def _check_share(line: Node, statement: Statement) -> None:
    has_unit = any(getattr(node, "unit", None) for node in (line.value, *getattr(line.value, "options", ())))
    if not has_unit and 0 < (most := statement.bounds[1]) <= 1:
        fix = f"write {100 * most:g} % for that share, or {most:g} % if you mean so little"
        raise mistake(line.value, f"{statement.parameter.name} is in per cent, so a bare {most:g} is ambiguous; {fix}")


def _is_computed(node: Node, name: str, scope: Scope, *, is_free: bool) -> bool:
    """A word such as `my-map.xodr` also parses as arithmetic."""
    if rule_of(node) != "Computed":
        return False
    owners = [reference.partition(".")[0] for reference in references_in(node)]
    prop = scope.properties[name]
    if is_free:
        return not _is_word(node)
    if prop.type is Type.ROUTE or (prop.type is Type.WORD and not name.endswith(".kind")):
        return any(scope.find_entity(owner, *FREE_ENTITIES) for owner in owners)
    return prop.is_number


def _is_word(node: Node) -> bool:
    """In `let` and `stack`, where no type is given. A word with a dot needs quotes."""
    return rule_of(node) == "Text" or (rule_of(node) == "Computed" and source_of(node).replace("-", "_").isidentifier())


def _term(scope: Scope, node: Node) -> Term:
    check_length(node, node)
    return Checker(scope, strict=True).term(node.sum)


def _fold(scope: Scope, node: Node) -> tuple[float, Unit | None]:
    term = _term(scope, node)
    expression = Checker(scope).expect(term, Sort.NUMBER)
    for name in names_in(expression):
        if len(set(scope.bounds(name))) > 1:
            fix = "sample a number in `let`, and compute this property from it, as in `let.share * lead.at`"
            raise mistake(node, f"a distribution takes fixed numbers, but {name} is sampled; {fix}")
    number, _ = range_of(expression, scope.bounds)
    if not abs(number) <= MAX_MAGNITUDE:
        raise mistake(node, f"this divides by zero, or is past the limit of {MAX_MAGNITUDE:g}; change it")
    return number, term.unit


def _free_property(value: Node, scope: Scope) -> Property:
    """Its unit is the first that is written. Bare numbers with no decimal point are whole, as a ROS parameter's are."""
    is_draw = rule_of(value) == "Draw"
    draw = value.name.lower() if is_draw else "choice"
    options = value.options if is_draw else [value]
    if draw == "choice" and any(map(_is_word, options)):
        return Property(FREE.meaning, Type.TEXT)
    units = [unit_of(value.unit)] if _has_unit(value) else []
    for option in options:
        if rule_of(option) == "Computed" and (unit := _fold(scope, option)[1]):
            units.append(unit)
        elif _has_unit(option):
            units.append(unit_of(option.unit))
    if units:
        return replace(FREE, unit=symbol_of(units[0]) or symbol_of(units[0].si) or "")
    are_whole = all(rule_of(option) == "Number" and option.digits.lstrip("+-").isdecimal() for option in options)
    return replace(FREE, type=Type.WHOLE) if draw == "integer" or (draw == "choice" and are_whole) else FREE


def _has_unit(node: Node) -> bool:
    return getattr(node, "unit", None) is not None


def _computed(line: Node, name: str, scope: Scope, *, is_free: bool) -> Statement:
    node = line.value
    if line.max_change:
        raise mistake(line.max_change, f"{name} is computed; put max_change on the parameters that it is computed from")
    term = _term(scope, node)
    if is_free:
        _adopt_type(term, name, scope)
    prop = scope.properties[name]
    if prop.is_number or prop.type is Type.ROUTE:
        expression = _in_unit(term, name, scope)
        distribution = _cover(expression, node, name, scope)
    else:
        expression = Checker(scope).expect(term, Sort.WORD)
        distribution = _words(expression, node, name, scope)
    scope.sizes[name] = scope.check_expansion(expression, node)
    return Statement(Parameter(name, distribution, prop.unit), False, place_of(line), expression, source_of(node))


def _adopt_type(term: Term, name: str, scope: Scope) -> None:
    if term.sort is Sort.WORD:
        scope.properties[name] = Property(FREE.meaning, Type.TEXT)
        return
    unit = term.unit if term.unit is None or symbol_of(term.unit) is not None else term.unit.si
    is_whole = unit in {None, Unit()} and _is_whole(term.expression, scope) and any(names_in(term.expression))
    scope.units[name] = unit
    symbol = symbol_of(unit) if unit else None
    scope.properties[name] = replace(FREE, unit=symbol or "", type=Type.WHOLE if is_whole else Type.NUMBER)


def _in_unit(term: Term, name: str, scope: Scope) -> Expression:
    Checker(scope).expect(term, Sort.NUMBER)
    own = scope.unit_of(name)
    if term.unit is None or own is None:
        return term.expression
    if term.unit.dimension != own.dimension:
        problem = f"`{source_of(term.node)}` is {_quantity(term.unit)}, but {name} is {_quantity(own)}"
        raise mistake(term.node, f"{problem}; check the unit of each factor, and {unit_advice(own)}")
    return converted(term, term.unit, own).expression


def _quantity(unit: Unit) -> str:
    if unit.si == Unit():
        return "a plain number"
    powers = zip(("m", "s", "rad", "%"), unit.dimension, strict=True)
    spelt = " ".join(base if power == 1 else f"{base}^{power}" for base, power in powers if power)
    return f"in {symbol_of(unit) or symbol_of(unit.si) or spelt}"


def _cover(expression: Expression, node: Node, name: str, scope: Scope) -> Distribution:
    prop = scope.properties[name]
    low, high = range_of(expression, scope.bounds)
    if high < prop.low - SLACK * (1 + abs(prop.low)) or low > prop.high + SLACK * (1 + abs(prop.high)):
        span = f"{low:g}" if low == high else f"{low:g} to {high:g}"
        problem = f"`{source_of(node)}` is {f'{span} {prop.unit}'.strip()}"
        raise mistake(node, f"{problem}, which {name} cannot be; use a value from {prop.range_text}")
    low, high = (min(max(end, prop.low), prop.high) for end in (low, high))
    if prop.type is Type.NUMBER:
        return Choice((float(low),)) if low == high else Uniform(low, high)
    if not _is_whole(expression, scope):
        scope.rounded.add(name)
    first, last = math.floor(low + 0.5), math.floor(high + 0.5)
    return Choice((first,)) if first == last else Integer(first, last)


def _is_whole(expression: Expression, scope: Scope) -> bool:
    for part in parts_of(expression):
        if isinstance(part, Operation) and part.operator is Operator.DIVIDE:
            return False
        if isinstance(part, Constant) and float(part.value) % 1:
            return False
        if isinstance(part, Variable) and scope.properties[part.name].type is Type.NUMBER:
            return False
    return True


def _words(expression: Expression, node: Node, name: str, scope: Scope) -> Choice:
    if not isinstance(expression, Variable):
        raise mistake(node, f"{name} takes a word; remove the parentheses")
    source, prop = expression.name, scope.properties[name]
    words = scope.stated[source].values if source in scope.stated else (scope.implied[source],)
    for word in map(str, words):
        if prop.type is Type.WORD and (known := known_word(node, name, prop, word)) != word:
            raise mistake(node, f"{name} cannot be '{word}'; write '{known}' in {source}")
    return Choice(tuple(words))
