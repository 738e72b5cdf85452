"""A search for distinct failure modes."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import BaseSampler, Lesson, Search
from anticarla_ros.sampling.margins import levelled
from anticarla_ros.sampling.options import LearningOptions
from anticarla_ros.sampling.passive import halton_rows

if TYPE_CHECKING:
    from anticarla_ros.sampling.terrain import Survey

# Bounds the time that a suggestion takes in a long campaign.
_MAX_LESSONS = 800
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
        self.lessons += self.recall(options.warm_start)
        self._rows = halton_rows(self.domain, self.rng)
        self._survey: Survey | None = None
        self._parents: dict[int, Lesson] = {}
        self._misses: dict[Lesson, int] = {}
        self._share = options.examples
        self._examples_owed = 0.0

    def suggest(self, window: Box) -> Floats:
        self._examples_owed += self._share
        if not self.lessons or self.asked + len(self.options.warm_start) < self.options.random_tests:
            return self.jump(next(self._rows), window)
        from anticarla_ros.sampling.examples import another_example, rarest_failure
        from anticarla_ros.sampling.leads import Leads
        from anticarla_ros.sampling.terrain import Survey

        lessons = _thinned(self.lessons)
        rows = np.array([lesson.row for lesson in lessons])
        margins = levelled(np.array([lesson.margin for lesson in lessons]))
        pending = np.array(list(self.in_flight.values())).reshape(-1, len(self.axes))
        self._survey = self._survey or Survey(self.axes)
        terrain = self._survey.update(self.rng, rows, margins)

        reachable = (window.clip(rows) == rows).all(axis=1) & (margins < 0)
        if reachable.any() and self._is_example_due():
            failures = [lessons[index] for index in np.flatnonzero(reachable)]
            parent = rarest_failure(self.rng, terrain, failures, self._misses)
            self._parents[self.asked + 1] = parent
            self._examples_owed -= 1
            seen = np.vstack([rows[margins < 0], pending])
            return another_example(self.rng, self.domain, terrain, parent.row, seen, window)
        if self.destination is not None:
            return self.jump(self.destination, window)
        leads = Leads(self.domain, terrain, rows, margins, pending)
        lead = leads.best(self.rng, self.axes.whole if self.search.gradual else window)
        power = np.clip(leads.promise(lead[None])[0] / _FAIR_PROMISE, _LEAST_POWER, _MOST_POWER)
        self._share = self.options.examples ** float(power)
        return self.jump(lead, window)

    def learn(self, number: int, lesson: Lesson) -> None:
        super().learn(number, lesson)
        parent = self._parents.pop(number, None)
        if parent is not None and lesson.margin >= 0:
            self._misses[parent] = self._misses.get(parent, 0) + 1

    def _is_example_due(self) -> bool:
        return self._examples_owed > 0 and self.rng.random() < max(_CATCH_UP_RATE, self._share)


def _thinned(lessons: list[Lesson]) -> list[Lesson]:
    """The latest lessons, and an even selection of the earlier ones."""
    if len(lessons) <= _MAX_LESSONS:
        return lessons
    half = _MAX_LESSONS // 2
    return [lessons[index] for index in np.linspace(0, len(lessons) - half - 1, half, dtype=int)] + lessons[-half:]
