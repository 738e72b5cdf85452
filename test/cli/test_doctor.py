import socket
import sys
from importlib import import_module

import pytest
from graph_fixtures import ros_domain  # noqa: F401
from typer.testing import CliRunner

from anticarla_ros.cli.app import app
from anticarla_ros.model import InputError

BRIDGE_IMPORTS = ["carla_common", "ros_compatibility", "cv_bridge", "tf2_ros", "transforms3d", "pkg_resources"]


def doctor(*arguments):
    done = CliRunner().invoke(app, ["doctor", *arguments], catch_exceptions=False)
    problems = [line for line in done.output.splitlines() if line.startswith("problem")]
    assert done.exit_code == (3 if problems else 0)
    return done.output, problems


@pytest.fixture(autouse=True)
def quick(request, monkeypatch):
    """Only the tests of the two trials of ROS pay for them."""
    if "ros_domain" not in request.fixturenames:
        for trial in ("_TRY_NODES", "_TRY_MESSAGE"):
            monkeypatch.setattr(import_module("anticarla_ros.cli.doctor"), trial, "")


@pytest.fixture
def no_bridge(monkeypatch):
    monkeypatch.setitem(sys.modules, "carla_ros_bridge", None)


@pytest.fixture
def bridge(tmp_path, monkeypatch):
    """The files of an installed bridge that doctor looks at."""
    folder = tmp_path / "carla_ros_bridge"
    folder.mkdir()
    for path in [folder / "__init__.py", folder / "lidar.py", *(tmp_path / f"{name}.py" for name in BRIDGE_IMPORTS)]:
        path.touch()
    (folder / "CARLA_VERSION").write_text("0.9.16\n")
    monkeypatch.syspath_prepend(tmp_path)
    return folder


def test_a_sound_installation_needs_no_bridge_and_asks_no_server(no_bridge, ros_domain):  # noqa: F811
    output, problems = doctor()
    assert not problems
    assert "note    carla_ros_bridge is not installed" in output
    assert "server" not in output
    assert "ok      can send a message and receive it" in output


@pytest.mark.slow
def test_messages_that_import_but_do_not_serve_a_campaign_are_a_problem(no_bridge, ros_domain, tmp_path, monkeypatch):  # noqa: F811
    import_module("carla_msgs.msg")
    (tmp_path / "carla_msgs").mkdir()
    for name in ("__init__.py", "msg.py"):
        (tmp_path / "carla_msgs" / name).touch()
    monkeypatch.syspath_prepend(tmp_path)
    nodes, message = doctor()[1]
    assert "cannot import every node (ImportError: cannot import name 'Carla" in nodes
    assert "cannot send a message" in message


@pytest.mark.parametrize(
    ("module", "code", "words"),
    [
        ("cv_bridge", "class CvBridge:\n def cv2_to_imgmsg(*_, **__): {}[24]", "image with cv_bridge (KeyError: 24)"),
        ("cv_bridge", "import os; os._exit(139)", "exit status 139"),
        ("transforms3d", "import numpy; numpy.float", "cannot import carla_ros_bridge"),
        ("tf2_ros", "from tf2_msgs.srv import Absent", "cannot import name 'Absent'"),
    ],
)
def test_a_library_that_is_there_but_does_not_work_is_a_problem(bridge, module, code, words):
    (bridge.parent / f"{module}.py").write_text(code)
    (problem,) = doctor()[1]
    assert words in problem
    assert "colcon.lock" in problem


@pytest.mark.parametrize(("order", "count"), [(("ours", "real"), 1), (("real", "ours"), 0)])
def test_a_stand_in_that_hides_the_real_package_is_a_problem(no_bridge, tmp_path, monkeypatch, order, count):
    for prefix, text in (("ours", "maintainers@anticarla.invalid"), ("real", "upstream")):
        (tmp_path / prefix / "share/tf2_msgs").mkdir(parents=True)
        (tmp_path / prefix / "share/tf2_msgs/package.xml").write_text(text)
    monkeypatch.setenv("AMENT_PREFIX_PATH", ":".join(str(tmp_path / prefix) for prefix in order))
    assert ["stand-in for tf2_msgs" in problem for problem in doctor()[1]] == [True] * count


def test_discovery_beyond_this_machine_is_noted(no_bridge, monkeypatch):
    """No node starts here: `quick` has emptied the trials."""
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    assert any(line.startswith("note") and "LOCALHOST" in line for line in doctor()[0].splitlines())


def test_a_missing_package_is_named_with_its_fix(no_bridge, monkeypatch):
    monkeypatch.setitem(sys.modules, "skopt", None)
    (problem,) = doctor()[1]
    assert "pip install 'scikit-optimize'" in problem


def test_a_bridge_as_it_comes_is_told_its_fixes(bridge, monkeypatch):
    (bridge / "CARLA_VERSION").write_text("0.9.13\n")
    (bridge / "lidar.py").write_text("points = numpy.fromstring(data)\n")
    monkeypatch.setattr("numpy.__version__", "2.4.0")
    monkeypatch.setitem(sys.modules, "transforms3d", None)
    missing, version, lidar = doctor()[1]
    assert "pip install transforms3d" in missing
    assert f"CARLA 0.9.13 and the client is 0.9.16; run: echo 0.9.16 > {bridge}/CARLA_VERSION" in version
    assert "frombuffer" in lidar


def test_each_named_server_is_asked_for_its_version(bridge, start_stand_in):
    good, old = start_stand_in(), start_stand_in("--version", "0.9.15")
    output, (problem,) = doctor("--carla", good.address, "--carla", old.address)
    assert f"ok      CARLA server 0.9.16 at {good.address}" in output
    assert "the CARLA server is 0.9.15 and the client is 0.9.16" in problem


def test_a_named_server_must_be_there_and_needs_the_bridge(no_bridge):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        bridge, server = doctor("--carla", address)[1]
    assert "carla_ros_bridge is not installed" in bridge
    assert f"no CARLA server answers at {address}" in server


def test_a_malformed_address_is_bad_input():
    with pytest.raises(InputError, match="--carla: 'two' is not a port"):
        doctor("--carla", "127.0.0.1:two")
