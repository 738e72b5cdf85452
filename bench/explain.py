"""Whether `explain` finds two, three and four planted causes among idle parameters, and how many extra tests it takes.

    python bench/explain.py [--baseline PYTHON] [--causes 2 3 4] [--seeds 10] [--tests 60] [--sampler random] [--drive]

A campaign is right if it gives one mode for each cause, and each mode needs the faults and the weather of its cause and
no others. All causes end in the same infraction, so only extra tests can tell them apart, and they often overlap.

By default nothing is simulated: a formula decides each test. Each seed draws its causes and their thresholds. The route
and the traffic shift every threshold, so that one cause looks different from test to test.
With --drive, the ground-truth pilot really drives at a parked car, and each cause is a fault that is enough to hit it.

PYTHON is that of another installation. It then runs the campaigns, and each installation explains its own copy.
"""

import argparse
import contextlib
import io
import json
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from anticarla_ros.campaign import RunOptions, Services, Store, conduct, create_campaign, open_local_runner
from anticarla_ros.findings import Budget, Workers, explain
from anticarla_ros.model import BuiltinStack, FaultReport, HazardReport, Infraction, Outcome, Result, Status

BUDGET = 1000
SCENE = """
scene planted {
    track { route: choice(1, 2, 3)  length: 100 m  target_speed: uniform(20, 60) km/h }
    weather {
        cloudiness: uniform(0, 100)  precipitation: uniform(0, 100)  wetness: uniform(0, 100)
        wind_intensity: uniform(0, 100)  fog_density: uniform(0, 100)  sun_altitude_angle: uniform(-20, 70)
    }
    traffic { vehicles: integer(0, 20)  pedestrians: 5 }
    hazard walker { kind: pedestrian_crossing  at: uniform(40, 80) m  speed: uniform(0.8, 2.5) m/s }
    fault dirt { kind: choice(none, blur)  sensor: rgb_front  start: uniform(0, 4) s  severity: uniform(0.1, 1) }
    fault mud { kind: choice(none, blind_sector)  sensor: lidar  start: uniform(0, 4) s  severity: uniform(0.1, 1) }
    fault worn { kind: weak_brakes  severity: uniform(0, 1) }
    fault jam { kind: choice(none, noise)  sensor: gnss  severity: uniform(0.1, 1) }
}
"""
DRIVEN_SCENE = """
scene planted {
    track { route: choice(1, 2)  length: 100 m  target_speed: 40 km/h  duration: 5 s }
    ego { initial_speed: 40 km/h }
    weather {
        cloudiness: uniform(0, 100)  wind_intensity: uniform(0, 100)  fog_density: uniform(0, 30)
        sun_altitude_angle: uniform(10, 70)
    }
    traffic { pedestrians: integer(0, 4) }
    hazard parked { kind: stopped_vehicle  at: uniform(36, 42) m }
    fault dirt { kind: choice(none, blur)  sensor: rgb_front  severity: uniform(0.1, 1) }
    FAULTS
}
"""
DRIVEN_CAUSES = {
    "worn": "kind: choice(none, weak_brakes)  severity: uniform(0.4, 1)",
    "missed": "kind: choice(none, missed_objects)  sensor: objects  severity: uniform(0.4, 1)",
    "stuck": "kind: choice(none, freeze)  sensor: odometry  severity: 1",
    "late": "kind: choice(none, latency)  sensor: odometry  severity: uniform(0.9, 1)",
}
AGENT = "stack: {builtin: pilot, perception: %s}\nrecord: {tests: none}\n"


def severity(scene, name):
    return next((fault.severity for fault in scene.faults if fault.name == name), 0.0)


def seen(scene, value):
    return 0.0 if scene.clear_sensors else value


STRESSES = {
    "weather.fog_density": lambda scene: seen(scene, scene.weather.fog_density / 100),
    "weather.precipitation": lambda scene: seen(scene, scene.weather.precipitation / 100),
    "weather.sun_altitude_angle": lambda scene: seen(scene, (70 - scene.weather.sun_altitude_angle) / 90),
    "weather.wetness": lambda scene: 0.0 if scene.dry_grip else scene.weather.wetness / 100,
    "weather.wind_intensity": lambda scene: scene.weather.wind_intensity / 100,
    "dirt": lambda scene: severity(scene, "dirt"),
    "mud": lambda scene: severity(scene, "mud"),
    "worn": lambda scene: severity(scene, "worn"),
}
"""Each from 0 to 1. The clouds, the GNSS fault and the pedestrian's place and speed never matter."""
OPTIONAL = {"dirt", "mud"}


def draw_causes(count, seed):
    """Each is {stress: threshold}, of one stress or two. Two of them may share a stress."""
    rng, causes = random.Random(f"{count} {seed}"), []
    while len(causes) < count:
        names = set(rng.sample(sorted(STRESSES), rng.choice((1, 2))))
        if not any(names <= set(other) or set(other) <= names for other in causes):
            share = rng.uniform(0.12, 0.22) * 2 ** len(names & OPTIONAL)
            causes.append(dict.fromkeys(sorted(names), max(0.15, 1 - share ** (1 / len(names)))))
    return causes


