"""Failures and distinct modes that each sampler finds when the ground-truth pilot really drives.

    python bench/samplers_driving.py [--seeds 3] [--tests 100] [--samplers random rns gbo niche]

A mode is the kind of the first infraction that was the pilot's fault, with the kind of hazard if one was involved.
Each test has its own traffic seed. Samplers are told what a campaign tells them: the margin and `Result.mode`.
"""

import argparse
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.stats import sem

from anticarla_ros.agent import load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Job, Setup, Status
from anticarla_ros.sampling import make_sampler
from anticarla_ros.sdl import load_scenario

AGENT = "stack: {builtin: pilot, perception: ground_truth}\nrecord: {tests: none}\n"


def campaign(runner, scenario, name, seed, tests):
    """How many tests failed in each mode, and how many were errors."""
    sampler = make_sampler(name, scenario.space, seed, tests=tests)
    modes, errors = Counter(), 0
    for scene_seed in np.random.default_rng(seed).integers(2**31, size=tests).tolist():
        trial = sampler.ask()
        result = runner.run(Job(trial.number, scenario.scene(trial.values, scene_seed))).result
        sampler.tell(trial, result.margin, result.mode)
        errors += result.status is Status.ERROR
        if result.status is Status.FAILED:
            modes[result.mode.replace(":danger", f":{trial.values['danger.kind']}")] += 1
    return modes, errors


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tests", type=int, default=100)
    parser.add_argument("--samplers", nargs="+", default=["random", "rns", "gbo", "niche"])
    arguments = parser.parse_args()
    scenario = load_scenario(Path(__file__).with_suffix(".sdl"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "agent.yaml").write_text(AGENT)
        agent = load_agent(Path(folder, "agent.yaml"))
    print("| Sampler | Failures | Modes | Errors | Modes over all seeds |\n|---|---|---|---|---|")
    with closing(LocalRunner(Setup(agent))) as runner:
        for name in arguments.samplers:
            runs = [campaign(runner, scenario, name, seed, arguments.tests) for seed in range(arguments.seeds)]
            found, errors = zip(*runs, strict=True)
            columns = [modes.total() for modes in found], [len(modes) for modes in found]
            figures = " | ".join(f"{np.mean(column):.1f} ±{sem(column):.1f}" for column in columns)
            print(f"| {name} | {figures} | {sum(errors)} | {dict(sum(found, Counter()))} |", flush=True)


if __name__ == "__main__":
    main()
