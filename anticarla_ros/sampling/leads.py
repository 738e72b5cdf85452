"""The search for new modes: basins that hold no failure yet."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.domain import Domain
from anticarla_ros.sampling.margin_model import MarginModel, gaps

_CANDIDATES = 48
_SURVIVORS = 12
_GENERATIONS = 2
_JITTER = 0.05
_REDRAWN_SHARE = 0.3

_FAILING_LEVEL = 0.1
_NEAR_LEVEL = 0.75
_EDGE_SOFTNESS = 0.25
_MIN_EVIDENCE = 0.2

_CROWD_RADIUS = 0.05
_PATIENCE = 6.0
"""The number of tests on one spot that halves its promise."""
_PENDING_WEIGHT = 3.0


class Leads:
    """Rates rows by their promise of a failure that no known mode explains."""

    def __init__(self, domain: Domain, model: MarginModel, rows: Floats, margins: Floats, pending: Floats) -> None:
        self._domain, self._model, self._rows, self._margins = domain, model, rows, margins
        tried = np.vstack([rows, pending])
        levels = model.levels(tried)
        lowest = levels == levels.min(axis=1, keepdims=True)
        self._note_crowds(tried, levels, len(pending))
        levels, lowest = levels[..., : len(rows)], lowest[..., : len(rows)]
        self._known = ((levels < np.where(lowest, 1, _FAILING_LEVEL)) & (margins < 0)).any(axis=2)
        # A basin that explains no near miss only marks a gap between the tests.
        evidence = np.where(lowest, 1 - np.maximum(levels, margins), 0).max(axis=2) / _NEAR_LEVEL
        self._evidence = np.where(self._known, 0, np.sqrt(np.clip(evidence, _MIN_EVIDENCE, 1)))

    def best(self, rng: Generator, box: Box) -> Floats:
        """Evolves candidates. Basins span few axes, so one row can often try several of them at once."""
        domain, axes = self._domain, self._domain.axes
        fresh = domain.draw(rng, box, 2 * _CANDIDATES)
        candidates = np.vstack([fresh[:_SURVIVORS], self._grafted(rng, fresh), self._by_near_misses(rng)])
        for _ in range(_GENERATIONS):
            candidates = box.clip(candidates)
            ranking = np.lexsort((self._cost(candidates), ~domain.allows(candidates)))
            survivors = candidates[ranking[:_SURVIVORS]]
            parents = rng.choice(survivors, _CANDIDATES // 2)
            redrawn = rng.random(parents.shape) < _REDRAWN_SHARE
            mutants = np.where(redrawn, rng.choice(fresh, len(parents)), axes.jittered(rng, parents, _JITTER))
            candidates = np.vstack([survivors, self._grafted(rng, parents), mutants])
        return domain.best(rng, candidates, box, self._cost)

    def promise(self, rows: Floats) -> Floats:
        """From 0 to 1."""
        levels = self._model.levels(rows)
        chance = (expit(-levels / _EDGE_SOFTNESS) * self._evidence[..., None]).max(axis=1)
        # Cubed, because a known mode's slopes often hold more of that mode than its basin predicts.
        return (chance * self._clearance(levels) ** 3).mean(axis=0) * self._freshness(rows)

    def _cost(self, rows: Floats) -> Floats:
        return -self.promise(rows)

    def _clearance(self, levels: Floats) -> Floats:
        """By guess and row: 0 within a known mode, and 1 beyond its slopes."""
        return np.where(np.expand_dims(self._known, -1), levels, 1).min(axis=1).clip(0, 1)

    def _note_crowds(self, tried: Floats, levels: Floats, pending: int) -> None:
        """For each test in a basin, which axes mattered there."""
        near = levels.min(axis=1) < _NEAR_LEVEL
        spans = np.take_along_axis(self._model.spans, levels.argmin(axis=1)[..., None], axis=1)
        relevance = (spans & near[..., None]).sum(axis=0) ** 2
        weights = near.mean(axis=0)
        weights[len(tried) - pending :] *= _PENDING_WEIGHT
        counted = weights > _MIN_EVIDENCE
        self._crowd, self._crowd_weights = tried[counted], weights[counted]
        self._crowd_axes = relevance[counted] / relevance[counted].sum(axis=1, keepdims=True)

    def _freshness(self, rows: Floats) -> Floats:
        """Falls where many tests have been, so that a margin which no basin fits cannot hold the search for ever."""
        squares = np.einsum("arc,ca->rc", gaps(self._domain.axes, rows, self._crowd) ** 2, self._crowd_axes)
        crowd = np.exp(-squares / (2 * _CROWD_RADIUS**2)) @ self._crowd_weights
        return 1 / (1 + (crowd / _PATIENCE) ** 3)

    def _grafted(self, rng: Generator, rows: Floats) -> Floats:
        """Each row, moved to the centre of some open basin along the axes that this spans."""
        is_open = (self._model.depths > 0) & ~self._known
        if not is_open.any():
            return rows
        chosen = rng.integers(is_open.sum(), size=len(rows))
        return np.where(self._model.spans[is_open][chosen], self._model.centres[is_open][chosen], rows)

    def _by_near_misses(self, rng: Generator) -> Floats:
        """Rows next to near misses that no known mode explains."""
        clearance = self._clearance(self._model.levels(self._rows)).mean(axis=0)
        odds = (self._margins >= 0) * (1 - self._margins) ** 2 * clearance + np.finfo(float).eps
        return self._domain.axes.jittered(rng, rng.choice(self._rows, _CANDIDATES, p=odds / odds.sum()), _JITTER)
