"""A search for distinct failure modes."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import BaseSampler, ObservedTrial, Search, levelled
from anticarla_ros.sampling.options import LearningOptions
from anticarla_ros.sampling.passive import halton_rows

if TYPE_CHECKING:
    from anticarla_ros.sampling.margin_model import MarginModelFitter

# Bounds the time that a suggestion takes in a long campaign.
_MAX_HISTORY = 800
# The share of examples is raised to a power: it falls while leads promise more than this, and rises when they do not.
_FAIR_PROMISE = 0.24
_LEAST_POWER, _MOST_POWER = 0.55, 1.8
# While examples are behind their share, some tests still explore, so that the first mode does not get them all.
_CATCH_UP_RATE = 0.7


class NicheOptions(LearningOptions):
    examples: float = Field(0.5, ge=0, le=1)
    """The share of tests spent on more examples of known modes, while the leads to new ones are fair."""
    random_tests: int = Field(25, ge=0)


class NicheSampler(BaseSampler[NicheOptions]):
    """Explains margins as basins. Each test either varies a rare failure, or follows a basin that has none yet."""

    schema = NicheOptions

    def __init__(self, search: Search, options: NicheOptions) -> None:
        super().__init__(search, options)
        self.history += self.recall(options.warm_start)
        self._rows = halton_rows(self.domain, self.rng)
        self._fitter: MarginModelFitter | None = None
        self._parents: dict[int, ObservedTrial] = {}
        self._misses: dict[ObservedTrial, int] = {}
        self._share = options.examples
        self._examples_owed = 0.0

    def suggest(self, window: Box) -> Floats:
        self._examples_owed += self._share
        if not self.history or self.asked + len(self.options.warm_start) < self.options.random_tests:
            return self.jump(next(self._rows), window)
        from anticarla_ros.sampling.examples import another_example, rarest_failure
        from anticarla_ros.sampling.leads import Leads
        from anticarla_ros.sampling.margin_model import MarginModelFitter

        history = _thinned(self.history)
        rows = np.array([observed.row for observed in history])
        margins = levelled(np.array([observed.margin for observed in history]))
        pending = np.array(list(self.in_flight.values())).reshape(-1, len(self.axes))
        self._fitter = self._fitter or MarginModelFitter(self.axes)
        model = self._fitter.update(self.rng, rows, margins)

        reachable = (window.clip(rows) == rows).all(axis=1) & (margins < 0)
        if reachable.any() and self._is_example_due():
            failures = [history[index] for index in np.flatnonzero(reachable)]
            parent = rarest_failure(self.rng, model, failures, self._misses)
            self._parents[self.asked + 1] = parent
            self._examples_owed -= 1
            seen = np.vstack([rows[margins < 0], pending])
            return another_example(self.rng, self.domain, model, parent.row, seen, window)
        if self.destination is not None:
            return self.jump(self.destination, window)
        leads = Leads(self.domain, model, rows, margins, pending)
        lead = leads.best(self.rng, self.axes.whole if self.search.gradual else window)
        power = np.clip(leads.promise(lead[None])[0] / _FAIR_PROMISE, _LEAST_POWER, _MOST_POWER)
        self._share = self.options.examples ** float(power)
        return self.jump(lead, window)

    def learn(self, number: int, observed: ObservedTrial) -> None:
        super().learn(number, observed)
        parent = self._parents.pop(number, None)
        if parent is not None and observed.margin >= 0:
            self._misses[parent] = self._misses.get(parent, 0) + 1

    def _is_example_due(self) -> bool:
        return self._examples_owed > 0 and self.rng.random() < max(_CATCH_UP_RATE, self._share)


def _thinned(history: list[ObservedTrial]) -> list[ObservedTrial]:
    """The latest trials, and an even selection of the earlier ones."""
    if len(history) <= _MAX_HISTORY:
        return history
    half = _MAX_HISTORY // 2
    return [history[index] for index in np.linspace(0, len(history) - half - 1, half, dtype=int)] + history[-half:]
