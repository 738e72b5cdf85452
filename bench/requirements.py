"""What ten requirements add to a ground-truth test among 30 cars and 10 pedestrians.

python bench/requirements.py

The requirements change no frame, so their cost is that of their monitor on the frames of the same drive.
"""

import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from anticarla_ros.driving import Judge, drive
from anticarla_ros.model import Agent, BuiltinStack, Job, RuleSources
from anticarla_ros.sdl import load_scenario
from anticarla_ros.signals import RequirementMonitor
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.stacks import make_stack

AGENT = Agent(stack=BuiltinStack("ground_truth"))
SCENARIO = """
scene bench {
    track { route: integer(1, 10)  length: 200 m  target_speed: 40 km/h  duration: 40 s }
    traffic { vehicles: 30  pedestrians: 10 }
    expect comfort { that: always (ego.acceleration > -4 m/s2) }
    expect smooth { that: always (abs(ego.jerk) < 30 m/s3) }
    expect bends { that: always (abs(ego.lateral_acceleration) < 3 m/s2) }
    expect room { that: always (ego.speed > 5 m/s implies headway(front) > 1 s) }
    expect starts { that: eventually [0 s, 6 s] (ego.speed > 20 km/h) }
    expect people { that: always (distance(pedestrian) < 3 m implies ego.speed < 30 km/h) }
    expect reacts { that: always (ttc(any) < 2 s implies eventually [0 s, 1 s] (ego.acceleration < -1 m/s2)) }
    expect lane { that: always (abs(ego.lane_offset) < 0.8 m) }
    expect lawful { that: always (ego.speed < road.speed_limit + 3 km/h) }
    expect arrives { that: (gap(front) > 1 m) until (ego.progress > 150 m) }
}
"""


def measure(scene, simulator, stack):
    """CPU seconds of the test without requirements, and of their monitor."""
    plain, frames = replace(scene, expectations=()), []
    began = time.process_time()
    judge = Judge(plain, RuleSources())

    def watch(frame):
        frames.append(frame)
        judge.observe(frame)
        return judge.ended

    drive(Job(1, plain), AGENT, simulator, stack, watch)
    judge.result()
    driven = time.process_time()
    monitor = RequirementMonitor(scene)
    for frame in frames:
        monitor.observe(frame)
    monitor.reports(), monitor.margin()
    return driven - began, time.process_time() - driven


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bench.sdl").write_text(SCENARIO)
        scenario = load_scenario(Path(folder, "bench.sdl"))
    with closing(EmbeddedSimulator(AGENT)) as simulator:
        scenes = [scenario.scene({"track.route": route}, seed=route) for route in (1, *range(1, 11))]
        _warm_up, *times = [measure(scene, simulator, make_stack(AGENT)) for scene in scenes]
    tests, requirements = (sum(column) / len(times) for column in zip(*times, strict=True))
    print(
        f"a test: {1000 * tests:.0f} ms; ten requirements: {1000 * requirements:.1f} ms, or {requirements / tests:.1%}"
    )


if __name__ == "__main__":
    main()
