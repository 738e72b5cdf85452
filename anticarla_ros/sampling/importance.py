"""Defensive importance sampling, for an estimate of the probability of failure."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from anticarla_ros.model import Exhausted, Space, Trial, Value
from anticarla_ros.sampling.axes import Floats, Mask
from anticarla_ros.sampling.domain import Domain
from anticarla_ros.sampling.requirements import independent_parts

if TYPE_CHECKING:
    from anticarla_ros.sampling.mixture import Mixture

IMPORTANCE = "importance"
PLAIN = "plain"
"""A key of a trial's values: 1 if the scene was drawn from the declared distributions, and 0 if it was steered."""
WEIGHT = "weight"
"""A key of the trials that make the estimate: the scene's declared density over the density that it was drawn by."""

_FIRST_SHARE = 0.25
_ROUNDS, _ROUND_SHARE = 5, 0.06
_PLAIN_WHILE_LEARNING, _PLAIN_IN_ESTIMATE = 0.2, 0.25
_LAST_FITS = ((0.3, 3.0), (0.15, 4.0), (0.08, 3.0))
"""The share of low margins, and the weight. The fit of each earlier round weighs 1."""
_COUNTED_POINTS = 2**16
"""That measure the share of scenes that the `require` lines allow."""

_Draw = tuple[Floats, dict[str, Value]]


class ImportanceSampler:
    """Learns where margins are low in 55% of its tests. The rest come from a frozen mixture, and have a weight.

    A scene is a point of the unit cube, with a quantile for each parameter, so the declared density is 1.
    """

    def __init__(self, space: Space, seed: int, tests: int) -> None:
        self._domain = Domain(space)
        self._has_requirements = bool(space.requirements)
        self._dimensions = len(space.parameters)
        self._rng = np.random.default_rng(seed)
        self._in_flight: dict[int, Floats] = {}
        self._points: list[Floats] = []
        self._margins: list[float] = []
        self._draws = enumerate(self._all_draws(tests), 1)

    def ask(self) -> Trial:
        for number, (point, values) in self._draws:
            self._in_flight[number] = point
            return Trial(number, values)
        raise Exhausted

    def tell(self, trial: Trial, margin: float | None, mode: str = "") -> None:  # noqa: ARG002
        point = self._in_flight.pop(trial.number, None)
        if point is not None and margin is not None and math.isfinite(margin):
            self._points.append(point)
            self._margins.append(margin)

    def _all_draws(self, tests: int) -> Iterator[_Draw]:
        """Each fit is made when its first draw is asked for, from what has been told by then."""
        from anticarla_ros.sampling.mixture import Mixture, Weighted, fit_boxes, pooled

        def fit(best_share: float) -> Weighted:
            return fit_boxes(self._rng, np.array(self._points), np.array(self._margins), best_share)

        first, each_round = int(_FIRST_SHARE * tests), int(_ROUND_SHARE * tests)
        whole = Mixture.of([], 1.0, self._dimensions)
        yield from self._batch(whole, first)
        fits = []
        for number in range(_ROUNDS):
            fits.append((fit(0.15 if number else 0.2), 1.0))
            yield from self._batch(Mixture.of(fits[-1][0], _PLAIN_WHILE_LEARNING, self._dimensions), each_round)
        fits += [(fit(best_share), weight) for best_share, weight in _LAST_FITS]
        frozen = Mixture.of(pooled(fits), _PLAIN_IN_ESTIMATE, self._dimensions)
        # Scenes that a `require` line forbids are dropped from both densities, which raises each by its own factor.
        scale = self._allowed_share(frozen) / self._allowed_share(whole)
        yield from self._batch(frozen, tests - first - _ROUNDS * each_round, scale)

    def _batch(self, mixture: "Mixture", count: int, scale: float | None = None) -> Iterator[_Draw]:
        """In a random order, so that the tests of an interrupted campaign are a fair sample too."""
        size = math.ceil(count / self._allowed_share(mixture))
        while count > 0:
            points, is_plain = mixture.draw(self._rng, self._halton(size))
            rows = self._rows(points)
            weights = None if scale is None else scale / mixture.density(points)
            kept = self._rng.permutation(np.flatnonzero(self._domain.allows(rows)))[:count]
            for at in kept:
                notes = {PLAIN: int(is_plain[at])} | ({} if weights is None else {WEIGHT: float(weights[at])})
                yield points[at], self._domain.axes.values(rows[at]) | notes
            count -= len(kept)

    def _allowed_share(self, mixture: "Mixture") -> float:
        if not self._has_requirements:
            return 1.0
        return float(self._allows(mixture.draw(self._rng, self._halton(_COUNTED_POINTS))[0]).mean())

    def _allows(self, points: Floats) -> Mask:
        return self._domain.allows(self._rows(points))

    def _rows(self, points: Floats) -> Floats:
        return self._domain.axes.from_quantiles(points, self._domain.axes.whole)

    def _halton(self, count: int) -> Floats:
        from scipy.stats.qmc import Halton

        return np.asarray(Halton(self._dimensions, seed=int(self._rng.integers(2**32))).random(count))


def allowed_shares(space: Space) -> list[float]:
    """For each group of `require` lines that share parameters, the share of drawn scenes that meets them."""
    shares = []
    for part in independent_parts(space):
        domain = Domain(part)
        quantiles = np.random.default_rng(0).random((_COUNTED_POINTS, len(domain.axes)))
        shares.append(float(domain.allows(domain.axes.from_quantiles(quantiles, domain.axes.whole)).mean()))
    return shares
