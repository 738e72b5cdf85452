"""One `name: value` line, checked against its property and converted to the property's unit."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from anticarla_ros.model import (
    Choice,
    Distribution,
    Expression,
    InputError,
    Integer,
    Normal,
    Parameter,
    Place,
    Uniform,
    Value,
    suggest,
)
from anticarla_ros.sdl.properties import SENSOR_JOINER, Property, Type
from anticarla_ros.sdl.quantities import number_of, unit_advice, written
from anticarla_ros.sdl.syntax import Node, mistake, place_of, rule_of, source_of, text_of
from anticarla_ros.sdl.syntax_errors import DECIMAL_COMMA
from anticarla_ros.sdl.units import UNITS, Unit, find_unit

MAX_OPTIONS = 1000

_ARGUMENTS = {"uniform": ("low", "high"), "integer": ("low", "high"), "normal": ("mean", "sd", "low", "high")}
_SWITCH_WORDS = {"false": 0, "true": 1, "off": 0, "on": 1, "no": 0, "yes": 1}
_TIGHT_COMMA = re.compile(r"\d,\d")
_NO_WORD = re.compile(r"[^\w\u0300-\u036f.-]")

Fold = Callable[[Node], tuple[float, Unit | None]]
"""The value of an expression over fixed properties, and its unit if it has one."""


@dataclass(frozen=True)
class Statement:
    """What a file says of one property. A fixed value is a choice of one that is not `sampled`.

    A computed one has an `expression`, in the property's unit, and a distribution that covers all that it can be.
    """

    parameter: Parameter
    sampled: bool
    place: Place
    expression: Expression | None = None
    text: str = ""
    """The expression, as it was typed."""

    @property
    def values(self) -> Sequence[Value]:
        """Each value that it can take; of a continuous range, the two ends."""
        match self.parameter.distribution:
            case Choice(options):
                return options
            case Integer(low, high):
                return range(low, high + 1)
            case continuous:
                return (continuous.low, continuous.high)

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest value of a number."""
        distribution = self.parameter.distribution
        if isinstance(distribution, Choice):
            return min(map(float, distribution.options)), max(map(float, distribution.options))
        return distribution.low, distribution.high


def read_statement(node: Node, name: str, prop: Property, fold: Fold) -> Statement:
    sampled = rule_of(node.value) == "Draw"
    reader = _Reader(name, prop, getattr(node.value, "unit", None), fold)
    distribution = reader.distribution(node.value) if sampled else Choice((reader.value(node.value),))
    max_change = reader.max_change(node.max_change) if node.max_change else None
    return Statement(Parameter(name, distribution, prop.unit, max_change), sampled, place_of(node))


def known_word(node: Node, name: str, prop: Property, text: str) -> str:
    """The text as the property spells it."""
    word = next((word for word in prop.words if word.casefold() == text.casefold()), None)
    if word is None:
        raise mistake(node, f"{name} cannot be '{text}'; {suggest(text, prop.words)}")
    return word


