"""The speed of the embedded simulator with 30 cars and 10 pedestrians, beside bare libsumo on the same traffic.

python bench/embedded.py [TOWN ...]     simulated seconds in a CPU second, resets included
python bench/embedded.py --resets       memory and open files over 1,000 resets
"""

import argparse
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import libsumo
import psutil

from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import RATE, STEP, Agent, BuiltinStack, Control, Job, RuleSources, Scene, Setup, Traffic
from anticarla_ros.pilot import Pilot
from anticarla_ros.roads import Course, find_town, generate_route, load_map
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.simulators.embedded.cars import add_car
from anticarla_ros.simulators.embedded.network import load_network
from anticarla_ros.simulators.embedded.traffic import start_sumo
from anticarla_ros.simulators.embedded.trips import plan_trips
from anticarla_ros.simulators.embedded.walkers import add_walker
from anticarla_ros.simulators.embedded.walks import plan_walks

AGENT = Agent(stack=BuiltinStack("ground_truth"))
SCENES = 10


def scenes_in(name):
    road_map = load_map(find_town(name, Path.cwd()))
    return [
        Scene(
            "bench", number, road_map.town, generate_route(road_map, number, 200.0), 11.0, 40.0, traffic=Traffic(30, 10)
        )
        for number in range(1, SCENES + 1)
    ]


def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def simulate(simulator, scene, controls):
    simulator.reset(scene)
    for control in controls:
        simulator.step(control)


class Controls:
    """A stack that remembers the commands of another, so that the simulator can be given the same drive alone."""

    def __init__(self, stack):
        self.stack, self.given = stack, []
        self.begin, self.reads, self.end = stack.begin, stack.reads, stack.end

    def act(self, observation, truth):
        answer = self.stack.act(observation, truth)
        self.given.append(answer.control)
        return answer


def bare_libsumo(network, trips, walks, steps):
    """SUMO at the frame rate with its own lights, and every pose read: no ego, collisions or smoothing."""
    start_sumo(network, STEP)
    for number, trip in enumerate(trips):
        add_car(f"car{number}", trip)
    for number, walk in enumerate(walks):
        add_walker(f"walker{number}", walk)
    for _ in range(steps):
        libsumo.simulation.step()
        for domain in (libsumo.vehicle, libsumo.person):
            for name in domain.getIDList():
                domain.getPosition(name), domain.getAngle(name), domain.getSpeed(name)
    libsumo.close()


def speeds(name):
    scenes, stack = scenes_in(name), Controls(Pilot(AGENT, RuleSources()))
    road_map = load_map(scenes[0].town)
    network, steps, cpu = (
        load_network(road_map),
        0,
        dict.fromkeys(("whole loop", "simulator alone", "bare libsumo"), 0.0),
    )
    with closing(LocalRunner(Setup(AGENT), stack)) as runner:
        runner.run(Job(0, replace(scenes[0], duration=1.0)))
        for test, scene in enumerate(scenes, start=1):
            stack.given.clear()
            cpu["whole loop"] += timed(runner.run, Job(test, scene))[1]
            with closing(EmbeddedSimulator(AGENT)) as simulator:
                cpu["simulator alone"] += timed(simulate, simulator, scene, stack.given)[1]
                start = (network, scene, Course(scene.route), simulator.reset(scene).ego)
            traffic = plan_trips(*start), plan_walks(*start)
            cpu["bare libsumo"] += timed(bare_libsumo, network, *traffic, len(stack.given))[1]
            steps += len(stack.given)
    print(f"{name}: {steps / RATE:.0f} simulated seconds in {SCENES} tests")
    for part, seconds in cpu.items():
        print(f"  {part:16}{steps / RATE / seconds:6.0f} s a CPU second{1000 * seconds / steps:7.2f} ms a step")


def resets(name):
    scenes, process = scenes_in(name), psutil.Process()
    with closing(EmbeddedSimulator(AGENT)) as simulator:
        for count in range(1, 1001):
            simulate(simulator, replace(scenes[count % SCENES], seed=count), [Control()] * 8)
            if count in (100, 500, 1000):
                print(f"{name}, {count} resets: {process.memory_info().rss / 1e6:.1f} MB, {process.num_fds()} files")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("towns", nargs="*", default=["midtown"])
    parser.add_argument("--resets", action="store_true")
    options = parser.parse_args()
    for town in options.towns:
        (resets if options.resets else speeds)(town)
