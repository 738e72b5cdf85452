"""A broken set-up is neither a pass nor a finding, and a stack that breaks does not pass."""

import re
import shutil
import subprocess
from contextlib import closing, contextmanager

import pytest
from carla_msgs.msg import CarlaEgoVehicleControl
from rclpy.node import Node

from anticarla_ros.campaign.attempts import settle
from anticarla_ros.model import EventKind, Setup, Status
from anticarla_ros.nodes import open_rig

COMMAND = "/carla/ego_vehicle/vehicle_control_cmd"
ROLLING = "ego { initial_speed: 8 m/s }"
DIED = "[ERROR] [perception-1]: process has died [pid 41, exit code -9, cmd 'perception']."
LAUNCH_FILE = """
from launch import LaunchDescription
from launch.actions import ExecuteProcess

def generate_launch_description():
    return LaunchDescription([
        ExecuteProcess(cmd={controller}, name="controller"),
        ExecuteProcess(cmd={perception}, name="perception", respawn={respawn}),
        ExecuteProcess(cmd=["true"], name="map_loader"),
    ])
"""


@contextmanager
def running(command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_launched_node_that_dies_in_mid_drive_is_a_crash(plug_in, follower, job_of, tmp_path, eventually):
    launch = ["sh", "-c", f'until [ -e die ]; do sleep 0.02; done; echo "{DIED}"; touch dead; sleep 300']
    bench = plug_in(stack={"commands": [follower(), launch]})

    def kill(frame):
        if frame.step == 5:
            (tmp_path / "die").touch()
            eventually((tmp_path / "dead").exists)

    outcome = bench.run(job_of(3), kill)
    assert outcome.stack_crashed
    assert outcome.interruption == "the stack's node perception-1 was ended by signal 9 (Killed)"


@pytest.mark.slow
def test_a_launched_node_that_dies_only_once_fails_the_test(ros_domain, agent_with, follower, job_of):
    once = (
        f'[ -e dead ] && exec sleep 300; until grep -q "set off" said; do sleep 0.02; done; touch dead; echo "{DIED}"'
    )
    commands = [["sh", "-c", '"$@" >said', "sh", *follower("--work 0.01")], ["sh", "-c", f"{once}; sleep 300"]]
    agent = agent_with(stack={"commands": commands}, pacing={"start_timeout": 120, "deadline": 20, "hang_timeout": 60})
    with closing(open_rig(Setup(agent), 0)) as rig:
        result = settle(rig, job_of(15, ROLLING)).result
    assert (result.status, result.mode) == (Status.FAILED, "stack_crash")
    assert "perception-1" in result.first_failure.detail


@pytest.mark.slow
@pytest.mark.skipif(shutil.which("ros2") is None, reason="needs the real `ros2 launch`, which no package registry has")
@pytest.mark.parametrize(
    ("respawn", "script"), [(False, None), (True, None), (False, "ros2 launch ./stack.launch.py >/dev/null 2>&1")]
)
def test_the_same_under_the_real_launch(plug_in, follower, job_of, tmp_path, respawn, script):
    perception = follower("--mishap die --command /unused")
    text = LAUNCH_FILE.format(controller=follower("--work 0.01"), perception=perception, respawn=respawn)
    (tmp_path / "stack.launch.py").write_text(text)
    stack = {"commands": [["sh", "-c", script]]} if script else {"launch": {"file": "stack.launch.py"}}
    # Both nodes have one name, so the later one could be taken for a preloaded copy.
    result = settle(plug_in(stack={**stack, "preload": False}), job_of(15, ROLLING)).result
    assert result.mode == "stack_crash"
    assert "perception-2 exited with status 1" in result.first_failure.detail


def test_a_stack_that_exits_at_once_does_not_use_up_the_start_timeout(plug_in, job_of):
    outcome = plug_in(stack={"commands": [["echo", "usage: drive MAP"]]}, pacing={"start_timeout": 3600}).run(job_of(1))
    assert (outcome.result.status, outcome.stack_crashed) == (Status.ERROR, False)
    assert "exited with status 0: usage: drive MAP" in outcome.result.error


@pytest.mark.slow
def test_a_stack_that_leaves_in_mid_drive_with_status_0_has_crashed(plug_in, job_of):
    outcome = plug_in("--mishap leave").run(job_of(5, ROLLING))
    assert outcome.stack_crashed
    assert "exited with status 0" in outcome.interruption


@pytest.mark.slow
@pytest.mark.parametrize("stack", ["started", "external", "pilot"])
def test_a_forgotten_copy_of_the_stack_is_an_error(bench_for, agent_with, follower, job_of, eventually, stack):
    keys = {"started": {"commands": [follower()]}, "external": {"external": True}}
    bench = bench_for(agent_with(stack=keys.get(stack, {"builtin": "pilot", "perception": "ground_truth"})))
    with running(follower("--offset 3")), running(follower() if stack == "external" else ["true"]):
        eventually(lambda: bench.host.node.count_publishers(COMMAND) == 1 + (stack != "started"))
        result = settle(bench, job_of(3)).result
    assert result.status is Status.ERROR
    assert "/follower" in result.error
    assert COMMAND in result.error


def test_a_publisher_that_comes_in_mid_drive_with_the_same_node_name_is_an_error(plug_in, job_of):
    bench = plug_in()
    copy = Node("follower", context=bench.host.node.context)

    def intrude(frame):
        if frame.step == 5:
            copy.create_publisher(CarlaEgoVehicleControl, COMMAND, 1)

    outcome = bench.run(job_of(3), intrude)
    assert not outcome.stack_crashed
    assert outcome.interruption.startswith(f"node /follower publishes on {COMMAND}")


@pytest.mark.slow
def test_a_killed_publisher_that_the_graph_still_shows_is_no_error(bench_for, agent_with, follower, job_of, eventually):
    bench = bench_for(agent_with(stack={"external": True}, pacing={"start_timeout": 120}))
    with running(follower()):
        eventually(lambda: bench.host.node.count_publishers(COMMAND))
    with running(follower()):
        assert not bench.run(job_of(1)).interruption


def test_commands_of_nan_are_counted(plug_in, job_of):
    bench = plug_in("--mishap nan")
    result = bench.run(job_of(2, ROLLING)).result
    invalid = [
        event.name for frame in bench.frames for event in frame.events if event.kind is EventKind.INVALID_COMMAND
    ]
    assert 5 < len(invalid) < 20
    assert set(invalid) == {COMMAND}
    assert result.invalid_commands == len(invalid)


def test_each_test_has_its_own_stack_parameters_and_the_same_clock(bench_for, agent_with, follower, job_of):
    """The second stack starts a second later than the first."""
    bench = bench_for(
        agent_with(stack={"commands": [follower("--start-up ${stack.delay}")]}, pacing={"start_timeout": 120})
    )
    for test, delay in enumerate((0.0, 1.0), 1):
        job = job_of(0.5, f"{ROLLING} stack {{ delay: {delay} }}", test=test)
        assert not bench.run(job).interruption
        assert f"started after {delay} s" in bench.log(test)
    assert [re.search(r"set off at (\S+) s", bench.log(test))[1] for test in (1, 2)] == ["3.050000000"] * 2


def test_a_stack_drives_with_a_carla_msgs_that_has_no_route_messages(plug_in, job_of, monkeypatch):
    for name in ("CarlaRoute", "CarlaGnssRoute"):
        monkeypatch.delattr(f"carla_msgs.msg.{name}", raising=False)
    assert plug_in().run(job_of(0.2)).result.status is Status.PASSED
