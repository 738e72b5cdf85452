"""A mixture of boxes in the unit cube, fitted around low margins. A box bounds only the dimensions that matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import xlogy

from anticarla_ros.sampling.axes import Box, Floats, Indices, Mask

_MOST_REGIONS = 7
_MOST_CUTS = 8
_FEWEST_TESTS = 3
"""With low margins, in a box."""
_CUT_PLACES = 14
_LEAST_GAIN = 3.5
"""In log likelihood, for a cut."""
_BEST_TESTS = 8
_WIDEST_BOUNDED = 0.6
_SIZES = ((0.0, 0.3), (0.25, 0.25), (0.6, 0.2), (1.5, 0.1))
"""The growth on each side, and the share. A failure just outside one box still has a small weight in the next."""
_SHARE_OF_REGION = 0.15

Weighted = list[tuple[Box, float]]


@dataclass(frozen=True, eq=False)
class Mixture:
    """A row for each box. The first is the whole cube, whose share keeps every weight bounded."""

    low: Floats
    high: Floats
    shares: Floats

    @classmethod
    def of(cls, boxes: Weighted, plain_share: float, dimensions: int) -> "Mixture":
        low = np.array([np.zeros(dimensions), *(box.low for box, _ in boxes)])
        high = np.array([np.ones(dimensions), *(box.high for box, _ in boxes)])
        masses = np.array([mass for _, mass in boxes])
        return cls(low, high, np.r_[plain_share, (1 - plain_share) * masses / masses.sum()] if boxes else np.ones(1))

    def draw(self, rng: Generator, uniform: Floats) -> tuple[Floats, Mask]:
        """A point for each of `uniform`, with each box taking its share. Also which are from the whole cube."""
        places = (np.arange(len(uniform)) + rng.random()) / len(uniform)
        boxes = np.searchsorted(np.cumsum(self.shares)[:-1], places)
        return self.low[boxes] + (self.high - self.low)[boxes] * uniform, boxes == 0

    def density(self, points: Floats) -> Floats:
        density = np.zeros(len(points))
        for low, high, share in zip(self.low, self.high, self.shares, strict=True):
            density += share / (high - low).prod() * _inside(points, low, high)
        return density


def pooled(fits: Sequence[tuple[Weighted, float]]) -> Weighted:
    """The boxes of several fits, where each fit has a weight."""
    return [(box, weight * mass / sum(each for _, each in fit)) for fit, weight in fits for box, mass in fit]


def fit_boxes(rng: Generator, points: Floats, margins: Floats, best_share: float) -> Weighted:
    """Covers the failures, and that share of the tests which has the lowest margins, one region after another."""
    if not len(margins):
        return []
    is_low = margins <= max(np.quantile(margins, best_share), 0)
    boxes: Weighted = []
    left = np.arange(len(points))
    for _ in range(_MOST_REGIONS):
        if is_low[left].sum() < _FEWEST_TESTS:
            break
        start = int(np.argmin(margins[left] + 1e-6 * rng.random(len(left))))
        region, inside = _grow(points[left], is_low[left], start)
        if len(inside) == len(left):
            left = np.delete(left, start)
            continue
        boxes += _in_sizes(region, points[left[inside]], margins[left[inside]])
        around = (region.high - region.low) / 4
        near = _inside(points[left], region.low - around, region.high + around)
        left = np.delete(left, inside) if near.all() else left[~near]
    return [(box, mass) for box, mass in boxes if (box.high > box.low).all()]


def _in_sizes(region: Box, points: Floats, margins: Floats) -> Iterator[tuple[Box, float]]:
    """Boxes around the region's best tests, and the region itself. One with no failure gets half the share."""
    best = points[margins <= max(np.sort(margins)[:_BEST_TESTS][-1], 0)]
    least, most = best.min(axis=0), best.max(axis=0)
    padding = (most - least + 1e-3) * 1.5 / len(best)
    # Where the best tests spread widely, the cut was chance.
    is_free = ((region.low == 0) & (region.high == 1)) | (most - least > _WIDEST_BOUNDED)
    low, high = np.where(is_free, 0, least - padding), np.where(is_free, 1, most + padding)
    factor = 1.0 if (margins < 0).any() else 0.5
    for growth, share in _SIZES:
        reach = (high - low) * growth
        yield Box(np.clip(low - reach, 0, 1), np.clip(high + reach, 0, 1)), share * factor
    yield region, _SHARE_OF_REGION * factor


def _grow(points: Floats, is_low: Mask, start: int) -> tuple[Box, Indices]:
    """A small box that holds `start` and many low margins but few others, and the points in it."""
    low, high = np.zeros(points.shape[1]), np.ones(points.shape[1])
    inside = np.arange(len(points))
    for _ in range(_MOST_CUTS):
        if is_low[inside].all() or not (cut := _best_cut(points[inside], is_low[inside], points[start])):
            break
        column, least, most = cut
        low[column], high[column] = max(low[column], least), min(high[column], most)
        inside = inside[(points[inside, column] >= low[column]) & (points[inside, column] <= high[column])]
    return Box(low, high), inside


def _best_cut(points: Floats, is_low: Mask, start: Floats) -> tuple[int, float, float] | None:
    """The interval of one dimension, around `start`, that best parts the low margins from the rest."""
    total, lows = len(is_low), int(is_low.sum())
    order = np.argsort(points, axis=0)
    picked = np.unique(np.linspace(0, lows - 1, min(lows, _CUT_PLACES)).round().astype(int))
    ranks = np.nonzero(is_low[order].T)[1].reshape(-1, lows)[:, picked]
    ends = np.take_along_axis(np.take_along_axis(points, order, 0).T, ranks, 1)
    # These arrays run over the dimension, the lower end and the upper end.
    lows_in = picked[None, None, :] - picked[None, :, None] + 1.0
    all_in = ranks[:, None, :] - ranks[:, :, None] + 2.0
    is_valid = (ends[:, :, None] <= start[:, None, None]) & (ends[:, None, :] >= start[:, None, None])
    is_valid &= (lows_in >= _FEWEST_TESTS) & (lows_in * total > all_in * lows) & (all_in < total)
    lows_in, all_in = np.where(is_valid, lows_in, 1), np.where(is_valid, all_in, 2)
    outside = _likelihood(lows - lows_in, np.maximum(total - all_in, lows - lows_in + 1e-9))
    gains = np.where(is_valid, _likelihood(lows_in, all_in) + outside - _likelihood(lows, total), 0)
    column, first, last = np.unravel_index(gains.argmax(), gains.shape)
    if gains[column, first, last] < _LEAST_GAIN:
        return None
    padding = (ends[column, last] - ends[column, first]) / (picked[last] - picked[first])
    return int(column), ends[column, first] - padding, ends[column, last] + padding


def _likelihood(hits: Floats | int, tests: Floats | int) -> Floats:
    return xlogy(hits, hits / tests) + xlogy(tests - hits, 1 - hits / tests)


def _inside(points: Floats, low: Floats, high: Floats) -> Mask:
    return np.asarray(((points >= low) & (points <= high)).all(axis=1))
