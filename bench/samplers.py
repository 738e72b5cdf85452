"""Failures and distinct regions that each sampler finds on the two families of landscapes.

    python bench/samplers.py [--seeds 40] [--skopt-seeds 5] [--plot FILE] [--samplers NAME ...]
    python bench/samplers.py --speed

`niche` was tuned on seeds 100 to 199, and never on those used here. Times are CPU time.
"""

import argparse
import warnings
from functools import partial

import numpy as np
import optuna
import skopt
from landscapes import FAMILIES, search, space_of
from scipy.stats import sem
from skopt.learning.gaussian_process.kernels import WhiteKernel

from anticarla_ros.model import Choice, Integer, Trial
from anticarla_ros.sampling import make_sampler

TESTS = 200
LONG_TESTS = 2000
TIMED_TESTS = 20
REFIT_INTERVAL = 25


class Tpe:
    """Optuna's default sampler."""

    def __init__(self, space, seed):
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        kinds = optuna.distributions
        self.space = converted(space, kinds.FloatDistribution, kinds.IntDistribution, kinds.CategoricalDistribution)

    def ask(self):
        trial = self.study.ask(self.space)
        return Trial(trial.number, trial.params)

    def tell(self, trial, margin):
        self.study.tell(trial.number, margin)


class Skopt:
    """scikit-optimize's Gaussian process over 500 candidates, with its kernel refitted every 25 tests."""

    def __init__(self, space, seed):
        self.space = converted(space, skopt.space.Real, skopt.space.Integer, skopt.space.Categorical)
        settings = {"acq_optimizer": "sampling", "acq_optimizer_kwargs": {"n_points": 500}, "model_queue_size": 1}
        self.optimizer = skopt.Optimizer(list(self.space.values()), n_initial_points=20, random_state=seed, **settings)

    def ask(self):
        return Trial(len(self.optimizer.yi) + 1, dict(zip(self.space, self.optimizer.ask(), strict=True)))

    def tell(self, trial, margin):
        process = self.optimizer.base_estimator_
        is_due = not self.optimizer.models or trial.number % REFIT_INTERVAL == 0
        process.optimizer = "fmin_l_bfgs_b" if is_due else None
        self.optimizer.tell(list(trial.values.values()), margin)
        if is_due and self.optimizer.models:
            # Fitting sets the kernel's noise term to zero, and keeps its level apart.
            fitted = self.optimizer.models[-1]
            process.kernel = fitted.kernel_.k1 + WhiteKernel(fitted.noise_)


def converted(space, real, integer, categorical):
    def convert(distribution):
        if isinstance(distribution, Choice):
            return categorical(distribution.options)
        return (integer if isinstance(distribution, Integer) else real)(distribution.low, distribution.high)

    return {parameter.name: convert(parameter.distribution) for parameter in space.parameters}


SAMPLERS = {
    "halton": partial(make_sampler, "halton"),
    "rns": partial(make_sampler, "rns"),
    "niche": partial(make_sampler, "niche"),
    "niche-0.2": partial(make_sampler, "niche", options={"examples": 0.2}),
    "tpe": Tpe,
    "skopt": Skopt,
}


def run(make, family, seed, tests):
    landscape = FAMILIES[family](seed)
    return search(make(space_of(landscape), seed), landscape, tests)


def milliseconds(runs, test):
    return 1000 * np.mean([one.seconds[test - TIMED_TESTS : test] for one in runs])


def print_row(family, name, runs):
    totals = np.array([(one.failures[-1], one.distinct[-1], one.regions[-1]) for one in runs])
    figures = " | ".join(f"{column.mean():.2f} ±{sem(column):.2f}" for column in totals.T)
    print(f"| {family} | {name} | {len(runs)} | {figures} | {milliseconds(runs, TESTS):.1f} |", flush=True)


def compare(names, seeds, skopt_seeds):
    print("| Family | Sampler | Seeds | Failures | Not near-duplicates | Regions | ms a test |\n" + "|---" * 7 + "|")
    results = {}
    for name in names:
        for family in FAMILIES:
            count = skopt_seeds if name == "skopt" else seeds
            results[family, name] = [run(SAMPLERS[name], family, seed, TESTS) for seed in range(count)]
            print_row(family, name, results[family, name])
            if name == "skopt" and (family, "niche") in results:
                print_row(family, "niche", results[family, "niche"][:count])
    return results


def plot(results, path):
    from matplotlib.figure import Figure

    measures = {"distinct": "Failures, without near-duplicates", "regions": "Distinct regions"}
    figure = Figure(figsize=(9, 6), layout="constrained")
    charts = figure.subplots(len(measures), len(FAMILIES), sharex=True, sharey="row")
    tests = np.arange(1, TESTS + 1)
    for row, (measure, label) in zip(charts, measures.items(), strict=True):
        for (family, name), runs in results.items():
            curves = np.array([getattr(one, measure) for one in runs])
            mean, error, chart = curves.mean(axis=0), sem(curves), row[list(FAMILIES).index(family)]
            chart.plot(tests, mean, label=name)
            chart.fill_between(tests, mean - error, mean + error, alpha=0.15)
        row[0].set_ylabel(label)
    for top, bottom, family in zip(*charts, FAMILIES, strict=True):
        top.set_title(family)
        bottom.set_xlabel("Tests")
    charts[0, 0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def speed():
    niche, gbo = run(SAMPLERS["niche"], "boxes", 0, LONG_TESTS), run(partial(make_sampler, "gbo"), "boxes", 0, TESTS)
    for name, one, test in (("niche", niche, TESTS), ("niche", niche, LONG_TESTS), ("gbo", gbo, TESTS)):
        slowest = 1000 * max(one.seconds[test - TIMED_TESTS : test])
        print(f"{name} at test {test}: {milliseconds([one], test):.0f} ms, and at most {slowest:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--skopt-seeds", type=int, default=5, help="it is ten times as slow as the others")
    parser.add_argument("--samplers", nargs="+", choices=SAMPLERS, default=list(SAMPLERS))
    parser.add_argument("--plot")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    if arguments.speed:
        speed()
        return
    results = compare(arguments.samplers, arguments.seeds, arguments.skopt_seeds)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
