"""A stack that is plugged in wrongly is an error that names the topic and the fix, and never a finding."""

import subprocess
import sys

import pytest

from anticarla_ros.model import Status

EGO = "/carla/ego_vehicle"
DEAF = "--wall-clock --timer 0.05 --stamp none"
"""It sends commands whether or not it hears anything."""


@pytest.mark.parametrize(
    ("options", "pacing", "words"),
    [
        ("--role hero", {}, [f"{EGO}/vehicle_control_cmd", "/carla/hero/", "role_name: hero"]),
        ("--command-qos sensor", {}, [f"{EGO}/vehicle_control_cmd", "best effort", "make it reliable"]),
        ("--odometry-qos latched", {}, [f"{EGO}/odometry", "transient local", "make it volatile"]),
        ("--type twist --stamp none", {}, ["geometry_msgs/msg/Twist", "command_type to twist"]),
        ("--type twist --stamp none --command /cmd_vel", {}, ["command_type: twist", "{twist: /cmd_vel}"]),
        (f"--odometry {EGO}/odom", {}, [f"{EGO}/odom,", f"did you mean '{EGO}/odometry'"]),
        ("", {"wait_for": ["/follower/plans"]}, ["/follower/plans", "did you mean '/follower/plan'"]),
    ],
    ids=["role", "command QoS", "input QoS", "command type", "command topic", "input topic", "awaited topic"],
)
def test_a_stack_that_never_answers(bench_for, agent_with, follower, job_of, eventually, options, pacing, words):
    # It is external and already up, so that the time-out can be short however busy the machine is.
    bench = bench_for(agent_with(stack={"external": True}, pacing={"start_timeout": 0.3, **pacing}))
    node = bench.host.node
    with subprocess.Popen(follower(options), stdout=subprocess.DEVNULL) as stack:
        try:
            eventually(lambda: ("follower", "/") in node.get_node_names_and_namespaces())
            eventually(lambda: len(node.get_subscriber_names_and_types_by_node("follower", "/")) >= 3)
            result = eventually(lambda: _names_first(bench.run(job_of(1)).result, pacing))
        finally:
            stack.kill()
    assert result.status is Status.ERROR
    assert all(word in result.error for word in words), result.error


def _names_first(result, pacing):
    """On a busy machine even a stack that answers may not have done so yet."""
    return result if not pacing or "vehicle_control_cmd within" not in result.error else None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (f"{DEAF} --odometry-qos latched", [f"{EGO}/odometry", "make it volatile"]),
        (f"{DEAF} --odometry {EGO}/speedometer", [f"{EGO}/speedometer", "subscribe to std_msgs/msg/Float32"]),
        (f"{DEAF} --odometry /carla/hero/odometry", ["/carla/hero/odometry", "role_name: hero"]),
        (f"{DEAF} --odometry /odom", [f"topics: {{{EGO}/odometry: /odom}}"]),
    ],
    ids=["QoS", "type", "role", "name"],
)
def test_a_stack_that_answers_but_cannot_hear(plug_in, job_of, options, words):
    result = plug_in(options, pacing={"pace": 4}).run(job_of(20))
    assert not result.stack_crashed
    assert result.result.status is not Status.FAILED
    assert all(word in result.interruption for word in words), result.interruption


@pytest.mark.parametrize(
    ("command", "timeout", "words"),
    [
        (["no-such-program"], 60, ["cannot start", "no-such-program"]),
        ([sys.executable, "-c", "import no_such_module"], 60, ["exited with status 1", "no_such_module"]),
        (["sleep", "60"], 0.3, [f"{EGO}/vehicle_control_cmd", "no node on ROS domain", "start_timeout"]),
    ],
    ids=["not found", "exits", "not ROS"],
)
def test_a_stack_that_does_not_come_up(bench_for, agent_with, job_of, command, timeout, words):
    outcome = bench_for(agent_with(stack={"commands": [command]}, pacing={"start_timeout": timeout})).run(job_of(1))
    assert (outcome.result.status, outcome.stack_crashed) == (Status.ERROR, False)
    assert all(word in outcome.result.error for word in words), outcome.result.error
