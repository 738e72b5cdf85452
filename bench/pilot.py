"""How well the pilot drives on a clear day, with 30 cars and 10 pedestrians, and how fast that is simulated.

    python bench/pilot.py TOWN [--perception ground_truth] [--tests 100] [--first 1] [--stopped-car]

Test N drives generated route N with seed N. A stopped car is never passed, so those tests are shorter.
"""

import argparse
import resource
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import BuiltinStack, Job, Setup, Status
from anticarla_ros.sdl import load_scenario

SCENE = """
scene clear {{
    track {{ town: "{town}"  route: 1  length: 200 m  target_speed: 40 km/h  duration: {seconds} s }}
    traffic {{ vehicles: 30  pedestrians: 10 }}
    hazard parked {{ kind: {hazard}  at: 80 m }}
}}
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("town")
    parser.add_argument("--perception", choices=("sensors", "ground_truth"), default="sensors")
    parser.add_argument("--tests", type=int, default=100)
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--stopped-car", action="store_true")
    asked = parser.parse_args()
    hazard, seconds = ("stopped_vehicle", 30) if asked.stopped_car else ("none", 120)
    with tempfile.NamedTemporaryFile(suffix=".sdl") as file:
        Path(file.name).write_text(SCENE.format(town=asked.town, hazard=hazard, seconds=seconds))
        scenario = load_scenario(file.name)
    runner = LocalRunner(Setup(replace(load_agent(default_agent_file()), stack=BuiltinStack(asked.perception))))
    results, began = [], time.process_time()
    for test in range(asked.first, asked.first + asked.tests):
        result = runner.run(Job(test, scenario.scene({"track.route": test}, seed=test))).result
        results.append(result)
        if (
            result.status is not Status.PASSED
            or result.infractions
            or not (asked.stopped_car or result.ending == "completed")
        ):
            found = [f"{found.kind} at {found.time:.1f} s ({found.detail})" for found in result.infractions]
            print(test, result.status.value, f"{result.route_completion}%", result.error or "", *found, flush=True)
    speed = sum(result.simulated_seconds for result in results) / (time.process_time() - began)
    passed = sum(result.status is Status.PASSED for result in results)
    completion = statistics.fmean(result.route_completion or 0 for result in results)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{asked.town}: {passed} of {len(results)} passed, mean completion {completion:.1f}%")
    print(f"{speed:.1f} simulated seconds per CPU second, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
