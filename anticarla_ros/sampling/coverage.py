"""Which combinations of values no test has tried yet: the search for failures that give no warning."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from anticarla_ros.sampling.axes import Axes, Box, Floats

_REGIONS = 2048
_FEWEST_BOUNDS, _MOST_BOUNDS = 2, 4
_SMALLEST, _LARGEST = 0.003, 0.08
_THRESHOLD_SHARE = 0.3
"""Of the regions. Many failures begin beyond thresholds: fast enough, and dark enough, and small enough."""
_CELLS = 64
_END = 0.04
"""The share of a distribution that counts as one of its ends."""
_LEAST_LEFT, _MOST_LEFT = 0.05, 0.45
"""What a test leaves untried of a region: the most if it was the least eventful, as a fault need not have shown."""
_LEFT_BY_PENDING = 0.3
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0).astype(np.float32)


class Coverage:
    """Random regions that might hold failures, each bounded in a few parameters, and how untried each still is.

    Preferring rows that lie in many untried regions is combinatorial testing, with boundary values, for numbers too.
    Sizes are shares of the declared distributions, so the ends of a normal one are its tails.
    """

    def __init__(self, rng: Generator, axes: Axes) -> None:
        count = len(axes)
        self._cells = axes.from_quantiles(np.tile((np.arange(_CELLS)[:, None] + 0.5) / _CELLS, count), axes.whole).T
        ranks = rng.random((count, _REGIONS)).argsort(axis=0)
        is_bounded = ranks < rng.integers(_FEWEST_BOUNDS, _MOST_BOUNDS + 1, _REGIONS)
        powers = is_bounded * rng.uniform(0.5, 1.5, ranks.shape)
        widths = np.geomspace(_SMALLEST, _LARGEST, _REGIONS) ** (powers / powers.sum(axis=0))
        at_an_end = np.where(rng.random(ranks.shape) < 0.5, widths / 2, 1 - widths / 2)
        is_threshold = (rng.random(_REGIONS) < _THRESHOLD_SHARE) & ~axes.categorical[:, None]
        room = np.where(axes.categorical[:, None], 1, 1 - widths)
        middles = np.where(is_threshold, at_an_end, 0.5 + (rng.random(ranks.shape) - 0.5) * room)
        reaches = np.where(is_bounded, widths / 2 * ~axes.categorical[:, None], 1)
        low, high = (
            np.take_along_axis(self._cells, (_CELLS * share).clip(0, _CELLS - 1).astype(int), axis=1)[:, None]
            for share in (middles - reaches, middles + reaches)
        )
        self._admitted = np.packbits((low <= self._cells[..., None]) & (self._cells[..., None] <= high), axis=2)
        self._untried = np.ones(_REGIONS)

    def note(self, rows: Floats, ranks: Floats) -> None:
        """Takes each test once, with the rank of its margin from 0 to 1."""
        for regions, rank in zip(self._regions_of(rows), ranks, strict=True):
            self._untried[np.unpackbits(regions) > 0] *= _LEAST_LEFT + rank * (_MOST_LEFT - _LEAST_LEFT)

    def gain(self, pending: Floats) -> Callable[[Floats], Floats]:
        """Rates rows by the share of the regions that each would be the first to try, after the pending tests."""
        untried = self._untried * _LEFT_BY_PENDING ** np.unpackbits(self._regions_of(pending), axis=1).sum(axis=0)
        by_byte = (untried / _REGIONS).reshape(-1, 8).astype(np.float32) @ _BITS
        starts = np.arange(0, by_byte.size, 256)
        return lambda rows: by_byte.take(starts + self._regions_of(rows)).sum(axis=1)

    def _regions_of(self, rows: Floats) -> NDArray[np.uint8]:
        """For each row, a bit for each region."""
        cells = [values[:-1].searchsorted(column) for values, column in zip(self._cells, rows.T, strict=True)]
        return np.bitwise_and.reduce(self._admitted[np.arange(len(cells))[:, None], cells])


def near_ends(rng: Generator, axes: Axes, box: Box, count: int) -> Floats:
    """Rows with every number near one of its ends. They may break requirements."""
    quantiles = rng.random((count, len(axes)))
    return axes.from_quantiles(np.where(axes.categorical, quantiles, (quantiles - 0.5) * 2 * _END % 1), box)
