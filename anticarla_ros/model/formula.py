"""Conditions and requirements over signals, as plain trees. Their numbers are in SI units."""

from dataclasses import dataclass
from typing import Literal

from anticarla_ros.model.expression import Operator


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Signal:
    """A signal of the catalogue, and the actors that it is read of.

    `ego.speed` is `Signal("speed", ("ego",))`, `ttc(lead)` is `Signal("ttc", ("ego", "lead"))`.
    `time` has no actor.
    """

    name: str
    actors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Compound:
    operator: Operator
    operands: tuple["Formula", ...]


@dataclass(frozen=True)
class Temporal:
    """`until` has two operands. The bounds are seconds from now; with no `end`, up to the end of the test."""

    quantifier: Literal["always", "eventually", "until"]
    operands: tuple["Formula", ...]
    start: float = 0.0
    end: float | None = None


Formula = Number | Signal | Compound | Temporal

TRUE = Compound(Operator.AT_MOST, (Number(0.0), Number(1.0)))
FALSE = Compound(Operator.NOT, (TRUE,))


@dataclass(frozen=True)
class Expectation:
    """An `expect` line. `text` is the formula as the user wrote it."""

    name: str
    formula: Formula
    text: str = ""
    weight: float = 0.2
