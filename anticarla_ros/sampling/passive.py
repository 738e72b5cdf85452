"""Samplers that take no notice of results: `random` and `halton`."""

from collections.abc import Iterator

from numpy.random import Generator

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import BaseSampler, Search
from anticarla_ros.sampling.domain import Domain
from anticarla_ros.sampling.options import Options

_BATCH = 256


class RandomSampler(BaseSampler[Options]):
    """Independent draws from the declared distributions."""

    wording = "drew scenes from the scenario's distributions"

    def suggest(self, window: Box) -> Floats:
        return self.jump(self.domain.draw(self.rng, self.axes.whole)[0], window)


class HaltonSampler(BaseSampler[Options]):
    """A scrambled Halton sequence, which covers the declared distributions more evenly than chance does."""

    wording = "spread scenes over the scenario's distributions"

    def __init__(self, search: Search, options: Options) -> None:
        super().__init__(search, options)
        self._rows = halton_rows(self.domain, self.rng)

    def suggest(self, window: Box) -> Floats:
        return self.jump(next(self._rows), window)


def halton_rows(domain: Domain, rng: Generator) -> Iterator[Floats]:
    """The allowed points of the sequence. A random draw stands in for each batch that has none."""
    from scipy.stats.qmc import Halton

    sequence = Halton(len(domain.axes), seed=int(rng.integers(2**32)))
    while True:
        rows = domain.axes.from_quantiles(sequence.random(_BATCH), domain.axes.whole)
        allowed = rows[domain.allows(rows)]
        yield from allowed if len(allowed) else domain.draw(rng, domain.axes.whole)
