"""What the tests so far say about where the margin is low, as several plausible sets of basins."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from anticarla_ros.sampling.axes import Axes, Floats, Indices, Mask
from anticarla_ros.sampling.base import HIGHEST
from anticarla_ros.sampling.basins import (
    CENTRE,
    DEGREES_OF_FREEDOM,
    DEPTH,
    OPTION_GAP,
    STEEPNESS,
    Singles,
    levels_at,
    sweep,
)

_CHAINS = 7
_BASINS = 18
_MIN_NOISE = 0.07
_FIRST_NOISE = 0.15
_GROUND_SLOPE = 0.1
"""How much the ground is expected to rise over the range of a number."""
_LOWEST_GROUND = 0.6
"""Whatever lies lower is for a basin to explain."""


@dataclass(frozen=True, eq=False)
class MarginModel:
    """Arrays run over guesses, then over the basins of a guess."""

    axes: Axes
    shapes: Floats
    options: Indices

    @property
    def depths(self) -> Floats:
        return self.shapes[..., DEPTH[0], DEPTH[1]]

    @property
    def spans(self) -> Mask:
        """Which axes matter to each basin."""
        return self.shapes[:, :, STEEPNESS, :-1] > 0

    @property
    def centres(self) -> Floats:
        """As rows, of which only the columns that a basin spans mean anything."""
        centres = self.shapes[:, :, CENTRE, :-1]
        return np.where(self.axes.categorical, centres, self.axes.unscaled(centres))

    def levels(self, rows: Floats) -> Singles:
        """By guess, basin and row: 1 or more outside the basin, and below 0 where it predicts a failure."""
        levels = levels_at(self.shapes.reshape(-1, *self.shapes.shape[2:]), _points(self.axes, rows), self.options)
        return levels.reshape(*self.shapes.shape[:2], len(rows))


class MarginModelFitter:
    """Markov chains that carry on from one suggestion to the next, so that each needs only a few more moves."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._options = np.array([len(options) for options in axes.options])
        self._shapes = np.zeros((_CHAINS, _BASINS, 4, len(axes) + 1))
        self._noises = np.full(_CHAINS, _FIRST_NOISE)
        self._slopes = np.zeros(1 + np.count_nonzero(~axes.categorical))

    def update(self, rng: Generator, rows: Floats, margins: Floats) -> MarginModel:
        """`margins` are levelled."""
        points, passed = _points(self._axes, rows), margins >= 0
        features = np.vstack([np.ones(len(rows)), points[~self._axes.categorical] - 0.5])
        ground = np.clip(1 + self._slopes @ features, _LOWEST_GROUND, HIGHEST).astype(np.float32)
        seen = points, self._options, margins.astype(np.float32), ground
        chains = zip(self._shapes, self._noises, strict=True)
        lowest = np.array([sweep(rng, shapes, *seen, noise).min(axis=0) for shapes, noise in chains])
        if passed.any():
            # One step of expectation maximisation for the scale of a t distribution, and for the ground.
            errors, noises = np.minimum(lowest, ground) - margins, self._noises[:, None]
            weights = passed * (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM + (errors / noises) ** 2)
            self._noises = np.sqrt((weights * errors**2).sum(axis=1) / passed.sum()).clip(_MIN_NOISE)
            weighted = features * (weights * (lowest >= ground) / noises**2).mean(axis=0)
            prior = np.eye(len(features)) / _GROUND_SLOPE**2
            self._slopes = np.linalg.solve(weighted @ features.T + prior, weighted @ (margins - 1))
        return MarginModel(self._axes, self._shapes.copy(), self._options)


def gaps(axes: Axes, rows: Floats, others: Floats) -> Singles:
    """By axis, row and other row: how far apart they are, as a share of the range."""
    apart = np.abs(_points(axes, rows)[:, :, None] - _points(axes, others)[:, None])
    apart[axes.categorical] = OPTION_GAP * (apart[axes.categorical] > 0)
    return apart


def _points(axes: Axes, rows: Floats) -> Singles:
    return np.ascontiguousarray(np.where(axes.categorical, rows, axes.scaled(rows)).T, np.float32)
