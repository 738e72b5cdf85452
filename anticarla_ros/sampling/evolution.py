"""A few generations of a genetic search for the row that a rating likes best."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.coverage import near_ends
from anticarla_ros.sampling.domain import Domain

_CANDIDATES = 48
_SURVIVORS = 8
_GENERATIONS = 4
_JITTER = 0.05
_CHANGED_SHARE = 0.25


def evolve(
    rng: Generator,
    domain: Domain,
    box: Box,
    rate: Callable[[Floats], Floats],
    improve: Callable[[Generator, Floats], Floats] = lambda _, rows: rows,
) -> Floats:
    """Gives an allowed row in the box. `improve` makes its own changes to some rows of each generation."""
    axes, third = domain.axes, _CANDIDATES // 3
    fresh = np.vstack([domain.draw(rng, box, _CANDIDATES), near_ends(rng, axes, box, _CANDIDATES // 4)])
    candidates = np.vstack([fresh[:_SURVIVORS], improve(rng, fresh)])
    for _ in range(_GENERATIONS):
        candidates = box.clip(candidates)
        survivors = candidates[np.lexsort((-rate(candidates), ~domain.allows(candidates)))[:_SURVIVORS]]
        parents = survivors[rng.integers(_SURVIVORS, size=_CANDIDATES)]
        donors = np.vstack([fresh, parents])[rng.integers(len(fresh) + _CANDIDATES, size=_CANDIDATES)]
        children = np.where(rng.random(parents.shape) < _CHANGED_SHARE, donors, parents)
        children[:third] = axes.jittered(rng, parents[:third], _JITTER)
        children[-third:] = improve(rng, parents[-third:])
        candidates = np.vstack([survivors, children])
    return domain.best(rng, candidates, box, lambda rows: -rate(rows))
