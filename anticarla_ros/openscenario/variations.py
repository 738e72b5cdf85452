"""A <ParameterValueDistribution>: the values that it gives to a scenario's parameters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import Choice, Distribution, Integer, Normal, Place, Uniform, Value
from anticarla_ros.model.space import LogNormal, WeightedChoice
from anticarla_ros.openscenario.expressions import ExpressionError, as_text, as_whole, names_in, parse
from anticarla_ros.openscenario.nodes import Node
from anticarla_ros.openscenario.parameters import TYPES, declared_in, plain

MAX_VALUES = 10_000
"""Of one parameter, and value sets in one distribution."""
MAX_RUNS = 10**6

_TAILS = 6.0
"""Standard deviations at which a distribution with no range is cut."""
_ROUNDING = 1e-9
_HISTOGRAM_VALUES = 1000

Row = Mapping[str, Value]


class Axis(NamedTuple):
    """Values that vary together. Each row has the same parameters."""

    rows: Sequence[Row]
    place: Place


class Draws(NamedTuple):
    """What a stochastic file asks for."""

    runs: int
    seed: int


@dataclass
class Variation:
    axes: list[Axis] = field(default_factory=list)
    random: dict[str, tuple[Distribution, Place]] = field(default_factory=dict)
    draws: Draws | None = None


def read_variation(distribution: Node, declarations: Mapping[str, Node]) -> Variation:
    kind, variation, seen = distribution.child("Deterministic", "Stochastic"), Variation(), set[str]()

    def claim(node: Node, names: Sequence[str]) -> None:
        if twice := seen.intersection(names):
            raise node.mistake(f"'{min(twice)}' is varied a second time here; keep one")
        seen.update(names)

    if kind.tag == "Stochastic":
        runs = round(kind.number("numberOfTestRuns", None, 1, MAX_RUNS))
        variation.draws = Draws(runs, int(abs(kind.number("randomSeed", 0.0))) % 2**32)
        for node in kind.all("StochasticDistribution"):
            claim(node, [name := declared_in(declarations, node, "parameterName")])
            variation.random[name] = _random(node, declarations[name]), node.place
        return variation
    for node in kind.all("DeterministicSingleParameterDistribution", "DeterministicMultiParameterDistribution"):
        is_single = node.tag == "DeterministicSingleParameterDistribution"
        rows = _single(node, declarations) if is_single else _sets(node.child("ValueSetDistribution"), declarations)
        if len(rows) > MAX_VALUES:
            raise node.mistake(f"this has more than the limit of {MAX_VALUES:,} values; drop some")
        claim(node, list(rows[0]))
        variation.axes.append(Axis(_of_one_type(rows), node.place))
    return variation


def _value(node: Node, declaration: Node) -> Value:
    """One that reads other parameters stays as it is written, until they have their values."""
    try:
        if node.has("value") and any(names_in(parse(text := node.element.attrib["value"]))):
            return text
    except ExpressionError:
        pass
    return plain(node.get("value", declaration.word("parameterType", TYPES)))


def _of_one_type(rows: Sequence[Row]) -> Sequence[Row]:
    """Where one value of a parameter is an expression, its numbers become texts too."""
    texts = {name for row in rows for name, value in row.items() if isinstance(value, str)}
    return [{name: as_text(value) if name in texts else value for name, value in row.items()} for row in rows]


def _typed(number: float, node: Node, declaration: Node) -> Value:
    try:
        return plain(declaration.word("parameterType", TYPES)(round(number, 9)))
    except ExpressionError as error:
        raise node.mistake(f"this does not suit the parameter's type: {error}") from None


def _single(node: Node, declarations: Mapping[str, Node]) -> list[Row]:
    name, kind = declared_in(declarations, node, "parameterName"), node.child("DistributionSet", "DistributionRange")
    if kind.tag == "DistributionSet":
        kind.child("Element")
        return [{name: _value(element, declarations[name])} for element in kind.all("Element")]
    (low, high), step = _range(kind.child("Range")), kind.number("stepWidth", low=_ROUNDING)
    count = min(math.floor((high - low) / step + _ROUNDING), MAX_VALUES) + 1
    return [{name: _typed(low + index * step, kind, declarations[name])} for index in range(count)]


def _sets(sets: Node, declarations: Mapping[str, Node]) -> list[Row]:
    """A parameter that a set leaves out has its default."""
    sets.child("ParameterValueSet")
    rows: list[dict[str, Value]] = []
    for one in sets.all("ParameterValueSet"):
        rows.append({})
        for assignment in one.all("ParameterAssignment"):
            if (name := declared_in(declarations, assignment, "parameterRef")) in rows[-1]:
                raise assignment.mistake(f"'{name}' is given twice in this set; keep one")
            rows[-1][name] = _value(assignment, declarations[name])
    defaults = {name: _value(declarations[name], declarations[name]) for row in rows for name in row}
    return [defaults | row for row in rows]


def _range(node: Node) -> tuple[float, float]:
    low = node.number("lowerLimit")
    return low, node.number("upperLimit", low=low)


def _random(node: Node, declaration: Node) -> Distribution:
    kinds = ("UniformDistribution", "NormalDistribution", "LogNormalDistribution", "PoissonDistribution", "Histogram")
    kind = node.child(*kinds, "ProbabilityDistributionSet")
    if kind.tag == "ProbabilityDistributionSet":
        elements, weights = _weighted(kind, "Element")
        rows = _of_one_type([{"": _value(element, declaration)} for element in elements])
        return _choice([row[""] for row in rows], weights)
    convert = declaration.word("parameterType", TYPES)
    if convert not in {TYPES["double"], as_whole}:
        raise kind.mistake("this draws numbers, but the parameter is none; use a <ProbabilityDistributionSet>")
    if kind.tag == "Histogram":
        return _histogram(kind, is_whole=convert is as_whole)
    if kind.tag != "UniformDistribution":
        return _of_law(kind, is_whole=convert is as_whole)
    low, high = _range(kind.child("Range"))
    if convert is as_whole:
        numbers = _whole_numbers(kind, low, high)
        return Integer(numbers[0], numbers[-1]) if len(numbers) > 1 else Choice(tuple(numbers))
    return Uniform(low, high) if low < high else Choice((low,))


def _whole_numbers(node: Node, low: float, high: float) -> range:
    if not (numbers := range(math.ceil(low), math.floor(high) + 1)):
        raise node.mistake("this range holds no whole number; widen it")
    return numbers


def _weighted(owner: Node, tag: str) -> tuple[list[Node], list[float]]:
    weighted = [(node, node.number("weight", low=0)) for node in owner.all(tag)]
    for node, weight in weighted:
        if not weight:
            node.skip()
    if not 0 < sum(weight > 0 for _, weight in weighted) <= MAX_VALUES:
        raise owner.mistake(f"<{owner.tag}> needs 1 to {MAX_VALUES:,} of <{tag}> with a weight above 0; give it those")
    return [node for node, weight in weighted if weight], [weight for _, weight in weighted if weight]


def _choice(values: Sequence[Value], weights: Sequence[float]) -> WeightedChoice:
    total: dict[Value, float] = {}
    for value, weight in zip(values, weights, strict=True):
        total[value] = total.get(value, 0.0) + weight
    return WeightedChoice(tuple(total), tuple(total.values()))


def _histogram(kind: Node, *, is_whole: bool) -> Distribution:
    """Samplers know no histogram, so each bin becomes evenly spaced values."""
    bins, weights = _weighted(kind, "Bin")
    count = max(_HISTOGRAM_VALUES // len(bins), 1)
    edges = [np.linspace(*_range(each.child("Range")), count + 1) for each in bins]
    middles = np.concatenate([(each[:-1] + each[1:]) / 2 for each in edges]).tolist()
    return _choice(
        [round(each) if is_whole else round(each, 9) for each in middles], np.repeat(weights, count).tolist()
    )


def _of_law(kind: Node, *, is_whole: bool) -> Distribution:
    from scipy import stats

    mean = kind.number("expectedValue", low=_ROUNDING if kind.tag != "NormalDistribution" else -1e12)
    if kind.tag == "PoissonDistribution":
        law = stats.poisson(mean)
    elif kind.tag == "NormalDistribution":
        law = stats.norm(mean, math.sqrt(kind.number("variance", low=_ROUNDING)))
    else:
        spread = math.log1p(kind.number("variance", low=_ROUNDING) / mean**2)
        law = stats.lognorm(math.sqrt(spread), scale=mean * math.exp(-spread / 2))
    given = kind.find("Range")
    low, high = _range(given) if given else map(float, law.ppf(stats.norm.cdf([-_TAILS, _TAILS])))
    if low == high:
        return Choice((_whole_numbers(kind, low, high)[0] if is_whole else low,))
    if not law.cdf(high) > law.cdf(low - _ROUNDING):
        raise kind.mistake("the range lies where this distribution has no values; move it")
    if is_whole or kind.tag == "PoissonDistribution":
        if len(numbers := _whole_numbers(kind, low, high)) > MAX_VALUES:
            raise kind.mistake(f"this has more than the limit of {MAX_VALUES:,} whole numbers; narrow its <Range>")
        shares = np.diff(law.cdf(np.arange(numbers.start, numbers.stop + 1) - 0.5))
        return WeightedChoice(tuple(numbers), tuple(np.maximum(shares, 1e-300).tolist()))
    if kind.tag == "NormalDistribution":
        return Normal(mean, float(law.std()), low, high)
    return LogNormal(float(law.median()), math.sqrt(spread), max(low, _ROUNDING), high)
