"""The space of scenes that a sampler searches."""

from collections.abc import Mapping
from dataclasses import dataclass

from anticarla_ros.model.expression import Expression, Value

Values = Mapping[str, Value]
"""A value for each parameter, by its name."""


@dataclass(frozen=True)
class Uniform:
    low: float
    high: float


@dataclass(frozen=True)
class Integer:
    """Whole numbers, both ends included."""

    low: int
    high: int


@dataclass(frozen=True)
class Normal:
    """A normal distribution, truncated to the range."""

    mean: float
    sd: float
    low: float
    high: float


@dataclass(frozen=True)
class Choice:
    options: tuple[Value, ...]


@dataclass(frozen=True)
class WeightedChoice(Choice):
    """Each option is drawn in proportion to its weight."""

    weights: tuple[float, ...]


@dataclass(frozen=True)
class LogNormal:
    """A number whose logarithm is normal with the standard deviation `sigma`, truncated to the range."""

    median: float
    sigma: float
    low: float
    high: float


Distribution = Uniform | Integer | Normal | Choice | LogNormal


@dataclass(frozen=True)
class Parameter:
    """One sampled property, named `entity.property`. Its numbers are in `unit`."""

    name: str
    distribution: Distribution
    unit: str = ""
    max_change: float | None = None


@dataclass(frozen=True)
class Requirement:
    """One `require` line. Its variables are parameters: fixed properties have become constants."""

    expression: Expression
    text: str = ""
    line: int = 0


@dataclass(frozen=True)
class Space:
    parameters: tuple[Parameter, ...]
    requirements: tuple[Requirement, ...] = ()


@dataclass(frozen=True)
class Trial:
    """A sampler's suggestion. Numbers count from 1 in the order of asking, and become test numbers."""

    number: int
    values: Values
