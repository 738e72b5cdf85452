"""More examples of known failures, each as unlike the others as it can be while it still fails."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import ObservedTrial
from anticarla_ros.sampling.domain import Domain
from anticarla_ros.sampling.margin_model import MarginModel, gaps

_CANDIDATES = 96
_MAX_PULL = 0.7
_JITTER = 0.03
_MAX_KEPT_SHARE = 0.7
_EDGE_SOFTNESS = 0.07
_NOVEL_GAP = 0.22


def rarest_failure(
    rng: Generator, model: MarginModel, failures: list[ObservedTrial], misses: Mapping[ObservedTrial, int]
) -> ObservedTrial:
    """Draws a failure, the likelier the fewer tests its niche has had. A niche is one mode in one basin.

    Variations that passed count as tests, or a fluke that never recurs would take them all.
    """
    basins = model.levels(np.array([failure.row for failure in failures])).argmin(axis=1)
    modes = np.unique([failure.mode for failure in failures], return_inverse=True)[1]
    tests = [1 + misses.get(failure, 0) for failure in failures]
    niches = basins * (modes.max() + 1) + modes
    crowding = np.mean([np.bincount(guess, tests)[guess] for guess in niches], axis=0)
    odds = crowding**-2
    return failures[rng.choice(len(failures), p=odds / odds.sum())]


def another_example(
    rng: Generator, domain: Domain, model: MarginModel, parent: Floats, seen: Floats, window: Box
) -> Floats:
    """Keeps what matters to the parent's basin, a little nearer to its centre, and draws most of the rest anew."""
    axes, size = domain.axes, (_CANDIDATES, len(parent))
    guesses = rng.integers(len(model.depths), size=_CANDIDATES)
    basins = model.levels(parent[None]).argmin(axis=1)[guesses, 0]
    spans = model.spans[guesses, basins]
    pull = _MAX_PULL * rng.random((_CANDIDATES, 1)) * (spans & ~axes.categorical)
    varied = axes.jittered(rng, parent + pull * (model.centres[guesses, basins] - parent), _JITTER)
    kept = spans | (rng.random(size) < _MAX_KEPT_SHARE * rng.random((_CANDIDATES, 1)))

    def cost(rows: Floats) -> Floats:
        chance = expit(-model.levels(rows).min(axis=1) / _EDGE_SOFTNESS).mean(axis=0)
        return -chance * np.minimum(gaps(axes, rows, seen).max(axis=0).min(axis=1) / _NOVEL_GAP, 1)

    return domain.best(rng, np.where(kept, varied, domain.draw(rng, window, _CANDIDATES)), window, cost)