@dataclass(frozen=True)
class _Reader:
    name: str
    prop: Property
    line_unit: Node | None
    """The unit after the value, which serves each number on the line that has none of its own."""
    fold: Fold

    def value(self, node: Node) -> Value:
        if self.prop.type is Type.SENSORS:
            return self._sensors(node)
        if rule_of(node) == "List":
            fix = "for a range write uniform(low, high), and for one of several write choice(a, b)"
            raise mistake(node, f"{self.name} takes no list; {fix}")
        if self.prop.type is Type.SWITCH and rule_of(node) == "Text":
            return self._switch(node)
        if self.prop.is_number or (self.prop.type is Type.ROUTE and rule_of(node) == "Number"):
            return self._in_range(node)
        text = self._text(node)
        if not text.strip() or not text.isprintable():
            raise mistake(node, f"{self.name} is empty or holds a control character; write a name")
        return known_word(node, self.name, self.prop, text) if self.prop.type is Type.WORD else text

    def distribution(self, node: Node) -> Distribution:
        kind = node.name.lower()
        if kind == "choice":
            return self._choice(node)
        if kind not in _ARGUMENTS:
            raise mistake(node, f"unknown distribution '{node.name}'; {suggest(kind, [*_ARGUMENTS, 'choice'])}")
        self._check_form(node, kind)
        low, high = (self._in_range(bound) for bound in node.options[-2:])
        if low > high:
            first, second = (source_of(bound) for bound in node.options[-2:])
            raise mistake(node.options[-2], f"the bounds of {self.name} are reversed; write {second} before {first}")
        if low == high:
            return Choice((low,))
        if kind == "integer":
            return self._integer(node, low, high)
        return self._normal(node, low, high) if kind == "normal" else Uniform(low, high)

    def max_change(self, node: Node) -> float:
        if not self.prop.is_number and self.prop.type is not Type.ROUTE:
            raise mistake(node, f"{self.name} is not a number, so it has no rate of change; remove max_change")
        change = self._number(node)
        if change <= 0:
            raise mistake(node, "max_change must be above 0; for a value that never changes, write that value alone")
        return change

    def _text(self, node: Node) -> str:
        if rule_of(node) == "Text":
            return text_of(node)
        text = source_of(node)
        if rule_of(node) == "Computed" and (sign := _NO_WORD.search(text)):
            place = place_of(node)
            message = f"{self.name} is not a number; put any path, or text with spaces or signs, in quotes"
            raise InputError(replace(place, column=(place.column or 1) + sign.start()), message)
        return text

    def _check_form(self, node: Node, kind: str) -> None:
        arguments = _ARGUMENTS[kind]
        if not self.prop.is_number and self.prop.type is not Type.ROUTE:
            raise mistake(node, f"{self.name} is not a number; write choice(a, b) in place of {kind}")
        if len(node.options) != len(arguments):
            problem = f"{kind} takes {len(arguments)} numbers, not {len(node.options)}"
            has_comma = len(node.options) > len(arguments) and _TIGHT_COMMA.search(source_of(node))
            fix = DECIMAL_COMMA if has_comma else f"write {kind}({', '.join(arguments)})"
            raise mistake(node, f"{problem}; {fix}")
        if self.prop.type is not Type.NUMBER and kind != "integer":
            raise mistake(node, f"{self.name} is a whole number; write integer(low, high) in place of {kind}")

    def _choice(self, node: Node) -> Choice:
        if not 0 < len(node.options) <= MAX_OPTIONS:
            raise mistake(node, f"a choice takes from 1 value to the limit of {MAX_OPTIONS:,}; write choice(a, b)")
        typed = source_of(node)
        if self.prop.type is Type.NUMBER and _TIGHT_COMMA.search(typed) and ", " in typed and "." not in typed:
            raise mistake(node, f"{DECIMAL_COMMA}; between values, put a space after each comma")
        if not self.prop.is_number and node.unit:
            raise mistake(node.unit, f"{self.name} has no unit; remove '{node.unit.symbol}'")
        options = [self.value(option) for option in node.options]
        if any(isinstance(option, str) for option in options):
            options = [str(option) for option in options]
        [(commonest, count)] = Counter(options).most_common(1)
        if count > 1:
            raise mistake(node, f"'{commonest}' is in this choice twice; keep one")
        return Choice(tuple(options))

    def _integer(self, node: Node, low: float, high: float) -> Integer | Choice:
        numbers = [self.fold(bound)[0] if rule_of(bound) == "Computed" else number_of(bound) for bound in node.options]
        for bound, number in zip(node.options, numbers, strict=True):
            if number % 1:
                raise mistake(bound, "integer takes whole numbers; for any number between, write uniform(low, high)")
        first, last = map(int, numbers)
        if (first, last) == (low, high):
            return Integer(first, last)
        if not 0 < last - first < MAX_OPTIONS:
            raise mistake(node, f"these whole numbers do not convert; write them in {self.prop.unit}")
        # Whole numbers in another unit are evenly spaced, but not whole, in the property's own.
        step = (high - low) / (last - first)
        return Choice((*(round(low + index * step, 9) for index in range(last - first)), high))

    def _normal(self, node: Node, low: float, high: float) -> Normal:
        mean, sd = (self._number(argument) for argument in node.options[:2])
        order = "the order is normal(mean, sd, low, high)"
        if sd <= 0:
            raise mistake(node.options[1], f"the standard deviation must be above 0; {order}")
        if not low <= mean <= high:
            raise mistake(node.options[0], f"the mean must lie between the bounds; {order}")
        return Normal(mean, sd, low, high)

    def _switch(self, node: Node) -> int:
        if text_of(node).lower() not in _SWITCH_WORDS:
            raise mistake(node, f"{self.name} cannot be {source_of(node)}; write true or false")
        return _SWITCH_WORDS[text_of(node).lower()]

    def _sensors(self, node: Node) -> str:
        members = node.members if rule_of(node) == "List" else [node]
        names = [self._text(member) for member in members]
        if not all(re.fullmatch(r"[^\s,+]+", name) for name in names):
            raise mistake(node, f"{self.name} takes a sensor's id, or several as [one, other]")
        if len(set(names)) < len(names):
            raise mistake(node, "a sensor is in this list twice; keep one")
        return SENSOR_JOINER.join(names)

    def _in_range(self, node: Node) -> float:
        number, prop = self._number(node), self.prop
        if not prop.low <= number <= prop.high:
            problem = f"{self.name} cannot be {f'{written(number)} {prop.unit}'.strip()}"
            raise mistake(node, f"{problem}; use a value from {prop.range_text}")
        if prop.type is Type.NUMBER:
            return number
        if number % 1:
            raise mistake(node, f"{self.name} cannot be {written(number)}; use a whole number")
        return int(number)

    def _number(self, node: Node) -> float:
        own = UNITS[self.prop.unit]
        if rule_of(node) == "Computed":
            number, unit = self.fold(node)
            if unit and unit.dimension != own.dimension:
                raise mistake(node, f"the unit of `{source_of(node)}` does not fit {self.name}; {unit_advice(own)}")
            return unit.convert(number, own) if unit else self._in_own_unit(number, self.line_unit)
        if rule_of(node) != "Number":
            fix = f"write a number from {self.prop.range_text} without quotes, or a distribution such as uniform(a, b)"
            raise mistake(node, f"{self.name} cannot be {source_of(node)}; {fix}")
        return self._in_own_unit(number_of(node), node.unit or self.line_unit)

    def _in_own_unit(self, number: float, unit_node: Node | None) -> float:
        if unit_node is None:
            return number
        unit, own = find_unit(unit_node.symbol), UNITS[self.prop.unit]
        if unit is None or unit.dimension != own.dimension:
            raise mistake(unit_node, f"'{unit_node.symbol}' is not a unit of {self.name}; {unit_advice(own)}")
        return unit.convert(number, own)
