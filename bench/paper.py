"""The ANTI-CARLA paper's experiment: each sampler searches paper.sdl for failures of examples/learned_policy.

    python bench/paper.py [--tests 100] [--seeds 3] [--samplers random rns] [--plot docs/images/paper.png]

Each campaign is kept in a folder of --out. Run the command again to go on where it stopped, or to add seeds.
"""

import argparse
import hashlib
import sys
import time
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from anticarla_ros.campaign import Observer, RunOptions, Services, conduct, create_campaign, reopen_campaign
from anticarla_ros.driving import Judge, conclude, drive
from anticarla_ros.findings.report.diversity import measure_diversity
from anticarla_ros.model import Status
from anticarla_ros.sdl import load_scenario
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.stacks import make_stack

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/learned_policy"
PAPER = ROOT / "sdl/scenes/paper.sdl"
SAMPLERS = ["random", "grid", "halton", "rns", "gbo", "niche"]
FIXED_DESIGNS = {"grid", "halton"}
"""They run with one seed."""
CLEAR_DAY_TESTS = 30
SUN, RAIN, CLOUD = "weather.sun_altitude_angle", "weather.precipitation", "weather.cloudiness"
AXES = {SUN: "Sun altitude, °", RAIN: "Rain, %", CLOUD: "Cloud, %"}
TIMES_OF_DAY = {"Night, below -5°": (-90, -5), "Low sun, -5° to 20°": (-5, 20), "Day, from 20°": (20, np.inf)}
WEATHERS = {
    "Rain and cloud under 50%": lambda values: values[RAIN] < 50 and values[CLOUD] < 50,
    "Rain under 50%, more cloud": lambda values: values[RAIN] < 50 <= values[CLOUD],
    "More rain": lambda values: values[RAIN] >= 50,
}


@dataclass
class Run:
    records: list
    cpu_seconds: float

    @property
    def failures(self):
        return failed(self.records)


class UntilFailure:
    """A `Runner` that ends a test once it has failed. Most failed tests would stand still for the rest of a minute."""

    def __init__(self, setup, _worker):
        self.setup, self.simulator, self.stack = setup, EmbeddedSimulator(setup.agent), make_stack(setup.agent)

    def run(self, job):
        judge = Judge(job.scene, self.setup.rules)

        def watch(frame):
            judge.observe(frame)
            return judge.ended or judge.scorer.test_score > 0

        return conclude(drive(job, self.setup.agent, self.simulator, self.stack, watch), judge.result())

    def close(self):
        self.simulator.close()


class CpuClock(Observer):
    """Keeps a campaign's CPU time in its store, so that the time adds up when it is resumed."""

    def began(self, store):
        self.store, self.zero = store, time.process_time() - float(store.document("cpu seconds") or 0)

    def finished(self, _record):
        self.store.put_document("cpu seconds", str(time.process_time() - self.zero))


def campaign(scene, sampler, tests, seed, out):
    """Drives what the stored campaign still lacks."""
    folder = out / f"{scene.stem}-{sampler}-{tests}-seed{seed}"
    inputs = (scene, EXAMPLE / "policy.onnx", EXAMPLE / "policy.py", EXAMPLE / "camera_agent.py")
    label = hashlib.sha256(b"".join(file.read_bytes() for file in inputs)).hexdigest()[:12]
    options = RunOptions(scene, EXAMPLE / "agent.yaml", sampler, tests, seed, folder, in_process=True, label=label)
    with reopen_campaign(folder) if any(folder.glob("*")) else create_campaign(options) as store:
        if store.plan.label != label:
            sys.exit(f"{folder} was driven with another policy or scenario; delete it, or use another --out")
        if store.counts().total() < tests:
            with redirect_stdout(sys.stderr):
                conduct(store, Services(runner=UntilFailure), observers=[CpuClock()])
        return Run(list(store.records()), float(store.document("cpu seconds")))


def failed(records):
    return [record for record in records if record.result.status is Status.FAILED]


def print_table(header, rows):
    print()
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")


