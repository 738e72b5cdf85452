"""Repairs failures of six causes, and judges each repair on scenes that it never saw, beside a blanket speed cap.

    python bench/repair.py [CAUSE...] [--tests 20] [--budget 600] [--scenes 100] [--cap 60] [--keep DIR]

The cap is that percentage of the scenario's highest target speed, at all times. Both are driven on the same scenes.
"""

import argparse
import resource
import sys
import tempfile
from contextlib import closing, redirect_stdout
from pathlib import Path

from anticarla_ros.campaign import RunOptions, Services, conduct, create_campaign, open_local_runner
from anticarla_ros.findings import Budget, Workers
from anticarla_ros.nodes import open_rig
from anticarla_ros.repair import DEFAULT_BUDGET, RepairOptions, describe_repair, repair
from anticarla_ros.repair.cases import effect_of
from anticarla_ros.repair.drives import Drives
from anticarla_ros.repair.judging import Judging
from anticarla_ros.repair.proposals import Proposal, speed_cap
from anticarla_ros.repair.rulebook import Rulebook
from anticarla_ros.rules import load_rules, read_rules, verify

FOLDER = Path(__file__).with_name("repair_causes")
AGENTS = {
    "fog": "pilot.yaml",
    "wet_road": "dry_braking.yaml",
    "hidden_pedestrian": "pilot.yaml",
    "weak_brakes": "ground_truth.yaml",
    "red_light": "python_follower.yaml",
    "outside_stack": "ros_follower.yaml",
}
OWN_SEEDS = 9_000_000


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def log(line):
    print(line, file=sys.stderr, flush=True)


def measure(cause, asked, folder):
    runner = open_rig if cause == "outside_stack" else open_local_runner
    agent = FOLDER / AGENTS[cause]
    options = RunOptions(FOLDER / f"{cause}.sdl", agent, "halton", asked.tests, out=folder / "campaign")
    with create_campaign(options) as store:
        with redirect_stdout(sys.stderr):
            conduct(store, Services(runner=runner))
        began = cpu_seconds()
        found, rules = repair(store, RepairOptions(folder / "rules", asked.budget), Workers(runner), log)
        seconds = cpu_seconds() - began
        log(describe_repair(found))
        if not found.rules:
            yield f"| {cause} | no repair |"
            return
        if not verify(load_rules(read_rules((), map(Path, found.files)))).clean:
            sys.exit(f"the rules for {cause} do not pass `rules check`")
        setup = store.plan.setup
        with closing(Drives(setup, Workers(runner), Budget(10**6), guard=found.guard)) as drives:
            judging = Judging(store, drives, asked.scenes, OWN_SEEDS)
            cases, clear = judging.unseen(asked.scenes), judging.clear_drives()
            kmh = round(max(case.scene.target_speed for case in cases) * 3.6 * asked.cap / 100)
            cap = Rulebook(setup.rules, "safer").sources([Proposal((), (speed_cap(0), kmh))])
            named = "; ".join(rule.name for rule in found.rules)
            for name, sources in (
                (f"{named} ({found.extra_tests} tests, {seconds:.0f} s)", rules),
                (f"cap of {kmh} km/h", cap),
            ):
                effect = effect_of(name, drives.compare(sources, cases))
                delay = max(each.extra_time or 0.0 for each in drives.compare(sources, clear))
                yield f"| {cause} | {name} | {effect.fixed} | {effect.broken} | {effect.progress} | {delay:+.0%} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("causes", nargs="*", metavar="CAUSE", help=", ".join(AGENTS))
    parser.add_argument("--tests", type=int, default=20, help="of each campaign")
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--cap", type=float, default=60)
    parser.add_argument(
        "--keep", type=Path, help="keeps the campaigns; a cause that is finished there is not run again"
    )
    asked = parser.parse_args()
    if unknown := set(asked.causes) - AGENTS.keys():
        parser.error(f"there is no cause {unknown.pop()}")
    print("| Cause | Rules | Failures fixed | Passes broken | Progress | Clear drive |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for cause in asked.causes or AGENTS:
            rows = (asked.keep or Path(scratch)) / f"{cause}.md"
            if not rows.exists():
                rows.parent.mkdir(parents=True, exist_ok=True)
                folder = Path(tempfile.mkdtemp(prefix=f"{cause}-", dir=rows.parent))
                rows.write_text("\n".join(measure(cause, asked, folder)))
            print(rows.read_text(), flush=True)


if __name__ == "__main__":
    main()
