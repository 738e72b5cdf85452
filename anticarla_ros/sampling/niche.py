"""A search for distinct failure modes."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from anticarla_ros.sampling.axes import Box, Floats, Indices
from anticarla_ros.sampling.base import HIGHEST, BaseSampler, ObservedTrial, Search, levelled
from anticarla_ros.sampling.coverage import Coverage
from anticarla_ros.sampling.criticality import Criticality, ranks
from anticarla_ros.sampling.evolution import evolve
from anticarla_ros.sampling.options import LearningOptions

if TYPE_CHECKING:
    from anticarla_ros.sampling.margin_model import MarginModelFitter

# Bounds the time that a suggestion takes in a long campaign.
_MAX_HISTORY = 800
# Examples are put off for no longer than this, however large the budget is.
_HORIZON = 200
# Boundary tests begin after so many tests. Their share has halved after so many of them, and stays above the least.
_FIRST_BOUNDARY_TEST, _BOUNDARY_TESTS, _LEAST_BOUNDARY_SHARE = 8, 14, 0.03
# The share of examples is raised to a power: it falls while leads promise more than this, and rises when they do not.
_FAIR_PROMISE = 0.2
_LEAST_POWER, _MOST_POWER = 0.55, 1.8
# While examples are behind their share, some tests still explore, so that the first mode does not get them all.
_CATCH_UP_RATE = 0.7


class NicheOptions(LearningOptions):
    examples: float = Field(0.25, ge=0, le=1)
    """The share of tests spent on more examples of known modes, while the leads to new ones are fair."""
    random_tests: int = Field(15, ge=0)


class NicheSampler(BaseSampler[NicheOptions]):
    """Explains margins as basins. A test varies a rare failure, or tries a basin, untried values or boundary values."""

    schema = NicheOptions

    def __init__(self, search: Search, options: NicheOptions) -> None:
        super().__init__(search, options)
        self.history += self.recall(options.warm_start)
        self._noted = 0
        self._fitter: MarginModelFitter | None = None
        self._parents: dict[int, ObservedTrial] = {}
        self._misses: dict[ObservedTrial, int] = {}
        self._boundary_tests = np.empty((0, len(self.axes)))
        self._share = options.examples
        self._examples_owed = self._share * sum(map(self._pace, range(len(options.warm_start))))

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.rng, self.axes)

    def suggest(self, window: Box) -> Floats:
        self._examples_owed += self._share * self._pace(self.asked + len(self.options.warm_start))
        pending = np.array(list(self.in_flight.values())).reshape(-1, len(self.axes))
        rows = np.array([observed.row for observed in self.history]).reshape(-1, len(self.axes))
        margins = levelled(np.array([observed.margin for observed in self.history]), HIGHEST)
        self._coverage.note(rows[self._noted :], ranks(margins[self._noted :], margins))
        self._noted = len(rows)
        kept = _thinned(len(rows))
        rows, margins = rows[kept], margins[kept]
        box = self.axes.whole if self.search.gradual else window
        if (row := self._boundary_test(rows, margins, box)) is not None:
            return self.jump(row, window)
        gain = self._coverage.gain(pending)
        if not self.history or self.asked + len(self.options.warm_start) < self.options.random_tests:
            return self.jump(evolve(self.rng, self.domain, box, gain), window)
        from anticarla_ros.sampling.examples import another_example, rarest_failure
        from anticarla_ros.sampling.leads import Leads
        from anticarla_ros.sampling.margin_model import MarginModelFitter

        self._fitter = self._fitter or MarginModelFitter(self.axes)
        model = self._fitter.update(self.rng, rows, margins)

        reachable = (window.clip(rows) == rows).all(axis=1) & (margins < 0)
        if reachable.any() and self._is_example_due():
            parent = rarest_failure(self.rng, model, [self.history[index] for index in kept[reachable]], self._misses)
            self._parents[self.asked + 1] = parent
            self._examples_owed -= 1
            seen = np.vstack([rows[margins < 0], pending])
            return another_example(self.rng, self.domain, model, parent.row, seen, window)
        if self.destination is not None:
            return self.jump(self.destination, window)
        leads = Leads(model, rows, margins, pending)
        lead = evolve(self.rng, self.domain, box, lambda rows: leads.rate(rows, gain(rows)), leads.grafted)
        promise = leads.rate(lead[None], gain(lead[None]))[0]
        self._share = self.options.examples ** float(np.clip(promise / _FAIR_PROMISE, _LEAST_POWER, _MOST_POWER))
        return self.jump(lead, window)

    def _boundary_test(self, rows: Floats, margins: Floats, box: Box) -> Floats | None:
        """They come as soon as some parameter is seen to make close calls. A few dozen try every pair of ends."""
        share = max(1 / (1 + (len(self._boundary_tests) / _BOUNDARY_TESTS) ** 6), _LEAST_BOUNDARY_SHARE)
        if len(rows) < _FIRST_BOUNDARY_TEST or self.destination is not None or self.rng.random() > share:
            return None
        criticality = Criticality(self.axes, rows, margins)
        if criticality.matters.all() or not criticality.matters.any():
            return None
        row = criticality.boundary_test(self.rng, self.domain, box, self._boundary_tests)
        self._boundary_tests = np.vstack([self._boundary_tests, row])
        return row

    def _pace(self, test: int) -> float:
        """Examples come late rather than early, so that each mode is first seen as soon as can be."""
        horizon = min(self.search.tests, _HORIZON)
        return 2 * test / horizon if test < horizon else 1.0

    def learn(self, number: int, observed: ObservedTrial) -> None:
        super().learn(number, observed)
        parent = self._parents.pop(number, None)
        if parent is not None and observed.margin >= 0:
            self._misses[parent] = self._misses.get(parent, 0) + 1

    def _is_example_due(self) -> bool:
        return self._examples_owed > 0 and self.rng.random() < max(_CATCH_UP_RATE, self._share)


def _thinned(count: int) -> Indices:
    """The latest trials, and an even selection of the earlier ones."""
    if count <= _MAX_HISTORY:
        return np.arange(count)
    half = _MAX_HISTORY // 2
    return np.concatenate([np.linspace(0, count - half - 1, half, dtype=int), np.arange(count - half, count)])
