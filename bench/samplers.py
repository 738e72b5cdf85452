"""Failures and distinct regions that each sampler finds on the two families of landscapes.

    python bench/samplers.py [--seeds 40] [--samplers NAME ...] [--plot FILE]
    python bench/samplers.py --speed

`niche` and `map-elites` were tuned on seeds from 100 on, and never on those used here. Times are CPU time.
"""

import argparse

import numpy as np
from landscapes import FAMILIES, search, space_of
from samplers_peers import SAMPLERS, mean_of, ratio_of
from scipy.stats import sem

TESTS = 200
LONG_TESTS = 1000
TIMED_TESTS = 20
HALTON_RUNS = 5
"""On each landscape. Every ratio depends on the baseline, and its runs cost little."""


def run(name, landscape, seed, tests=TESTS):
    return search(SAMPLERS[name](space_of(landscape), seed, tests=tests), landscape, tests)


def curves(name, landscape):
    """The failures and the regions after each test."""
    seeds = landscape.seed + 1000 * np.arange(HALTON_RUNS if name == "halton" else 1)
    runs = [run(name, landscape, seed) for seed in seeds.tolist()]
    return np.mean([(one.failures, one.regions) for one in runs], axis=0)


def compare(names, seeds):
    """Gives, for each family and sampler, an array by landscape, measure and test."""
    print("| Family | Sampler | Failures | Regions | Regions over Halton's |\n" + "|---" * 5 + "|")
    results = {}
    for family, make in FAMILIES.items():
        landscapes = [make(seed) for seed in range(seeds)]
        print(f"| {family} | All that there are | | {np.mean([len(one.regions) for one in landscapes]):.1f} | |")
        for name in dict.fromkeys(["halton", *names]):
            results[family, name] = np.array([curves(name, landscape) for landscape in landscapes])
            failures, regions = results[family, name][..., -1].T
            gain = ratio_of(regions, results[family, "halton"][:, 1, -1]) if name != "halton" else ""
            print(f"| {family} | {name} | {mean_of(failures)} | {mean_of(regions)} | {gain} |", flush=True)
    return results


def plot(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 6), layout="constrained")
    charts = figure.subplots(2, len(FAMILIES), sharex=True, sharey="row")
    tests = np.arange(1, TESTS + 1)
    for (family, name), runs in results.items():
        column = charts[:, list(FAMILIES).index(family)]
        for chart, mean, error in zip(column, runs.mean(axis=0), 1.96 * sem(runs), strict=True):
            chart.plot(tests, mean, label=name)
            chart.fill_between(tests, mean - error, mean + error, alpha=0.15)
        column[0].set_title(family)
        column[1].set_xlabel("Tests")
    charts[0, 0].set_ylabel("Failures")
    charts[1, 0].set_ylabel("Distinct regions")
    charts[0, 0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def speed():
    landscape = FAMILIES["boxes"](0)
    niche, gbo = run("niche", landscape, 0, LONG_TESTS), run("gbo", landscape, 0)
    for name, one, test in (("niche", niche, TESTS), ("niche", niche, LONG_TESTS), ("gbo", gbo, TESTS)):
        times = 1000 * np.array(one.seconds[test - TIMED_TESTS : test])
        print(f"{name} at test {test}: {times.mean():.0f} ms, and at most {times.max():.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--samplers", nargs="+", choices=SAMPLERS, default=["niche", "map-elites", "rns"])
    parser.add_argument("--plot")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    if arguments.speed:
        speed()
        return
    results = compare(arguments.samplers, arguments.seeds)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