def print_samplers(runs):
    """A cell has the value of each seed. Clusters are those of the report, on the three axes of the plot."""
    plotted = tuple(parameter for parameter in load_scenario(PAPER).space.parameters if parameter.name in AXES)
    rows = []
    for sampler, seeds in runs.items():
        found = [measure_diversity(plotted, run.failures) for run in seeds]
        tests = [record for run in seeds for record in run.records]
        columns = (
            [len(run.failures) for run in seeds],
            [f"{len(failed(tests)) / len(tests):.0%}"],
            [diversity.clusters if diversity else "-" for diversity in found],
            [f"{diversity.silhouette:.2f}" if diversity else "-" for diversity in found],
            [f"{np.mean([run.cpu_seconds for run in seeds]) / 60:.1f}"],
            [sum(record.result.status is Status.ERROR for record in tests)],
        )
        rows.append([f"`{sampler}`", *(", ".join(map(str, column)) for column in columns)])
    print_table(["Sampler", "Failed tests", "Share", "Clusters", "Silhouette", "CPU minutes", "Errors"], rows)


def print_conditions(records):
    def cell(low, high, is_in):
        tests = [record for record in records if low <= record.values[SUN] < high and is_in(record.values)]
        return f"{len(failed(tests))} of {len(tests)}"

    rows = [[name, *(cell(*band, is_in) for is_in in WEATHERS.values())] for name, band in TIMES_OF_DAY.items()]
    print_table(["Sun", *WEATHERS], rows)
    print(f"\n{summary(records)}")


def summary(records):
    kinds = Counter(record.result.first_failure.kind for record in failed(records))
    return f"{kinds.total()} of {len(records)} tests failed. First infractions: {dict(kinds.most_common())}"


def plot(runs, file):
    from matplotlib.figure import Figure

    columns = min(len(runs), 3)
    rows = -(-len(runs) // columns)
    figure = Figure(figsize=(4.4 * columns, 4.1 * rows), layout="constrained")
    styles = {Status.PASSED: ("o", "#0072b2"), Status.FAILED: ("x", "#d55e00")}
    for place, (sampler, (run, *_)) in enumerate(runs.items(), 1):
        axes = figure.add_subplot(rows, columns, place, projection="3d", computed_zorder=False)
        for status, (marker, colour) in styles.items():
            points = [[test.values[name] for name in AXES] for test in run.records if test.result.status is status]
            sun, rain, cloud = np.reshape(points, (-1, 3)).T
            axes.scatter(sun, rain, cloud, marker=marker, color=colour, label=status.value, depthshade=False)
        axes.set(xlim=(-90, 90), ylim=(0, 100), zlim=(0, 100), xticks=range(-90, 91, 45), yticks=(0, 50, 100))
        axes.set(xlabel=AXES[SUN], ylabel=AXES[RAIN], zlabel=AXES[CLOUD])
        axes.set_title(f"{sampler}: {len(run.failures)} of {len(run.records)} failed", y=0.95)
        axes.view_init(elev=18, azim=-72)
        axes.set_box_aspect(None, zoom=0.92)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(file, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tests", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--samplers", nargs="+", choices=SAMPLERS, default=SAMPLERS)
    parser.add_argument("--out", type=Path, default=Path("runs/paper"))
    parser.add_argument("--plot", type=Path, help="draws the first seed of each sampler")
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")
    tests, out = arguments.tests, arguments.out
    clear_day = campaign(EXAMPLE / "clear_day.sdl", "halton", CLEAR_DAY_TESTS, 0, out)
    runs = {sampler: [] for sampler in arguments.samplers}
    for seed in range(arguments.seeds):
        for sampler, seeds in runs.items():
            if seed == 0 or sampler not in FIXED_DESIGNS:
                seeds.append(campaign(PAPER, sampler, tests, seed, out))
    print(f"On a clear day, {summary(clear_day.records)}")
    print_samplers(runs)
    unguided = [run for sampler in ("random", "halton") for run in runs.get(sampler, ())]
    print_conditions([record for run in unguided for record in run.records])
    if arguments.plot:
        plot(runs, arguments.plot)


if __name__ == "__main__":
    main()
