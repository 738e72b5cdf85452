"""The samplers that the benchmarks compare, and how they state a result. The peers need requirements/bench.txt."""

from functools import partial

import numpy as np
from scipy.stats import bootstrap

from anticarla_ros.model import Choice, Integer, Trial
from anticarla_ros.sampling import Axes, make_sampler


class Tpe:
    """Optuna's default sampler."""

    def __init__(self, space, seed):
        import optuna

        def convert(distribution):
            if isinstance(distribution, Choice):
                return kinds.CategoricalDistribution(distribution.options)
            kind = kinds.IntDistribution if isinstance(distribution, Integer) else kinds.FloatDistribution
            return kind(distribution.low, distribution.high)

        kinds = optuna.distributions
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        self.space = {parameter.name: convert(parameter.distribution) for parameter in space.parameters}

    def ask(self):
        trial = self.study.ask(self.space)
        return Trial(trial.number, trial.params)

    def tell(self, trial, margin, _mode=""):
        self.study.tell(trial.number, margin)


class MapElites:
    """pyribs' CVT-MAP-Elites. A sampler is told no behaviour, so the cells divide the parameters' own space."""

    def __init__(self, space, seed, cells=10, sigma=0.1, batch=5, random_tests=30):
        from ribs.archives import CVTArchive
        from ribs.emitters import IsoLineEmitter
        from ribs.schedulers import Scheduler

        self.axes, count = Axes(space.parameters), len(space.parameters)
        cube = [(0, 1)] * count
        archive = CVTArchive(solution_dim=count, centroids=cells, ranges=cube, samples=40 * cells, seed=seed)
        first = np.random.default_rng([seed, 1]).random((random_tests, count))
        emitter = IsoLineEmitter(
            archive, iso_sigma=sigma, initial_solutions=first, bounds=cube, batch_size=batch, seed=seed
        )
        self.scheduler, self.points, self.margins, self.asked = Scheduler(archive, [emitter]), [], [], 0

    def ask(self):
        if len(self.margins) == len(self.points):
            self.points, self.margins = self.scheduler.ask(), []
        self.asked += 1
        row = self.axes.from_quantiles(self.points[None, len(self.margins)], self.axes.whole)[0]
        return Trial(self.asked, self.axes.values(row))

    def tell(self, _trial, margin, _mode=""):
        self.margins.append(margin)
        if len(self.margins) == len(self.points):
            self.scheduler.tell(-np.array(self.margins), self.points)


def _peer(kind):
    return lambda space, seed, tests: kind(space, seed)  # noqa: ARG005 - a peer does not plan for a budget


SAMPLERS = {
    **{name: partial(make_sampler, name) for name in ("halton", "random", "rns", "gbo", "niche")},
    "niche-0.6": partial(make_sampler, "niche", options={"examples": 0.6}),
    "map-elites": _peer(MapElites),
    "tpe": _peer(Tpe),
}


def mean_of(values, digits=1):
    """The mean of one value for each run, with its 95% bootstrap interval."""
    return ratio_of(values, np.ones(len(values)), digits)


def ratio_of(values, baseline, digits=2):
    """The ratio of two means over the same runs, with its 95% bootstrap interval."""

    def ratio(above, below, axis=-1):
        return np.sum(above, axis) / np.sum(below, axis)

    text = f"{ratio(values, baseline):.{digits}f}"
    if len(values) < 2:
        return text
    low, high = bootstrap((values, baseline), ratio, paired=True, method="percentile", rng=0).confidence_interval
    return f"{text} ({low:.{digits}f} to {high:.{digits}f})"
