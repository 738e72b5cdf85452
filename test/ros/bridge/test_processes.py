import sys

from anticarla_ros.model.topics import Names
from anticarla_ros.processes.stack import own_environment
from anticarla_ros.ros.bridge.stack import SimulatedClock


def test_a_stack_gets_the_users_environment_without_the_wheels():
    wheels = f"{sys.prefix}/lib:{sys.prefix}/lib/python3.11/site-packages/ros_rclpy.libs"
    inherited = {"_ROS_WHEELS_BOOTSTRAP_COMPLETE": "1", "LD_LIBRARY_PATH": f"{wheels}:/opt/cuda/lib", "PATH": "/bin"}
    assert own_environment(inherited, {"PATH": "tools:$PATH", "MODEL": "${UNSET}net$$"}) == {
        "PYTHONUNBUFFERED": "1",
        "LD_LIBRARY_PATH": "/opt/cuda/lib",
        "PATH": "tools:/bin",
        "MODEL": "net$",
    }


def test_each_command_runs_in_the_agent_files_folder_and_has_its_own_log(plug_in, follower, job_of, tmp_path):
    telling = ["sh", "-c", 'echo "$PWD $COLOUR ${_ROS_WHEELS_BOOTSTRAP_COMPLETE:-clean}"']
    bench = plug_in(stack={"commands": [follower(), telling], "environment": {"COLOUR": "red"}})
    assert not bench.run(job_of(0.5)).interruption
    assert (tmp_path / "logs" / "0001" / "stack-2.log").read_text() == f"{tmp_path} red clean\n"


def test_the_clock_of_a_restarted_simulator_goes_on_from_later(host_for, agent_with):
    agent = agent_with(stack={"external": True})
    host = host_for(agent)
    clock = SimulatedClock(host, Names(agent))
    latest = max(clock.advance() for _ in range(2000))
    assert SimulatedClock(host, Names(agent)).advance() > latest
