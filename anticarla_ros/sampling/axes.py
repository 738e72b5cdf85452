"""Scenes as rows of numbers, so that thousands can be drawn and compared at once."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from anticarla_ros.model import Choice, Integer, Normal, Parameter, Value, Values
from anticarla_ros.model.space import LogNormal, WeightedChoice

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Keeps a full step within `max_change` after the rounding of floats.
_SHORT_OF_ONE = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Box:
    """Bounds on each column of a row, both included."""

    low: Floats
    high: Floats

    def clip(self, rows: Floats) -> Floats:
        return np.clip(rows, self.low, self.high)

    def within(self, outer: "Box") -> "Box":
        """The overlap; along a column with none, the nearest edge of `outer`."""
        return Box(outer.clip(self.low), outer.clip(self.high))


class Axes:
    """One column for each parameter. A number stands for itself, and a choice for its position in `options`."""

    def __init__(self, parameters: tuple[Parameter, ...]) -> None:
        self.parameters = parameters
        self.names = [parameter.name for parameter in parameters]
        self.options = [_options(parameter) for parameter in parameters]
        self.categorical = np.array([bool(options) for options in self.options], dtype=bool)
        self.discrete = np.array([isinstance(p.distribution, Choice | Integer) for p in parameters], dtype=bool)
        self.limited = np.array([parameter.max_change is not None for parameter in parameters], dtype=bool)
        self.whole = Box(*np.array([_ends(parameter) for parameter in parameters], dtype=float).reshape(-1, 2).T)
        widths = self.whole.high - self.whole.low + self.discrete
        self.widths = np.where(widths > 0, widths, 1.0)

    def __len__(self) -> int:
        return len(self.parameters)

    def values(self, row: Floats) -> dict[str, Value]:
        return {
            name: options[int(number)] if options else int(number) if discrete else float(number)
            for name, options, discrete, number in zip(self.names, self.options, self.discrete, row, strict=True)
        }

    def row(self, values: Values) -> Floats:
        return np.array([self.number(column, values[name]) for column, name in enumerate(self.names)], dtype=float)

    def number(self, column: int, value: Value) -> float:
        return float(self.options[column].index(value) if self.options[column] else value)

    def from_quantiles(self, quantiles: Floats, box: Box) -> Floats:
        """Turns uniform points of the unit cube into rows that follow the distributions, cut to the box."""
        rows = box.low + quantiles * (box.high - box.low + self.discrete)
        rows[:, self.discrete] = np.floor(rows[:, self.discrete])
        for column, parameter in enumerate(self.parameters):
            distribution, low, high = parameter.distribution, box.low[column], box.high[column]
            if low >= high:
                continue
            if isinstance(distribution, Normal):
                rows[:, column] = _truncated_normal(distribution.mean, distribution.sd, quantiles[:, column], low, high)
            elif isinstance(distribution, LogNormal):
                ends = math.log(low) if low > 0 else -math.inf, math.log(high)
                centre = math.log(distribution.median)
                rows[:, column] = np.exp(_truncated_normal(centre, distribution.sigma, quantiles[:, column], *ends))
            elif isinstance(distribution, WeightedChoice):
                weights = dict(zip(distribution.options, distribution.weights, strict=True))
                steps = np.cumsum([weights[option] for option in self.options[column][int(low) : int(high) + 1]])
                rows[:, column] = low + np.searchsorted(steps, quantiles[:, column] * steps[-1], side="right")
        return box.clip(rows)

    def scaled(self, rows: Floats) -> Floats:
        """Each column as a share of its range. A discrete value is at the middle of its cell."""
        return (rows - self.whole.low + self.discrete / 2) / self.widths

    def unscaled(self, shares: Floats) -> Floats:
        rows = self.whole.low + shares * self.widths
        return self.whole.clip(np.where(self.discrete, np.floor(rows), rows))

    def jittered(self, rng: Generator, rows: Floats, share: float) -> Floats:
        """Moves each number by about that share of its range. Choices stay."""
        return self.unscaled(self.scaled(rows) + rng.normal(0, share, rows.shape) * ~self.categorical)

    def features(self, rows: Floats) -> Floats:
        """Scaled numbers, then one indicator for each option of each choice, because options have no order."""
        indicators = [
            rows[:, [column]] == np.arange(len(self.options[column])) for column in np.flatnonzero(self.categorical)
        ]
        return np.hstack([self.scaled(rows)[:, ~self.categorical], *indicators])

    def reach(self, row: Floats, default_share: float = 1.0) -> Box:
        """All within `max_change` of the row. A number without one may change by a share of its range."""
        low, high = self.whole.low.copy(), self.whole.high.copy()
        for column, parameter in enumerate(self.parameters):
            step, here = parameter.max_change, row[column]
            if self.categorical[column]:
                if step is not None:
                    low[column], high[column] = _options_within(self.options[column], int(here), step)
                continue
            step = default_share * self.widths[column] if step is None else step
            step = np.floor(step) if self.discrete[column] else step * _SHORT_OF_ONE
            low[column], high[column] = here - step, here + step
        return Box(low, high).within(self.whole)


def _options(parameter: Parameter) -> tuple[Value, ...]:
    """Numbers are sorted, so that those within `max_change` of each other stand together."""
    if not isinstance(parameter.distribution, Choice):
        return ()
    options = parameter.distribution.options
    return options if _has_words(options) else tuple(sorted(options, key=float))


def _has_words(options: tuple[Value, ...]) -> bool:
    return any(isinstance(option, str) for option in options)


def _ends(parameter: Parameter) -> tuple[float, float]:
    distribution = parameter.distribution
    if isinstance(distribution, Choice):
        return 0, len(distribution.options) - 1
    return distribution.low, distribution.high


def _options_within(options: tuple[Value, ...], position: int, step: float) -> tuple[int, int]:
    places = np.arange(len(options)) if _has_words(options) else np.array(options)
    near = np.flatnonzero(np.abs(places - places[position]) <= step)
    return near[0], near[-1]


def _truncated_normal(mean: float, sd: float, quantiles: Floats, low: float, high: float) -> Floats:
    from scipy.stats import truncnorm

    return truncnorm.ppf(quantiles, (low - mean) / sd, (high - mean) / sd, loc=mean, scale=sd)
