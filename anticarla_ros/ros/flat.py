"""Flat forms of the values that a ROS message cannot hold: unions, trees and exceptions."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

from anticarla_ros.model import (
    ActorClass,
    Choice,
    Classes,
    Constant,
    Distribution,
    EnvironmentFailure,
    Exhausted,
    Expression,
    InputError,
    Integer,
    Normal,
    Operation,
    Operator,
    Place,
    Uniform,
    Value,
    Variable,
)
from anticarla_ros.model.space import LogNormal, WeightedChoice
from anticarla_ros.processes.supervisor import ReaperLost


@dataclass(frozen=True)
class FlatValue:
    kind: str
    number: float = 0.0
    word: str = ""


def flatten_value(value: Value) -> FlatValue:
    if isinstance(value, str):
        return FlatValue("word", word=value)
    return FlatValue("real" if isinstance(value, float) else "integer", value)


def restore_value(flat: FlatValue) -> Value:
    if flat.kind == "word":
        return flat.word
    return flat.number if flat.kind == "real" else int(flat.number)


@dataclass(frozen=True)
class FlatDistribution:
    kind: str
    low: float = 0.0
    high: float = 0.0
    mean: float = 0.0
    sd: float = 0.0
    options: tuple[Value, ...] = ()
    weights: tuple[float, ...] = ()
    median: float = 0.0
    sigma: float = 0.0


def flatten_distribution(distribution: Distribution) -> FlatDistribution:
    parts = {part.name: getattr(distribution, part.name) for part in fields(distribution)}
    return FlatDistribution(type(distribution).__name__.lower(), **parts)


def restore_distribution(flat: FlatDistribution) -> Distribution:
    match flat.kind:
        case "uniform":
            return Uniform(flat.low, flat.high)
        case "integer":
            return Integer(int(flat.low), int(flat.high))
        case "normal":
            return Normal(flat.mean, flat.sd, flat.low, flat.high)
        case "lognormal":
            return LogNormal(flat.median, flat.sigma, flat.low, flat.high)
        case "weightedchoice":
            return WeightedChoice(flat.options, flat.weights)
        case _:
            return Choice(flat.options)


@dataclass(frozen=True)
class Term:
    constant: Value | None = None
    variable: str = ""
    symbol: str = ""
    operands: int = 0


def flatten_expression(expression: Expression) -> tuple[Term, ...]:
    """In prefix order."""
    if isinstance(expression, Constant):
        return (Term(constant=expression.value),)
    if isinstance(expression, Variable):
        return (Term(variable=expression.name),)
    operands = (term for operand in expression.operands for term in flatten_expression(operand))
    return (Term(symbol=expression.operator.value, operands=len(expression.operands)), *operands)


def restore_expression(terms: tuple[Term, ...]) -> Expression:
    def take(rest: Iterator[Term]) -> Expression:
        term = next(rest)
        if term.constant is not None:
            return Constant(term.constant)
        if term.variable:
            return Variable(term.variable)
        return Operation(Operator(term.symbol), tuple(take(rest) for _ in range(term.operands)))

    return take(iter(terms))


@dataclass(frozen=True)
class FlatClasses:
    id: tuple[int, ...]
    actor_class: tuple[ActorClass, ...]


def flatten_classes(classes: Classes) -> FlatClasses:
    return FlatClasses(tuple(classes), tuple(classes.values()))


def restore_classes(flat: FlatClasses) -> Classes:
    return dict(zip(flat.id, flat.actor_class, strict=True))


PROBLEMS = (InputError, EnvironmentFailure, Exhausted)
"""The exceptions that a service hands to its caller."""
_PROBLEM_KINDS = {"exhausted": Exhausted, "reaper": ReaperLost, "environment": EnvironmentFailure}


@dataclass(frozen=True)
class Problem:
    kind: str
    message: str
    file: str = ""
    line: int | None = None
    column: int | None = None


def flatten_problem(error: Exception) -> Problem:
    if isinstance(error, InputError):
        return Problem("input", error.message, error.place.file, error.place.line, error.place.column)
    return Problem(next(kind for kind, known in _PROBLEM_KINDS.items() if isinstance(error, known)), str(error))


def restore_problem(problem: Problem) -> Exception:
    if problem.kind == "input":
        return InputError(Place(problem.file, problem.line, problem.column), problem.message)
    return _PROBLEM_KINDS[problem.kind](problem.message)
