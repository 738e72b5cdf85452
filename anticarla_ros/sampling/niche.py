"""A search for distinct failure modes."""

import numpy as np
from pydantic import Field

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import BaseSampler, Search
from anticarla_ros.sampling.options import LearningOptions
from anticarla_ros.sampling.passive import halton_rows

_REDRAWN_SHARE = 0.3


class NicheOptions(LearningOptions):
    """`examples` is the share of tests spent on known modes."""

    examples: float = Field(0.45, ge=0, le=1)


class NicheSampler(BaseSampler[NicheOptions]):
    """Covers the space evenly, and spends a share of its tests on variations of known failures."""

    schema = NicheOptions

    def __init__(self, search: Search, options: NicheOptions) -> None:
        super().__init__(search, options)
        self.lessons += self.recall(options.warm_start)
        self._rows = halton_rows(self.domain, self.rng)

    def suggest(self, window: Box) -> Floats:
        failures = [lesson.row for lesson in self.lessons if lesson.margin < 0]
        row = next(self._rows)
        if failures and self.rng.random() < self.options.examples:
            redrawn = self.rng.random(len(row)) < _REDRAWN_SHARE
            row = np.where(redrawn, row, failures[self.rng.integers(len(failures))])
        return self.jump(row, window)
