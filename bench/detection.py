"""The share of planted bugs that a suite finds, against the number of tests.

    python bench/detection.py [SUITE...] [--tests N] [--seed 0] [--bugs NAME...] [--results FILE] [--plot FILE.png]

A bug is found when its stack fails a scene that the sound pilot passes. Each stack gets the tests that
`anticarla run` would give it, and stops at its first find. With `--results`, each stack's figure is kept in that file
and is not measured again: delete the file after a change to the library or the pilot.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from planted_bugs import ALL_BUGS, BUGS, CONDITIONAL, HELD_BACK, Garage
from planted_bugs_parts import ListChange

from anticarla_ros.campaign import RunOptions, build_sampler, sampler_settings, select_scenarios
from anticarla_ros.campaign.allocation import EVEN_SHARE
from anticarla_ros.campaign.loop import seed_of
from anticarla_ros.campaign.suite import SCENARIO, restore_generator
from anticarla_ros.files import data_path
from anticarla_ros.model import Status

MARKS = (15, 30, 60, 120, 240, 600)  # tests


class Suite(NamedTuple):
    label: str
    path: Path
    sampler: str
    tests: int


SUITES = {
    "library": Suite("Library, no search", Path("library"), "halton", 240),
    "search": Suite("Library, with search", Path("library"), "niche", 600),
    "release": Suite("The scenarios of a043e1c", data_path("sdl/scenes"), "halton", 240),
    "traffic": Suite("Random traffic alone", data_path("sdl/scenes/clear_traffic.sdl"), "halton", 240),
}


class Results:
    """Drives each stack through each scene once at most."""

    def __init__(self):
        self._garage, self._results, self._moments = Garage(), {}, {}

    def of(self, key, make_scene, bug=""):
        plant = ALL_BUGS[bug].plant if bug else None
        if (key, bug) not in self._results:
            if isinstance(plant, ListChange) and key in self._moments and plant.is_idle(self._moments[key]):
                return self._results[key, ""]
            self._results[key, bug] = self._garage.drive(make_scene(), bug)
            if not bug:
                self._moments[key] = self._garage.pilot.moments
        return self._results[key, bug]


class Campaigns:
    """The campaign of one suite, for any stack."""

    def __init__(self, suite, seed, results):
        options = RunOptions(suite.path, sampler=suite.sampler, tests=suite.tests, seed=seed)
        selection = select_scenarios(options)
        self._suite, self._results, self._space = suite, results, selection.space
        self._settings = sampler_settings(options, self._space)
        self._generator = restore_generator(selection.sources)

    def first_find(self, bug, tests):
        """The test, its scenario and its failure, or None."""
        sampler = build_sampler(self._settings, self._space)
        for _ in range(tests):
            trial = sampler.ask()
            seed = seed_of(self._settings.seed, trial.number)
            test = (
                (self._suite.path, seed, *trial.values.items()),
                lambda t=trial, s=seed: self._generator.scene(t.values, s),
            )
            if self._suite.sampler == "halton" or trial.number <= EVEN_SHARE * self._suite.tests:
                # These draws are the same for every stack, so the sound pilot's drives serve them all.
                self._results.of(*test)
            result = self._results.of(*test, bug)
            if result.status is Status.FAILED and self._results.of(*test).status is Status.PASSED:
                return trial.number, trial.values.get(SCENARIO, self._suite.path.stem), result.worst_mode
            sampler.tell(trial, result.margin, result.worst_mode)
        return None


def found_within(rows, bugs, tests):
    """How many of these bugs, or None if some stack has not had that many tests."""
    if any(bug not in rows or (not rows[bug]["find"] and rows[bug]["tests"] < tests) for bug in bugs):
        return None
    return sum(bool(rows[bug]["find"]) and rows[bug]["find"][0] <= tests for bug in bugs)


def print_table(measured, title, bugs):
    print(f"\n| {title}: {len(bugs)} | {' | '.join(map(str, MARKS))} tests |\n|---{'|---' * len(MARKS)}|")
    for name, rows in measured.items():
        counts = (found_within(rows, bugs, tests) if tests <= SUITES[name].tests else None for tests in MARKS)
        cells = ("" if count is None else f"{count} ({count / len(bugs):.0%})" for count in counts)
        print(f"| {SUITES[name].label} | {' | '.join(cells)} |")


def plot(measured, groups, file):
    import matplotlib.pyplot as plt
    from matplotlib.ticker import PercentFormatter

    figure, axes = plt.subplots(1, len(groups), figsize=(11, 3.4), sharey=True, squeeze=False, layout="constrained")
    for panel, (title, bugs) in zip(axes[0], groups.items(), strict=True):
        for colour, name in enumerate(SUITES):
            counts = [found_within(measured.get(name, {}), bugs, n) for n in range(1, SUITES[name].tests + 1)]
            if shares := [count / len(bugs) for count in counts if count is not None]:
                style = {"color": f"C{colour}", "linestyle": ":" if name == "search" else "-"}
                panel.step(range(1, len(shares) + 1), shares, where="post", label=SUITES[name].label, **style)
        panel.set(title=f"{title}: {len(bugs)}", xlabel="Tests", xscale="log", ylim=(0, 1.02))
        panel.set_xticks((1, 5, *MARKS), map(str, (1, 5, *MARKS)))
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    axes[0, 0].set_ylabel("Found")
    axes[0, 0].yaxis.set_major_formatter(PercentFormatter(1))
    axes[0, 0].legend(loc="upper left", fontsize=8)
    figure.savefig(file, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; by default all")
    parser.add_argument("--tests", type=int, help="stop each stack after this many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bugs", nargs="+", choices=ALL_BUGS, default=list(ALL_BUGS), metavar="NAME")
    parser.add_argument("--results", type=Path)
    parser.add_argument("--plot", type=Path)
    asked = parser.parse_args()
    if unknown := set(asked.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    kept = json.loads(asked.results.read_text()) if asked.results and asked.results.exists() else {}
    measured, results = kept.setdefault(f"seed {asked.seed}", {}), Results()
    for name in asked.suites or SUITES:
        campaigns, rows = Campaigns(SUITES[name], asked.seed, results), measured.setdefault(name, {})
        tests = min(asked.tests or SUITES[name].tests, SUITES[name].tests)
        for bug in asked.bugs:
            if found_within(rows, [bug], tests) is None:
                rows[bug] = {"tests": tests, "find": campaigns.first_find(bug, tests)}
            if asked.results:
                asked.results.write_text(json.dumps(kept))
            find = rows[bug]["find"]
            print(f"{name:8} {bug:24}", "test {:3}  {}: {}".format(*find) if find else "not found", flush=True)
    groups = {"Planted bugs": BUGS, "Held-back bugs": HELD_BACK, "Conditional bugs": CONDITIONAL}
    groups = {title: own for title, bugs in groups.items() if (own := [bug for bug in bugs if bug in asked.bugs])}
    for title, bugs in groups.items():
        print_table(measured, title, bugs)
    if asked.plot:
        plot(measured, groups, asked.plot)


if __name__ == "__main__":
    main()
