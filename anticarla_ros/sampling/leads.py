"""The search for new modes: basins that hold no failure yet."""

import numpy as np
from numpy.random import Generator

from anticarla_ros.sampling.axes import Floats
from anticarla_ros.sampling.basins import Singles
from anticarla_ros.sampling.margin_model import MarginModel, gaps

_FAILING_LEVEL = 0.1
_NEAR_LEVEL = 0.75
_EDGE_SOFTNESS = 0.25
_FULL_EVIDENCE = 0.65
_CLEARANCE_POWER = 3
_SAFE_LEVEL = 0.3
_GAIN_WEIGHT = 4.0

_BOTTOM = 0.3
_PATIENCE = 8.0
"""The number of tests at the bottom of a basin that halves its promise."""
_PENDING_WEIGHT = 3.0
_LEAST_WEIGHT = 0.2
_CROWD_RADIUS = 0.15
_CROWD_PATIENCE = 7.0
"""The same for near misses and failures within that radius, along the axes that mattered to them."""


class Leads:
    """Rates rows by their promise of a failure that no known mode explains."""

    def __init__(self, model: MarginModel, rows: Floats, margins: Floats, pending: Floats) -> None:
        self._model = model
        levels = model.levels(rows)
        lowest = levels == levels.min(axis=1, keepdims=True)
        known = ((levels < np.where(lowest, 1, _FAILING_LEVEL)) & (margins < 0)).any(axis=2)
        # A basin is a lead as far as it explains a near miss that no other does. Many only patch their neighbours.
        next_lowest = np.where(lowest, 1, levels).min(axis=1, keepdims=True).clip(None, 1)
        evidence = (next_lowest - np.maximum(levels, margins)).max(axis=2) / _FULL_EVIDENCE
        # Promise falls where many tests have been, so that a margin which no basin fits cannot hold the search.
        bottom = np.maximum(1 - model.depths[..., None], 0) + _BOTTOM
        visits = (levels < bottom).sum(axis=2) + _PENDING_WEIGHT * (model.levels(pending) < bottom).sum(axis=2)
        is_open = (model.depths > 0) & ~known
        weights = is_open * evidence.clip(0.01, 1) ** 2 / (1 + (visits / _PATIENCE) ** 3)
        self._note_crowd(rows, margins, levels)
        self._weights = weights.astype(np.float32)[..., None]
        self._unless_known = np.where(known, 0, np.inf).astype(np.float32)[..., None]
        self._spans, self._centres, self._odds = model.spans[is_open], model.centres[is_open], weights[is_open].cumsum()

    def rate(self, rows: Floats, gains: Floats) -> Floats:
        """About the chance of a new mode. `gains` say how untried and how critical each row is."""
        levels = self._model.levels(rows)
        # 0 within a known mode, and 1 beyond its slopes.
        clearance = (levels + self._unless_known).min(axis=1).clip(0, 1)
        chance = 1 - (1 - self._weights / (1 + np.exp(levels / _EDGE_SOFTNESS))).prod(axis=1)
        # A known mode's slopes often hold more of that mode than its basin predicts.
        promise = (chance * clearance**_CLEARANCE_POWER).mean(axis=0) * self._freshness(rows)
        return promise + _GAIN_WEIGHT * gains * (clearance / _SAFE_LEVEL).clip(0, 1).mean(axis=0)

    def grafted(self, rng: Generator, rows: Floats) -> Floats:
        """Each row, moved to the centre of some open basin along the axes that this spans."""
        if not len(self._odds):
            return rows
        chosen = self._odds.searchsorted(rng.random(len(rows)) * self._odds[-1])
        return np.where(self._spans[chosen], self._centres[chosen], rows)

    def _note_crowd(self, rows: Floats, margins: Floats, levels: Singles) -> None:
        """For each test in a basin, which axes mattered there."""
        near = levels.min(axis=1) < _NEAR_LEVEL
        spans = np.take_along_axis(self._model.spans, levels.argmin(axis=1)[..., None], axis=1)
        weights = near.mean(axis=0) * (1 - margins / _NEAR_LEVEL)
        counted = weights > _LEAST_WEIGHT
        relevance = (spans & near[..., None]).sum(axis=0)[counted] ** 2
        self._crowd, self._crowd_weights = rows[counted], weights[counted]
        self._crowd_axes = (relevance / relevance.sum(axis=1, keepdims=True)).T.astype(np.float32)

    def _freshness(self, rows: Floats) -> Floats:
        """A long, bent valley takes many basins to explain, and each would look like a new lead without this."""
        squares = np.einsum("arc,ac->rc", gaps(self._model.axes, rows, self._crowd) ** 2, self._crowd_axes)
        crowd = np.exp(-squares / (2 * _CROWD_RADIUS**2)) @ self._crowd_weights
        return 1 / (1 + (crowd / _CROWD_PATIENCE) ** 3)
