"""The CPU time of one camera and one lidar reading of the default rig, in each weather beside a clear day.

python bench/sensors.py [TOWN]

The ego is carried along a route through 30 cars and 10 pedestrians.
"""

import resource
import sys
import time
import timeit
from dataclasses import replace
from pathlib import Path

from anticarla_ros.agent import default_agent_file, load_agent
from anticarla_ros.model import Control, Ego, Scene, SensorKind, Traffic, Weather
from anticarla_ros.roads import Course, find_town, generate_route, load_map
from anticarla_ros.simulators.embedded import EmbeddedSimulator
from anticarla_ros.simulators.embedded.sensors import SensorRig

LENGTH = 200  # m, with one frame for each
WEATHERS = {
    "clear": Weather(),
    "fog": Weather(fog_density=70),
    "glare": Weather(sun_altitude_angle=10),
    "rainy night": Weather(precipitation=100, cloudiness=100, sun_altitude_angle=-20),
}


def frames_along(scene, agent):
    simulator, course = EmbeddedSimulator(agent), Course(scene.route)
    simulator.reset(scene)
    poses = map(course.pose_at, range(LENGTH))
    frames = [replace(simulator.step(Control()), step=0, ego=Ego(at.x, at.y, at.z, at.yaw)) for at in poses]
    simulator.close()
    return frames


def milliseconds(rig, frames, sensor):
    """The best of three passes: a busy neighbouring core inflates even CPU time."""

    def one_pass():
        for frame in frames:
            rig.read(frame, [sensor.id])

    return min(timeit.repeat(one_pass, timer=time.process_time, repeat=3, number=1)) / len(frames) * 1000


def main(town="midtown"):
    agent, road_map = load_agent(default_agent_file()), load_map(find_town(town, Path()))
    scene = Scene("bench", 1, road_map.town, generate_route(road_map, 1, LENGTH), 10, 60, traffic=Traffic(30, 10))
    frames, rig = frames_along(scene, agent), SensorRig(agent.sensors)
    timed = [sensor for sensor in agent.sensors if sensor.kind in {SensorKind.RGB, SensorKind.LIDAR}]
    for name, weather in WEATHERS.items():
        rig.reset(replace(scene, weather=weather), road_map)
        print(f"{name:12}", *(f"{sensor.id} {milliseconds(rig, frames, sensor):.1f} ms " for sensor in timed))
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
