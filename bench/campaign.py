"""How a campaign scales: with workers, over a long night, and in its export.

    python bench/campaign.py workers | night | night-on-graph | export

Run it alone: these are wall-clock figures.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from anticarla_ros.agent import default_agent_file
from anticarla_ros.campaign import RunOptions, Store, create_campaign
from anticarla_ros.findings.exports import FORMATS
from anticarla_ros.model import Infraction, Outcome, Result, Status, Trial
from anticarla_ros.sdl import load_scenario

SCENE = """
scene steady {{
    track {{ town: "midtown"  route: choice(1, 2, 3, 4)  length: 400 m  duration: {seconds} s }}
    weather {{ wetness: uniform(0, 100) }}
    traffic {{ vehicles: {vehicles}  pedestrians: 5 }}
}}
"""


def write_files(folder, seconds=20, vehicles=30):
    (folder / "scene.sdl").write_text(SCENE.format(seconds=seconds, vehicles=vehicles))
    (folder / "agent.yaml").write_text("stack: {builtin: pilot, perception: ground_truth}\n")
    return folder / "scene.sdl", folder / "agent.yaml"


def watch(files, out, *arguments):
    """Runs a campaign. Gives (tests done, seconds, bytes of memory, open files) of all its processes, as it goes."""
    command = [sys.executable, "-m", "anticarla_ros.cli", "run", files[0], "--agent", files[1], "--sampler", "halton"]
    samples = []
    with subprocess.Popen(
        [*command, "--out", out, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            time.sleep(1.0)
            try:
                family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
                memory, open_files = sum(p.memory_info().rss for p in family), sum(p.num_fds() for p in family)
            except psutil.Error:
                continue
            if (out / "campaign.sqlite").exists():
                with Store.open(out) as store:
                    samples.append((store.counts().total(), time.monotonic(), memory, open_files))
    assert run.returncode == 0, f"the campaign ended with {run.returncode}"
    return samples


def between(samples, first, last):
    """Seconds a test, megabytes and open files over that stretch of tests."""
    stretch = [sample for sample in samples if first <= sample[0] < last]
    tests, seconds, memory, open_files = zip(*stretch, strict=True)
    per_test = statistics.linear_regression(tests, seconds).slope
    return per_test, statistics.median(memory) / 1e6, statistics.median(open_files)


def workers(folder):
    scene_file, agent_file = write_files(folder)
    # Ground truth makes tests so short that the campaign's own work for each one shows.
    for name, agent, tests in (("the default stack", default_agent_file(), 60), ("ground truth", agent_file, 100)):
        print(name)
        one, two = (tests_a_minute((scene_file, agent), folder / f"{name} {count}", tests, count) for count in (1, 2))
        print(f"  two workers against one: {two / one:.2f}")


def tests_a_minute(files, out, tests, count):
    began = time.monotonic()
    samples = watch(files, out, "--in-process", "--tests", str(tests), "--workers", str(count))
    rate, whole = 60 / between(samples, 4, tests)[0], 60 * tests / (time.monotonic() - began)
    print(f"  {count} workers: {rate:.0f} tests a minute once started, {whole:.0f} with start-up and report")
    return rate


def night(folder, tests=1000, how=("--in-process",)):
    samples = watch(write_files(folder, seconds=5, vehicles=10), folder / "night", "--tests", str(tests), *how)
    early, late = between(samples, 0.1 * tests, 0.3 * tests), between(samples, 0.8 * tests, tests)
    for name, before, after in zip(("seconds a test", "megabytes", "open files"), early, late, strict=True):
        print(f"{name}: {before:.3f} early, {after:.3f} late ({after / before - 1:+.1%})")


def export(folder):
    scene_file, agent_file = write_files(folder)
    values = {"track.route": 1, "weather.wetness": 50.0}
    scene = load_scenario(scene_file).scene(values, seed=0)
    outcome = Outcome(Result(Status.FAILED, 0.4, 70.0, 100.0, -0.4, (Infraction("red_light", 3.0, 1.0, 2.0),)))
    with create_campaign(RunOptions(scene_file, agent_file, "random", out=folder / "rows")) as store:
        for first, rows in ((1, 5_000), (5_001, 50_000)):
            for test in range(first, rows + 1):
                store.add(Trial(test, values), scene, outcome)
            for name, write in FORMATS.items():
                with Path(os.devnull).open("w") as nowhere:
                    began = time.process_time()
                    write(store, nowhere)
                print(f"{rows} rows as {name}: {time.process_time() - began:.2f} s")


if __name__ == "__main__":
    benches = {"workers": workers, "night": night, "night-on-graph": lambda f: night(f, 200, ()), "export": export}
    with tempfile.TemporaryDirectory() as scratch:
        benches[sys.argv[1]](Path(scratch))