@dataclass
class Formula:
    """A runner that hits the pedestrian wherever one of the causes holds. The ground-truth pilot never does."""

    causes: list

    def open(self, setup, _worker):
        return Formula([] if setup.agent.stack == BuiltinStack("ground_truth") else self.causes)

    def run(self, job):
        scene = job.scene
        shift = 0.03 * int(scene.route.name[-1]) - 0.06 - 0.003 * scene.traffic.vehicles
        holding = (all(STRESSES[name](scene) > least + shift for name, least in cause.items()) for cause in self.causes)
        fails = bool(scene.hazards) and any(holding)
        result = Result(
            Status.FAILED if fails else Status.PASSED,
            test_score=float(fails),
            driving_score=50.0 if fails else 100.0,
            route_completion=100.0,
            margin=-1.0 if fails else 1.0,
            infractions=(Infraction("collisions_pedestrian", 5.0, 0.0, 0.0, other="walker"),) if fails else (),
            ending="completed",
            hazards=tuple(HazardReport(hazard.name, hazard.kind, fired=True) for hazard in scene.hazards),
            faults=tuple(FaultReport(fault.name, fault.kind, fired=True) for fault in scene.faults),
        )
        return Outcome(result)

    def close(self):
        pass


@dataclass
class Case:
    count: int
    seed: int
    drive: bool

    @property
    def causes(self):
        if self.drive:
            return [{name: None} for name in random.Random(self.seed).sample(sorted(DRIVEN_CAUSES), self.count)]
        return draw_causes(self.count, self.seed)

    @property
    def open_runner(self):
        return open_local_runner if self.drive else Formula(self.causes).open

    def run(self, folder, tests, sampler):
        faults = "\n".join(f"fault {name} {{ {DRIVEN_CAUSES.get(name)} }}" for cause in self.causes for name in cause)
        scene, agent = folder.with_suffix(".sdl"), folder.with_suffix(".yaml")
        scene.write_text(DRIVEN_SCENE.replace("FAULTS", faults) if self.drive else SCENE)
        agent.write_text(AGENT % ("ground_truth" if self.drive else "sensors"))
        options = RunOptions(scene, agent, sampler, tests, self.seed, folder, in_process=True)
        quiet = io.StringIO()
        with contextlib.redirect_stdout(quiet), contextlib.redirect_stderr(quiet), create_campaign(options) as store:
            conduct(store, Services(runner=self.open_runner))

    def explain(self, folder):
        """Whether it is right, how many modes it gives, and from how many extra tests."""
        with Store.open(folder, write=True) as store:
            found = explain(store, Workers(self.open_runner), Budget(BUDGET))
        needs = sorted(sorted(stresses_of(mode)) for mode in found.modes)
        planted = sorted(map(sorted, self.causes))
        if needs != planted:
            print(f"{folder.name}: planted {planted}, found {needs}", file=sys.stderr)
        return needs == planted, len(found.modes), found.extra_tests


def stresses_of(mode):
    """The weather values and the faults among its conditions."""
    names = {condition.name for condition in mode.conditions}
    faults = {name.partition(".")[0] for name in names} & {"dirt", "mud", "jam", *DRIVEN_CAUSES}
    return faults | {name for name in names if name.startswith("weather.")}


def cells(rows):
    right, modes, tests = zip(*rows, strict=True)
    return f"{sum(right)} of {len(rows)} | {fmean(modes):.1f} | {fmean(tests):.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--baseline", metavar="PYTHON")
    parser.add_argument("--causes", type=int, nargs="+", default=[2, 3, 4], choices=[1, 2, 3, 4])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--tests", type=int, default=60)
    parser.add_argument("--sampler", default="random")
    parser.add_argument("--drive", action="store_true")
    parser.add_argument("--baseline-into", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    cases = {f"{n}-{seed}": Case(n, seed, arguments.drive) for n in arguments.causes for seed in seeds}
    with tempfile.TemporaryDirectory() as scratch:
        root = arguments.baseline_into or Path(scratch)
        if arguments.baseline:
            own = [arguments.baseline, Path(__file__).resolve(), *sys.argv[1:], "--baseline=", "--baseline-into", root]
            subprocess.run(own, check=True, cwd=root)
        else:
            for name, case in cases.items():
                case.run(root / name, arguments.tests, arguments.sampler)
        label = "baseline" if arguments.baseline_into else "this"
        rows = {
            name: case.explain(shutil.copytree(root / name, root / f"{label} {name}")) for name, case in cases.items()
        }
        if arguments.baseline_into:
            (root / "baseline.json").write_text(json.dumps(rows))
            return
        tables = [rows, json.loads((root / "baseline.json").read_text())] if arguments.baseline else [rows]
    heads = ["Right | Modes | Extra tests", "Baseline: right | Modes | Extra tests"][: len(tables)]
    print(f"| Causes | {' | '.join(heads)} |\n|---{'|---' * 3 * len(tables)}|")
    for count in arguments.causes:
        print(f"| {count} | {' | '.join(cells([table[f'{count}-{seed}'] for seed in seeds]) for table in tables)} |")
    if arguments.baseline:
        print(f"\nFewer extra tests in {sum(rows[name][2] < tables[1][name][2] for name in rows)} of {len(rows)}")


if __name__ == "__main__":
    main()
