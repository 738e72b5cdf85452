"""The arithmetic and logic of `require` lines, as plain trees."""

from dataclasses import dataclass
from enum import Enum

Value = float | int | str
"""A property's value, in the property's documented unit."""


class Operator(str, Enum):
    """`NEGATE`, `ABS` and `NOT` take one operand; the others take two."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    NEGATE = "negate"
    ABS = "abs"
    LESS = "<"
    AT_MOST = "<="
    EQUAL = "=="
    UNEQUAL = "!="
    AT_LEAST = ">="
    GREATER = ">"
    NOT = "not"
    AND = "and"
    OR = "or"
    IMPLIES = "implies"


@dataclass(frozen=True)
class Constant:
    value: Value


@dataclass(frozen=True)
class Variable:
    """The value of the property named `entity.property`."""

    name: str


@dataclass(frozen=True)
class Operation:
    operator: Operator
    operands: tuple["Expression", ...]


Expression = Constant | Variable | Operation
