"""Which scenes are closer calls than others, even where none is near to failing."""

import numpy as np

from anticarla_ros.sampling.axes import Axes, Floats

_KNOTS = 8
_SHRINKAGE = 4.0
_LEAST, _MOST = 0.3, 0.8


class Criticality:
    """An additive model of the ranks of passed tests. A fault shows most often where the stack has something to do."""

    def __init__(self, axes: Axes, rows: Floats, margins: Floats) -> None:
        self._axes = axes
        passed = margins >= 0
        features = self._features(rows[passed])
        self._mean = features.sum(axis=0) / max(len(features), 1)
        features -= self._mean
        prior = _SHRINKAGE * np.eye(features.shape[1])
        self._weights = np.linalg.solve(features.T @ features + prior, features.T @ ranks(margins[passed], margins))

    def __call__(self, rows: Floats) -> Floats:
        """1 for an ordinary scene, and more for a closer call."""
        return (2 * (0.5 - (self._features(rows) - self._mean) @ self._weights).clip(_LEAST, _MOST)) ** 2

    def _features(self, rows: Floats) -> Floats:
        """Overlapping bumps along each number. A choice has one for each option; with many options, some share one."""
        places = np.where(self._axes.categorical, rows % _KNOTS, self._axes.scaled(rows) * (_KNOTS - 1))
        reaches = np.where(self._axes.categorical, 1, 2)[:, None]
        bumps = 1 - np.abs(places[..., None] - np.arange(_KNOTS)) / reaches
        return np.maximum(bumps, 0).reshape(len(rows), len(self._axes) * _KNOTS)


def ranks(margins: Floats, among: Floats) -> Floats:
    """The share of the passes that had less margin. Ties count half."""
    passes = np.sort(among[among >= 0])
    return (passes.searchsorted(margins) + passes.searchsorted(margins, "right")) / max(2 * len(passes), 1)
