import shutil
import subprocess
import sys
from dataclasses import fields

import pytest

from anticarla_ros.ros.parameters import Parameters
from anticarla_ros.ros.process_list import OPTIONS

ROS2_LAUNCH = ("ros2", "launch", "anticarla", "campaign.launch.py")
needs_launch = pytest.mark.skipif(
    shutil.which("ros2") is None, reason="needs the real `ros2 launch`, which no package registry has"
)


def test_every_option_of_a_run_is_a_described_launch_argument():
    assert list(OPTIONS) == [field.name for field in fields(Parameters)]


def test_the_process_list_loads_in_a_python_without_the_pip_dependencies():
    code = "import sys, anticarla_ros.ros.process_list; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pydantic", "psutil", "ruamel", "scipy", "textx", "typer"}.isdisjoint(loaded)


@needs_launch
def test_the_launch_file_runs_a_campaign_and_exits(start, short_files, rows, eventually, tmp_path):
    scene, agent = short_files
    run = start(f"scene:={scene}", f"agent:={agent}", "tests:=2", "seed:=5", "out:=launched", program=ROS2_LAUNCH)
    assert run.wait() == 0, run.output
    eventually(lambda: not run.processes())
    local = start("run", scene, "--agent", agent, "--tests", 2, "--seed", 5, "--out", "local", "--in-process")
    assert local.wait() == 0
    assert rows(tmp_path / "launched") == rows(tmp_path / "local")


@needs_launch
@pytest.mark.parametrize(("argument", "message"), [("scene:=absent.sdl", "absent.sdl"), ("tests:=many", "integer")])
def test_the_launch_fails_when_the_campaign_does(start, eventually, argument, message):
    run = start(argument, program=ROS2_LAUNCH)
    assert run.wait() != 0
    assert message in run.output
    eventually(lambda: not run.processes())
