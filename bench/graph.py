"""How fast the ROS graph runs the example rig with 30 cars and 10 pedestrians, beside the same tests in process.

    python bench/graph.py [--tests 5] [--agent FILE]

Each way is a real `anticarla run`. Its first test is left out of the speed, because it warms caches. Run it alone.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from anticarla_ros.agent import default_agent_file

ANTICARLA = [sys.executable, "-m", "anticarla_ros.cli"]
SCENE = """
scene bench {
    track { town: "midtown"  route: integer(1, 20)  length: 200 m  target_speed: 40 km/h  duration: 40 s }
    traffic { vehicles: 30  pedestrians: 10 }
}
"""
SAMPLING_PERIOD = 0.25  # s


def name_of(process):
    words = process.cmdline()
    if "anticarla_ros.nodes" in words:
        return words[words.index("anticarla_ros.nodes") + 1]
    return "anticarla run" if "anticarla_ros.cli" in words else None


def peak_megabytes(process):
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    return int(fields["VmHWM"].split()[0]) * 1024 / 10**6


def watch(command):
    """Runs the command, and gives the CPU seconds and the peak memory of each of its processes."""
    usage = {}
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            for process in (run, *run.children(recursive=True)):
                with suppress(psutil.Error, OSError, KeyError):
                    if name := name_of(process):
                        usage[name] = (sum(process.cpu_times()[:2]), peak_megabytes(process))
            time.sleep(SAMPLING_PERIOD)
    assert run.returncode == 0, f"{command} failed"
    return usage


def measure(title, out, arguments):
    usage = watch([*ANTICARLA, "run", *arguments, "--out", out])
    rows = json.loads(subprocess.check_output([*ANTICARLA, "export", out, "--format", "json"]))
    walls = [row.pop("wall_seconds") for row in rows]
    simulated = [row["simulated_seconds"] for row in rows]
    print(f"{title}: {sum(simulated[1:]) / sum(walls[1:]):.1f} times real time, over {sum(simulated[1:]):.0f} s")
    for name, (cpu, megabytes) in usage.items():
        print(f"  {name:20}{cpu:7.1f} CPU s with start-up{megabytes:7.0f} MB at the peak")
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=5, choices=range(2, 1001), metavar="N")
    parser.add_argument("--agent", default=str(default_agent_file()))
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "bench.sdl")
        scene.write_text(SCENE)
        arguments = [scene, "--agent", asked.agent, "--sampler", "random", "--tests", str(asked.tests)]
        on_graph = measure("on the graph", f"{folder}/graph", arguments)
        in_process = measure("in process", f"{folder}/local", [*arguments, "--in-process"])
    print("the rows are the same" if on_graph == in_process else "THE ROWS DIFFER")


if __name__ == "__main__":
    main()
