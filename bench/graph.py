"""How fast the ROS graph is, beside the same tests in process, bare libsumo, and another version of anticarla.

    python bench/graph.py steps      the default rig and the pilot among 30 cars and 10 pedestrians
    python bench/graph.py start      from the command to the end of a very short test
    python bench/graph.py restart    the time between two tests of examples/ros_stack

Each is a real `anticarla run`, timed by the wall clock, so run it alone. The first test is left out of a speed.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from embedded import bare_libsumo

from anticarla_ros.campaign import Store
from anticarla_ros.model import RATE, Ego
from anticarla_ros.processes.stack import own_environment
from anticarla_ros.roads import Course, load_map
from anticarla_ros.simulators.embedded.network import load_network
from anticarla_ros.simulators.embedded.trips import plan_trips
from anticarla_ros.simulators.embedded.walks import plan_walks

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "ros_stack" / "agent_without_launch.yaml"
SCENE = """
scene bench {{
    track {{ town: "midtown"  route: integer(1, 20)  length: 200 m  target_speed: 40 km/h  duration: {seconds} s }}
    traffic {{ vehicles: {cars}  pedestrians: {people} }}
}}
"""


@dataclass
class Run:
    folder: Path
    rows: list
    walls: list
    """The seconds that each test's steps took."""
    ends: list
    """The seconds from the command to each test's end."""
    cpu: float

    @property
    def speed(self):
        return sum(row["simulated_seconds"] for row in self.rows[1:]) / sum(self.walls[1:])


def run(python, scratch, scene, tests, *options):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "bench.sdl").write_text(scene)
    anticarla = [python, "-m", "anticarla_ros.cli"]
    command = [*anticarla, "run", "bench.sdl", "--sampler", "random", "--tests", str(tests), "--out", "out", *options]
    # The other install must not load this one's message libraries.
    environment = own_environment(os.environ, {"PATH": f"{Path(python).parent}{os.pathsep}$PATH"})
    began, used = time.monotonic(), cpu_of_children()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as process:
        lines = [(time.monotonic() - began, line) for line in process.stdout]
    used = cpu_of_children() - used
    assert process.returncode == 0, "".join(line for _, line in lines)
    rows = json.loads(
        subprocess.check_output([*anticarla, "export", "out", "--format", "json"], cwd=folder, env=environment)
    )
    assert all(row["status"] != "error" for row in rows), rows
    ends = [at for at, line in lines if re.search(rf"\] \d+/{tests} ", line)]
    return Run(folder / "out", rows, [row.pop("wall_seconds") for row in rows], ends, used)


def cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def speed_of_libsumo(done):
    """On the same traffic, for as many steps."""
    simulated = seconds = 0.0
    with Store.open(done.folder) as store:
        for row in done.rows[1:]:
            scene = store.scene(row["test"])
            network, course = load_network(load_map(scene.town)), Course(scene.route)
            start = course.pose_at(0.0)
            setting = (network, scene, course, Ego(start.x, start.y, start.z, start.yaw))
            traffic, began = (plan_trips(*setting), plan_walks(*setting)), time.monotonic()
            bare_libsumo(network, *traffic, round(row["simulated_seconds"] * RATE))
            simulated, seconds = simulated + row["simulated_seconds"], seconds + time.monotonic() - began
    return simulated / seconds


def steps(pythons, scratch, tests, options):
    scene, bare = SCENE.format(seconds=30, cars=30, people=10), None
    for name, python in pythons.items():
        ways = {"on the graph": (), "in process": ("--in-process",)}
        runs = {way: run(python, scratch, scene, tests or 4, *options, *more) for way, more in ways.items()}
        bare = bare or speed_of_libsumo(runs["on the graph"])
        for way, done in runs.items():
            share = f"{done.speed / bare:.3f} of bare libsumo's {bare:.0f}"
            print(f"{name}, {way}: {done.speed:.1f} times real time, {share}; {done.cpu:.1f} CPU s in all")
        print(
            "  the rows are the same" if runs["on the graph"].rows == runs["in process"].rows else "  THE ROWS DIFFER"
        )


def start(pythons, scratch, tests, options):
    """It includes a test of one second, as the first step loads the sensors."""
    scene = SCENE.format(seconds=1, cars=0, people=0)
    for name, python in pythons.items():
        runs = [run(python, scratch, scene, 1, *options) for _ in range(tests or 3)]
        seconds, cpu = (
            statistics.median(each) for each in zip(*((done.ends[0], done.cpu) for done in runs), strict=True)
        )
        print(f"{name}: a first test of 1 s has ended after {seconds:.1f} s; {cpu:.1f} CPU s with the report")


def restart(pythons, scratch, tests, options):
    scene = SCENE.format(seconds=10, cars=0, people=0)
    for name, python in pythons.items():
        done = run(python, scratch, scene, tests or 8, *(options or ("--agent", EXAMPLE)))
        whole, driving = (done.ends[-1] - done.ends[0]) / (len(done.rows) - 1), statistics.mean(done.walls[1:])
        print(f"{name}: {whole:.2f} s a test, of which {whole - driving:.2f} s between drives; {done.cpu:.1f} CPU s")


def main():
    benches = {bench.__name__: bench for bench in (steps, start, restart)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", nargs="?", choices=benches, default="steps")
    parser.add_argument("--tests", type=int, choices=range(1, 40), metavar="N")
    parser.add_argument("--agent", type=lambda name: Path(name).resolve())
    parser.add_argument("--against", metavar="PYTHON", help="the Python of another install of anticarla")
    asked = parser.parse_args()
    if asked.tests == 1 and asked.bench != "start":
        parser.error("the first test is left out, so give --tests 2 or more")
    pythons = {"this version": sys.executable} | ({"the other": asked.against} if asked.against else {})
    with tempfile.TemporaryDirectory() as scratch:
        benches[asked.bench](pythons, scratch, asked.tests, ("--agent", asked.agent) if asked.agent else ())


if __name__ == "__main__":
    main()
