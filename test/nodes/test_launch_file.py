import shutil
import subprocess
import sys
from dataclasses import fields

import pytest

from anticarla_ros.ros.parameters import Parameters
from anticarla_ros.ros.process_list import OPTIONS, misspelt_arguments

ROS2_LAUNCH = ("ros2", "launch", "anticarla", "campaign.launch.py")
needs_launch = pytest.mark.skipif(
    shutil.which("ros2") is None, reason="needs the real `ros2 launch`, which no package registry has"
)


def test_every_option_of_a_run_is_a_described_launch_argument():
    assert list(OPTIONS) == [field.name for field in fields(Parameters)]


def test_the_process_list_loads_in_a_python_without_the_pip_dependencies():
    code = "import sys, anticarla_ros.ros.process_list, anticarla_ros.ros.entry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pydantic", "psutil", "ruamel", "scipy", "textx", "typer"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("agnet", "agent"),
        ("Scene", "scene"),
        ("test", "tests"),
        ("fail-on-findings", "fail_on_findings"),
        ("agent", None),
        ("use_sim_time", None),
        ("launch-prefix", None),
    ],
)
def test_a_launch_argument_that_is_close_to_a_real_one_gets_a_warning(given, meant):
    assert [warning.rpartition("mean ")[2] for warning in misspelt_arguments([given])] == (
        [f"'{meant}:='?"] if meant else []
    )


@pytest.mark.slow
@needs_launch
def test_ctrl_c_under_launch_writes_the_report_and_says_how_to_resume(start, short_files, rows, eventually, tmp_path):
    scene, agent = short_files
    arguments = (f"scene:={scene}", f"agent:={agent}", "tests:=1000", "out:=my run", "label:=1.10", "sede:=3")
    run = start(*arguments, program=ROS2_LAUNCH)
    run.until(lambda: rows(tmp_path / "my run"))
    run.ctrl_c()
    assert run.wait() == 0
    assert "Traceback" not in run.output
    assert all(words in run.output for words in ("anticarla resume 'my run'", "1.10", "did you mean 'seed:='")), (
        run.output
    )
    assert (tmp_path / "my run" / "report.html").exists()
    eventually(lambda: not run.processes())


@pytest.mark.slow
@needs_launch
def test_the_launch_file_runs_a_campaign_and_exits(start, short_files, rows, eventually, tmp_path):
    scene, agent = short_files
    run = start(f"scene:={scene}", f"agent:={agent}", "tests:=2", "seed:=5", "out:=launched", program=ROS2_LAUNCH)
    assert run.wait() == 0, run.output
    eventually(lambda: not run.processes())
    local = start("run", scene, "--agent", agent, "--tests", 2, "--seed", 5, "--out", "local", "--in-process")
    assert local.wait() == 0
    assert rows(tmp_path / "launched") == rows(tmp_path / "local")


@pytest.mark.slow
@needs_launch
@pytest.mark.parametrize(("argument", "message"), [("scene:=absent.sdl", "absent.sdl"), ("tests:=many", "integer")])
def test_the_launch_fails_when_the_campaign_does(start, eventually, argument, message):
    run = start(argument, program=ROS2_LAUNCH)
    assert run.wait() != 0
    assert message in run.output
    eventually(lambda: not run.processes())
