"""Whole campaigns through the real carla_ros_bridge, against the stand-in server."""

import itertools
import json
import signal
import sys
from pathlib import Path

import pytest
from carla_stand_in.sensors import GREY

from anticarla_ros.model import Status
from anticarla_ros.ros.carla import bridge_problems

pytestmark = pytest.mark.skipif(bool(bridge_problems()), reason="; ".join(bridge_problems()))

SCENE = """
scene dark {
    track { town: "midtown"  route: 1  length: 100 m  duration: 3 s }
    weather { wetness: uniform(0, 100) }
    traffic { pedestrians: 2 }
    fault camera { kind: blackout  sensor: front  start: 1 s  duration: 1 s  severity: 1 }
}
"""
SENSORS = [
    {"type": "sensor.camera.rgb", "id": "front", "image_size_x": 32, "image_size_y": 16, "sensor_tick": 0.1},
    {"type": "sensor.lidar.ray_cast", "id": "lidar", "spawn_point": {"z": 2.4}, "range": 50, "sensor_tick": 0.1},
    {"type": "sensor.other.gnss", "id": "gnss"},
    {"type": "sensor.other.imu", "id": "imu"},
]
WATCHFUL = {"commands": [[sys.executable, str(Path(__file__).with_name("watchful_stack.py"))]], "restart": False}


@pytest.fixture
def campaign(start, stand_in, tmp_path):
    def begin(stack, tests):
        (tmp_path / "scene.sdl").write_text(SCENE)
        (tmp_path / "agent.yaml").write_text(json.dumps({"role_name": "hero", "stack": stack, "sensors": SENSORS}))
        options = ["--simulator", "carla", "--carla", stand_in.address, "--sampler", "random", "--out", "run"]
        return start("run", "scene.sdl", "--agent", "agent.yaml", "--tests", tests, *options)

    return begin


def is_under_way(stand_in):
    """Whether there is an ego that has set off."""
    return any(actor.get("speed", 0) > 0.5 for actor in stand_in.actors("vehicle"))


def test_a_camera_fault_shows_on_the_stacks_topic_and_in_the_result(campaign, stand_in, rows, tmp_path):
    run = campaign(WATCHFUL, tests=2)
    assert run.wait() == 0, run.output
    for row in rows(tmp_path / "run"):
        assert (row.result.status, row.result.faults[0].fired) == (Status.PASSED, True)
        assert row.result.route_completion > 5
    logs = sorted((tmp_path / "run").glob("logs/*/stack.log"))
    seen = [json.loads(line) for log in logs for line in log.read_text().splitlines() if line.startswith("{")]
    images = [image for image in seen if "stamp" in image]
    runs = [(value, len(list(same))) for value, same in itertools.groupby(image["brightness"] for image in images)]
    assert [value for value, _ in runs] == [GREY, 0, GREY, 0, GREY]
    assert [count for value, count in runs if value == 0] == [10, 10]
    assert all(earlier["stamp"] < later["stamp"] for earlier, later in itertools.pairwise(images))
    assert {"lights": len(stand_in.actors("traffic"))} in seen
    assert not stand_in.state()["settings"]["synchronous_mode"]


@pytest.mark.slow
def test_a_server_killed_in_mid_test_gives_one_error(campaign, stand_in, rows, tmp_path):
    run = campaign({"builtin": "pilot", "perception": "ground_truth"}, tests=2)
    run.until(lambda: is_under_way(stand_in))
    stand_in.close()
    run.until(lambda: rows(tmp_path / "run"))
    stand_in.start()
    assert run.wait() == 0, run.output
    assert [row.result.status for row in rows(tmp_path / "run")] == [Status.ERROR, Status.PASSED]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_a_campaign_that_is_ended_gives_the_server_back(campaign, stand_in, eventually, ending):
    run = campaign({"builtin": "pilot", "perception": "sensors"}, tests=20)
    run.until(lambda: is_under_way(stand_in))
    run.process.send_signal(ending)
    run.wait()
    eventually(lambda: not run.processes())
    assert not stand_in.state()["settings"]["synchronous_mode"]
    assert not stand_in.actors("vehicle", "walker", "sensor")
