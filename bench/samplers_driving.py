"""How many tests each sampler takes to see each of several rare bugs, when the pilot really drives.

    python bench/samplers_driving.py [--seeds 10] [--tests 200] [--samplers niche gbo] [--keep FOLDER]

Each scenario of samplers_scenes/ is driven by the ground-truth pilot with four planted bugs at once. A failed test
shows a bug if that took effect, and the scene also fails with that bug alone, and passes with none. Those extra drives
are not counted, and no sampler hears of them: it is told the margin and the mode, as in a campaign.

A run ends once it has shown every bug and has had its early tests. `gbo` is slow, and has only the early tests.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from planted_bugs import BUGS, Bug, Garage
from planted_bugs_parts import ListChange
from samplers_peers import SAMPLERS, mean_of, ratio_of

from anticarla_ros.campaign.loop import seed_of
from anticarla_ros.model import Status
from anticarla_ros.sdl import load_scenario

STACKS = {
    "crossing": ("blind_to_low", "blind_to_runners", "night_blind", "fog_blind"),
    "braking": ("blind_to_long", "blind_to_tall", "centres_only", "lagging_velocities"),
}
EARLY_TESTS = 50


def drive(garage, scene, bugs):
    BUGS["several"] = Bug("", "", lambda driver: [BUGS[bug].plant(driver) for bug in bugs])
    result = garage.drive(scene, "several")
    if result.status is Status.ERROR:
        raise SystemExit(f"a test ended in an error: {result.error}")
    return result


def shown(garage, scene, suspects):
    """Those of the suspects that the scene shows. It has just failed with all the bugs."""
    plants = {bug: BUGS[bug].plant for bug in suspects}
    idle = [bug for bug, it in plants.items() if isinstance(it, ListChange) and it.is_idle(garage.pilot.moments)]
    alone = [bug for bug in suspects if bug not in idle and drive(garage, scene, [bug]).status is Status.FAILED]
    return alone if alone and drive(garage, scene, []).status is Status.PASSED else []


def campaign(garage, stack, name, seed, tests):
    """The numbers of the tests that failed, and of the test that first showed each bug."""
    scenario, bugs = load_scenario(Path(__file__).with_name("samplers_scenes") / f"{stack}.sdl"), STACKS[stack]
    sampler = SAMPLERS[name](scenario.space, seed, tests=tests)
    failed, first = [], {}
    for test in range(1, 1 + (EARLY_TESTS if name == "gbo" else tests)):
        trial = sampler.ask()
        scene = scenario.scene(trial.values, seed_of(seed, test))
        result = drive(garage, scene, bugs)
        sampler.tell(trial, result.margin, result.worst_mode)
        if result.status is Status.FAILED:
            failed.append(test)
            first |= dict.fromkeys(shown(garage, scene, [bug for bug in bugs if bug not in first]), test)
        if len(first) == len(bugs) and test >= EARLY_TESTS:
            break
    return {"failed": failed, "first": first}


def kept(folder, garage, *which):
    """The campaign's result, from the folder if it is there."""
    if folder is None:
        return campaign(garage, *which)
    file = folder / ("-".join(map(str, which)) + ".json")
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(campaign(garage, *which)))
    return json.loads(file.read_text())


def report(stack, runs, tests):
    """A bug that a run never showed counts as if its last test had."""
    firsts = {
        name: np.array([[run["first"].get(bug, np.inf) for bug in STACKS[stack]] for run in own])
        for name, own in runs.items()
    }
    whole = {name: np.minimum(first, tests) for name, first in firsts.items() if name != "gbo"}
    rows = {
        f"Tests until `{bug}`": {name: mean_of(first[:, column], 0) for name, first in whole.items()}
        for column, bug in enumerate(STACKS[stack])
    }
    for label, summary in (("a bug", np.mean), ("all four", np.max)):
        each = {name: summary(first, axis=1) for name, first in whole.items()}
        rows[f"Tests until {label}"] = {name: mean_of(own, 0) for name, own in each.items()}
        rows[f"Share of Halton's tests, until {label}"] = {
            name: ratio_of(own, each["halton"]) for name, own in each.items() if name != "halton"
        }
    rows["Bugs never seen"] = {name: f"{np.isinf(firsts[name]).sum()} of {firsts[name].size}" for name in whole}
    rows[f"Bugs in {EARLY_TESTS} tests"] = {n: mean_of((f <= EARLY_TESTS).sum(axis=1)) for n, f in firsts.items()}
    rows[f"Failures in {EARLY_TESTS} tests"] = {
        name: mean_of([sum(test <= EARLY_TESTS for test in run["failed"]) for run in own]) for name, own in runs.items()
    }
    print(f"\n| {stack} | {' | '.join(runs)} |\n|---" + "|---" * len(runs) + "|")
    for label, cells in rows.items():
        print(f"| {label} | {' | '.join(cells.get(name, '') for name in runs)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--tests", type=int, default=200)
    parser.add_argument("--samplers", nargs="*", choices=SAMPLERS, default=["niche", "gbo"], help="beside halton")
    parser.add_argument("--stacks", nargs="+", choices=STACKS, default=list(STACKS))
    parser.add_argument("--keep", type=Path, help="keeps each run's result, and reuses it; empty it after any change")
    arguments = parser.parse_args()
    garage, tests = Garage(), arguments.tests
    for stack in arguments.stacks:
        runs = {
            name: [kept(arguments.keep, garage, stack, name, seed, tests) for seed in range(arguments.seeds)]
            for name in dict.fromkeys(["halton", *arguments.samplers])
        }
        report(stack, runs, tests)


if __name__ == "__main__":
    main()
