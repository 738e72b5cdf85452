"""Boundary value tests at close calls: the search for faults that begin at a threshold, and give no warning."""

import numpy as np
from numpy.random import Generator

from anticarla_ros.sampling.axes import Axes, Box, Floats
from anticarla_ros.sampling.coverage import near_ends
from anticarla_ros.sampling.domain import Domain

_KNOTS = 7
_SHRINKAGE = 0.5
_MOST_TRENDS = 3
_LEAST_EVIDENCE = 3.0
"""The log of the Bayes factor at which a parameter counts as one that makes scenes close calls."""
_CANDIDATES = 64
_CLOSEST = 16
"""Of the candidates."""
_AT_AN_END = 0.85
_LIKE_A_FAILURE = 0.7
_JITTER = 0.03
_RADIUS = 0.1


class Criticality:
    """Which parameters make a scene a closer call, even where none is near to failing.

    It is an additive model of the margins' ranks. A parameter joins it only if the tests clearly show its trend.
    """

    def __init__(self, axes: Axes, rows: Floats, margins: Floats) -> None:
        self._axes, self._failures = axes, rows[margins < 0]
        self.matters = np.zeros(len(axes), dtype=bool)
        self._weights = np.zeros((len(axes), _KNOTS))
        features = self._features(rows)
        features -= features.mean(axis=1, keepdims=True)
        precision = features.swapaxes(1, 2) @ features + _SHRINKAGE * np.eye(_KNOTS)
        complexity = np.linalg.slogdet(precision / _SHRINKAGE)[1]
        left = ranks(margins, margins)
        left -= left.mean()
        while self.matters.sum() < _MOST_TRENDS and (total := left @ left) > 0:
            projected = left @ features
            weights = np.linalg.solve(precision, projected[..., None])[..., 0]
            unexplained = 1 - (projected * weights).sum(axis=1) / total
            evidence = np.where(self.matters, 0, -(complexity + (len(rows) - 1) * np.log(unexplained)) / 2)
            if evidence[column := evidence.argmax()] < _LEAST_EVIDENCE:
                break
            self.matters[column], self._weights[column] = True, weights[column]
            left -= features[column] @ weights[column]

    def boundary_test(self, rng: Generator, domain: Domain, box: Box, earlier: Floats) -> Floats:
        """A close call with most other numbers at an end of their range, and unlike the `earlier` such tests."""
        axes, drawn = self._axes, domain.draw(rng, box, _CANDIDATES)
        close = drawn[np.argsort(self._rank(drawn))[rng.integers(_CLOSEST, size=_CANDIDATES)]]
        if len(self._failures) and rng.random() < _LIKE_A_FAILURE:
            close = axes.jittered(rng, self._failures[rng.integers(len(self._failures), size=_CANDIDATES)], _JITTER)
        others = np.where(rng.random(drawn.shape) < _AT_AN_END, near_ends(rng, axes, box, _CANDIDATES), drawn)

        def repetition(rows: Floats) -> Floats:
            """How often pairs of its values have been tried."""
            shared = (np.abs(axes.scaled(rows)[:, None] - axes.scaled(earlier)) < _RADIUS) @ (~self.matters * 1.0)
            return (shared**2).sum(axis=1)

        return domain.best(rng, np.where(self.matters, close, others), box, repetition)

    def _rank(self, rows: Floats) -> Floats:
        return np.einsum("ark,ak->r", self._features(rows), self._weights)

    def _features(self, rows: Floats) -> Floats:
        """By axis, row and knot: overlapping bumps along each number. A choice has one for each option."""
        places = np.where(self._axes.categorical, rows % _KNOTS, self._axes.scaled(rows) * (_KNOTS - 1))
        reaches = np.where(self._axes.categorical, 1, 2)[:, None, None]
        return np.maximum(1 - np.abs(places.T[..., None] - np.arange(_KNOTS)) / reaches, 0)


def ranks(margins: Floats, among: Floats) -> Floats:
    """The share of the passes that had less margin. Ties count half."""
    passes = np.sort(among[among >= 0])
    return (passes.searchsorted(margins) + passes.searchsorted(margins, "right")) / max(2 * len(passes), 1)
