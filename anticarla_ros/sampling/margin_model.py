"""What the tests so far say about where the margin is low, as several plausible sets of basins."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from anticarla_ros.sampling.axes import Axes, Floats, Indices, Mask
from anticarla_ros.sampling.basins import CENTRE, DEGREES_OF_FREEDOM, OPTION_GAP, STEEPNESS, levels_at, sweep

_CHAINS = 5
_SWEEPS = 2
_BASINS = 14
_MIN_NOISE = 0.07
_FIRST_NOISE = 0.15


@dataclass(frozen=True, eq=False)
class MarginModel:
    """Arrays run over guesses, then over the basins of a guess."""

    axes: Axes
    shapes: Floats
    depths: Floats

    @property
    def spans(self) -> Mask:
        """Which axes matter to each basin."""
        return self.shapes[:, :, STEEPNESS] > 0

    @property
    def centres(self) -> Floats:
        """As rows, of which only the columns that a basin spans mean anything."""
        centres = self.shapes[:, :, CENTRE]
        return np.where(self.axes.categorical, centres, self.axes.unscaled(centres))

    def levels(self, rows: Floats) -> Floats:
        """By guess, basin and row: 1 outside the basin, and below 0 where it predicts a failure."""
        shapes = self.shapes.reshape(-1, *self.shapes.shape[2:])
        levels = levels_at(shapes, self.depths.ravel(), _points(self.axes, rows), _option_counts(self.axes))
        return levels.reshape(*self.depths.shape, len(rows))


class MarginModelFitter:
    """Markov chains that carry on from one suggestion to the next, so that each needs only a few more moves."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._shapes = np.zeros((_CHAINS, _BASINS, 3, len(axes)))
        self._depths = np.zeros((_CHAINS, _BASINS))
        self._noises = np.full(_CHAINS, _FIRST_NOISE)

    def update(self, rng: Generator, rows: Floats, margins: Floats) -> MarginModel:
        """`margins` are levelled."""
        points, options, passed = _points(self._axes, rows), _option_counts(self._axes), margins >= 0
        shapes, depths = [], []
        for _ in range(_SWEEPS):
            for chain, noise in enumerate(self._noises):
                levels = sweep(rng, self._shapes[chain], self._depths[chain], points, options, margins, noise)
                if passed.any():
                    self._noises[chain] = _refitted_noise((levels.min(axis=0) - margins)[passed], noise)
            shapes.append(self._shapes.copy())
            depths.append(self._depths.copy())
        return MarginModel(self._axes, np.concatenate(shapes), np.concatenate(depths))


def gaps(axes: Axes, rows: Floats, others: Floats) -> Floats:
    """By axis, row and other row: how far apart they are, as a share of the range."""
    apart = np.abs(_points(axes, rows)[:, :, None] - _points(axes, others)[:, None])
    apart[axes.categorical] = OPTION_GAP * (apart[axes.categorical] > 0)
    return apart


def _points(axes: Axes, rows: Floats) -> Floats:
    return np.ascontiguousarray(np.where(axes.categorical, rows, axes.scaled(rows)).T)


def _option_counts(axes: Axes) -> Indices:
    return np.array([len(options) for options in axes.options])


def _refitted_noise(errors: Floats, noise: float) -> float:
    """One step of expectation maximisation for the scale of a t distribution."""
    weights = (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM + (errors / noise) ** 2)
    return max(_MIN_NOISE, float(np.sqrt(np.mean(weights * errors**2))))
