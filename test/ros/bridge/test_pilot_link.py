"""The pilot node drives exactly as the pilot does in process."""

from contextlib import closing
from dataclasses import replace

import pytest
from rclpy.node import Node
from sensor_msgs.msg import Image

from anticarla_ros.driving import LocalRunner
from anticarla_ros.model import Status

BUSY = """
    ego { initial_speed: 8 m/s  start_offset: 12 m }
    traffic { vehicles: 15  pedestrians: 5 }
    hazard walker { kind: pedestrian_crossing  at: 45 m  trigger_distance: 25 m }
    fault camera { kind: noise  sensor: rgb_front  start: 1 s  duration: 2 s  severity: 0.3 }
    fault lidar { kind: latency  sensor: lidar  start: 1 s  duration: 2 s  severity: 0.3 }
"""


@pytest.mark.parametrize("perception", [pytest.param("sensors", marks=pytest.mark.slow), "ground_truth"])
def test_the_same_result_and_track_as_in_process_while_somebody_watches(bench_for, agent_with, job_of, perception):
    bench = bench_for(agent_with(stack={"builtin": "pilot", "perception": perception}))
    watcher = Node("watcher", context=bench.host.node.context)
    watcher.create_subscription(Image, "/carla/ego_vehicle/rgb_front/image", lambda _: None, 1)
    jobs = [job_of(5, BUSY), job_of(2, BUSY, route=3)]
    on_graph = [bench.run(job) for job in jobs]
    bench.close()
    with closing(LocalRunner(bench.host.plan.setup)) as runner:
        in_process = [runner.run(job) for job in jobs]
    for sent, direct in zip(on_graph, in_process, strict=True):
        assert sent.result.status is not Status.ERROR
        assert sent.trace.track.tobytes() == direct.trace.track.tobytes()
        assert replace(sent.result, wall_seconds=0.0) == replace(direct.result, wall_seconds=0.0)
    topics = {name for name, _ in bench.host.node.get_subscriber_names_and_types_by_node("pilot", "/anticarla")}
    assert ("/carla/ego_vehicle/odometry" in topics) == (perception == "ground_truth")
