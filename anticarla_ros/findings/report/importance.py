"""How much each parameter, taken alone, tells failed tests from passed ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Choice, Parameter, Record, Status, Value

FEWEST_OF_EACH = 5
"""Failed tests, and passed ones."""
SIGNIFICANCE = 0.05
_MOST_BANDS = 5
_TESTS_PER_BAND = 10


@dataclass(frozen=True)
class Band:
    """The tests with one option of a parameter, or in one part of its range."""

    label: str
    tests: int
    failures: int


@dataclass(frozen=True)
class Importance:
    parameter: Parameter
    bands: tuple[Band, ...]
    strength: float
    """The share of the outcome's variance that lies between the bands, less what chance gives (epsilon squared)."""
    significant: bool

    @property
    def worst(self) -> Band:
        return max(self.bands, key=lambda band: band.failures / band.tests)


def rank_parameters(parameters: Sequence[Parameter], judged: Sequence[Record]) -> list[Importance]:
    """Strongest first. Empty where too few tests failed, or passed, to compare."""
    failed = np.array([record.result.status is Status.FAILED for record in judged], bool)
    if min(failed.sum(), (~failed).sum()) < FEWEST_OF_EACH:
        return []
    level = SIGNIFICANCE / max(len(parameters), 1)
    ranking = [
        _weigh(parameter, _bands(parameter, [record.values[parameter.name] for record in judged], failed), level)
        for parameter in parameters
    ]
    return sorted(ranking, key=lambda found: (-found.significant, -found.strength))


def _bands(parameter: Parameter, values: Sequence[Value], failed: NDArray[np.bool_]) -> tuple[Band, ...]:
    if isinstance(parameter.distribution, Choice):
        positions = {option: position for position, option in enumerate(parameter.distribution.options)}
        chosen = np.array([positions[value] for value in values])
        members = [(str(option), chosen == position) for option, position in positions.items()]
    else:
        members = _equal_parts(np.array(values, float))
    return tuple(Band(label, int(mask.sum()), int(failed[mask].sum())) for label, mask in members if mask.any())


def _equal_parts(numbers: NDArray[np.float64]) -> list[tuple[str, NDArray[np.bool_]]]:
    """Ranges that hold about as many tests each, or the values themselves if they are few."""
    count = min(max(len(numbers) // _TESTS_PER_BAND, 2), _MOST_BANDS)
    distinct = np.unique(numbers)
    edges = distinct if len(distinct) <= count else np.quantile(numbers, np.arange(1, count) / count)
    parts = np.searchsorted(edges, numbers)
    masks = [parts == part for part in np.unique(parts)]
    return [(_span(numbers[mask].min(), numbers[mask].max()), mask) for mask in masks]


def _span(low: float, high: float) -> str:
    return f"{low:.4g}" if low == high else f"{low:.4g} to {high:.4g}"


def _weigh(parameter: Parameter, bands: tuple[Band, ...], level: float) -> Importance:
    from scipy.special import chdtrc

    tests = sum(band.tests for band in bands)
    freedom = len(bands) - 1
    if not 0 < freedom < tests - 1:
        return Importance(parameter, bands, 0.0, significant=False)
    share = sum(band.failures for band in bands) / tests
    chi_squared = sum(band.tests * (band.failures / band.tests - share) ** 2 for band in bands) / (share * (1 - share))
    strength = 1 - (1 - chi_squared / tests) * (tests - 1) / (tests - len(bands))
    return Importance(parameter, bands, max(strength, 0.0), significant=bool(chdtrc(freedom, chi_squared) < level))
