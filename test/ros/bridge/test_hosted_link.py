"""A stack that is a Python object drives in the simulator node as it does in process."""

from contextlib import closing
from dataclasses import replace

import pytest
from carla_msgs.msg import CarlaEgoVehicleControl
from rclpy.node import Node
from sensor_msgs.msg import Image

from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Status
from anticarla_ros.ros.bridge.embedded_feed import EmbeddedFeed

POLICY = """
from anticarla_ros.model import Control

class Policy:
    def reset(self, mission):
        self.limit = mission.parameters["limit"]

    def act(self, observation):
        if observation.step > self.limit:
            raise KeyError("out of steps")
        if "imu" in observation.readings:
            self.push = observation.readings["imu"].acceleration[0]
        return Control(throttle=0.8 - self.push / 10)
"""
IMU = {"type": "sensor.other.imu", "id": "imu", "sensor_tick": 0.1}
CAMERA = {"type": "sensor.camera.depth", "id": "depth", "image_size_x": 16, "image_size_y": 8}


@pytest.fixture
def policy(agent_with, tmp_path):
    (tmp_path / "policy.py").write_text(POLICY)
    return agent_with(stack={"python": "policy:Policy"}, sensors=[IMU])


def assert_same_in_process(bench, job, outcome):
    bench.close()
    with closing(LocalRunner(bench.host.plan.setup)) as runner:
        direct = runner.run(job)
    assert (outcome.result.status, outcome.interruption) == (Status.PASSED, "")
    assert outcome.trace.track["speed"][-1] > 1
    assert outcome.trace.track.tobytes() == direct.trace.track.tobytes()
    assert replace(outcome.result, wall_seconds=0.0) == replace(direct.result, wall_seconds=0.0)


@pytest.mark.parametrize("feed", [None, EmbeddedFeed], ids=["from the simulator", "from topics, as on CARLA"])
def test_a_python_stack_gets_the_same_readings(bench_for, policy, job_of, feed):
    bench, job = bench_for(policy, feed), job_of(1, "stack { limit: 100 }")
    assert_same_in_process(bench, job, bench.run(job))


def test_an_exception_is_a_crash_with_its_traceback_in_the_log(bench_for, policy, job_of):
    bench = bench_for(policy)
    assert bench.run(job_of(1, "stack { limit: 3 }")).stack_crashed
    assert 'raise KeyError("out of steps")' in bench.log()


def test_the_bridges_topics_are_published_for_somebody_who_watches(bench_for, agent_with, job_of, eventually):
    bench = bench_for(agent_with(stack={"builtin": "passive"}, sensors=[CAMERA]))
    images, commands = [], []
    watcher = Node("watcher", context=bench.host.node.context)
    watcher.create_subscription(Image, "/carla/ego_vehicle/depth/image", images.append, 100)
    watcher.create_subscription(CarlaEgoVehicleControl, "/carla/ego_vehicle/vehicle_control_cmd", commands.append, 100)
    job = job_of(0.5)
    outcome = bench.run(job)
    bench.host.executor.add_node(watcher)
    eventually(lambda: [bench.host.executor.spin_once(0.0) for _ in range(30)] and len(images) == len(commands) == 10)
    assert [image.header.stamp for image in images] == [command.header.stamp for command in commands]
    assert_same_in_process(bench, job, outcome)
