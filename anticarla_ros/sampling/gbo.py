"""Guided Bayesian optimisation, from the ANTI-CARLA paper."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field

from anticarla_ros.sampling.axes import Box, Floats
from anticarla_ros.sampling.base import BaseSampler, Search, levelled
from anticarla_ros.sampling.domain import NoSceneError
from anticarla_ros.sampling.options import LearningOptions

_CANDIDATES = 500
_MAX_HISTORY = 250
_TUNING_INTERVAL = 10
_TUNING_STEPS = 8


class GboOptions(LearningOptions):
    """`beta` weighs the variance in the bound. `random_tests` come first, less those of a warm start."""

    beta: float = Field(2.0, ge=0)
    random_tests: int = Field(15, ge=0)


class GboSampler(BaseSampler[GboOptions]):
    """Maximises a Gaussian process's upper confidence bound on risk, within `max_change` of the last test."""

    schema = GboOptions

    def __init__(self, search: Search, options: GboOptions) -> None:
        super().__init__(search, options)
        self.history += self.recall(options.warm_start)
        self._kernel: Any = None
        self._tuned_at = 0

    def suggest(self, window: Box) -> Floats:
        if len(self.history) < 2 or self.asked + len(self.options.warm_start) < self.options.random_tests:
            return self.jump(self.domain.draw(self.rng, self.axes.whole)[0], window)
        here = min(self.history, key=lambda observed: observed.margin).row if self.previous is None else self.previous
        try:
            candidates = self.domain.draw(self.rng, self.axes.reach(here).within(window), _CANDIDATES)
        except NoSceneError:
            candidates = self.domain.draw(self.rng, window, _CANDIDATES)
        with warnings.catch_warnings():
            # A length scale at its bound is how the process says that a parameter does not matter.
            warnings.simplefilter("ignore", UserWarning)
            risk, deviation = self._fit(here).predict(self.axes.features(candidates), return_std=True)
        return candidates[np.argmax(risk + np.sqrt(self.options.beta) * deviation)]

    def _fit(self, here: Floats) -> Any:
        """Fitting costs the cube of the tests, so only those nearest to `here` take part."""
        from skopt.learning import GaussianProcessRegressor
        from skopt.learning.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

        features = self.axes.features(np.array([observed.row for observed in self.history]))
        risks = -levelled(np.array([observed.margin for observed in self.history]))
        distances = np.linalg.norm(features - self.axes.features(here[None]), axis=1)
        nearest = np.argsort(distances, kind="stable")[:_MAX_HISTORY]
        is_due = self._kernel is None or len(self.history) >= self._tuned_at + _TUNING_INTERVAL
        if self._kernel is None:
            shape = Matern(np.ones(features.shape[1]), (0.05, 20), nu=2.5)
            self._kernel = ConstantKernel(1.0, (0.1, 10)) * shape + WhiteKernel(0.05, (1e-3, 1))
        process = GaussianProcessRegressor(self._kernel, optimizer=_tune if is_due else None, normalize_y=True)
        process.fit(features[nearest], risks[nearest])
        if is_due:
            self._kernel, self._tuned_at = process.kernel_, len(self.history)
        return process


def _tune(loss: Callable[..., Any], start: Floats, bounds: Floats) -> tuple[Floats, float]:
    """A few steps on from the last kernel, which bounds the time that a suggestion takes."""
    from scipy.optimize import minimize

    found = minimize(loss, start, method="L-BFGS-B", jac=True, bounds=bounds, options={"maxfun": _TUNING_STEPS})
    return found.x, found.fun
