"""Measures `anticarla estimate` on margins whose probability of failure is known exactly.

    python bench/estimate.py [--repeats 400] [--tests 2000] [--families basins hidden] [--probabilities 1e-2 1e-3]

The gain is the variance of Monte Carlo with the whole budget, over the estimate's mean squared error.
"""

import argparse
import math
import sys
from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.random import Generator

from anticarla_ros.campaign import Estimate, build_sampler
from anticarla_ros.campaign.probability import estimate_from
from anticarla_ros.model import Infraction, Parameter, Result, SamplerSettings, Space, Status, Uniform

Margin = Callable[[list[float]], float]

_FAILURE = -0.7
_PASSED, _FAILED = Result(Status.PASSED), Result(Status.FAILED, infractions=(Infraction("collision", 0, 0, 0),))
_DIMENSIONS = {"slopes": 6, "basins": 16, "hidden": 10}


def slopes(probability: float) -> Margin:
    """Two corners that do not overlap, and a margin that slopes everywhere."""
    first, second = math.sqrt(2 * 0.6 * probability), (6 * 0.4 * probability) ** (1 / 3)

    def margin(point: list[float]) -> float:
        room = min(2 - point[0] - point[1] - first, sum(point[:3]) - second)
        return _FAILURE if room < 0 else math.tanh(room)

    return margin


def basins(probability: float, rng: Generator, *, hidden: bool) -> Margin:
    """Three tilted ellipsoids in a noisy plateau. If `hidden`, the one with 30% of the risk gives no near misses."""
    regions = []
    for share, columns in ((0.5, slice(0, 2)), (0.3, slice(2, 4)), (0.2, slice(4, 7))):
        # They are independent, so their union has the probability.
        size, volume = columns.stop - columns.start, 1 - (1 - probability) ** share
        radius = (volume / (math.pi if size == 2 else 4 * math.pi / 3)) ** (1 / size)
        shape = np.linalg.qr(rng.normal(size=(size, size)))[0] / np.array([1.5, 1 / 1.5, 1][:size])
        regions.append((columns, rng.uniform(0.15, 0.85, size), shape, radius))

    def margin(point: list[float]) -> float:
        gaps = [math.hypot(*((point[at] - centre) @ shape).tolist()) - radius for at, centre, shape, radius in regions]
        room = math.prod(math.tanh(gap / 0.15) for gap in (gaps[::2] if hidden else gaps))
        noise = 1 - 0.05 * (1 + math.sin(997 * sum(point)))
        return _FAILURE if min(gaps) < 0 else max(room * noise, 1e-3)

    return margin


def estimate(method: str, family: str, probability: float, tests: int, seed: int) -> Estimate:
    rng = np.random.default_rng([seed, tests])
    margin = slopes(probability) if family == "slopes" else basins(probability, rng, hidden=family == "hidden")
    names = [f"let.x{number}" for number in range(_DIMENSIONS[family])]
    space = Space(tuple(Parameter(name, Uniform(0, 1)) for name in names))
    sampler = build_sampler(SamplerSettings(method, tests, seed), space)
    driven = []
    for _ in range(tests):
        trial = sampler.ask()
        found = margin([float(trial.values[name]) for name in names])
        sampler.tell(trial, found)
        driven.append((trial.values, _FAILED if found < 0 else _PASSED))
    return estimate_from(method, driven) or sys.exit("too few tests")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=400)
    parser.add_argument("--tests", type=int, default=2000)
    parser.add_argument("--method", default="importance", choices=("importance", "halton", "random"))
    parser.add_argument("--families", nargs="+", default=["basins", "hidden"], choices=list(_DIMENSIONS))
    parser.add_argument("--probabilities", nargs="+", type=float, default=[1e-2, 1e-3])
    asked = parser.parse_args()
    print("family  truth  gain  mean/truth  interval covers  safe bound covers  median safe bound/truth")
    for family, truth in product(asked.families, asked.probabilities):
        runs = [estimate(asked.method, family, truth, asked.tests, seed) for seed in range(asked.repeats)]
        mean, low, high, safe = (
            np.array([(run.probability, run.low, run.high, run.safe_bound) for run in runs]).T / truth
        )
        gain = (1 - truth) / (asked.tests * truth) / np.mean((mean - 1) ** 2)
        covers = f"{np.mean((low <= 1) & (high >= 1)):15.1%}  {np.mean(safe >= 1):17.1%}"
        print(f"{family}  {truth:<5g}  {gain:4.1f}  {mean.mean():10.2f}  {covers}  {np.median(safe):23.1f}", flush=True)


if __name__ == "__main__":
    main()
