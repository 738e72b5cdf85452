"""`anticarla doctor`."""

import io
import os
import platform
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option, echo

from anticarla_ros import __version__
from anticarla_ros.campaign import ExitStatus, RunOptions, carla_servers
from anticarla_ros.model import CarlaServer, EnvironmentFailure

Finding = tuple[Literal["ok", "note", "problem"], str]

_LIBRARIES = {
    "carla": "carla",
    "cv2": "opencv-python-headless",
    "distributed": "dask[distributed]",
    "jinja2": "jinja2",
    "libsumo": "libsumo",
    "numba": "numba",
    "plotly": "plotly",
    "rosbags": "rosbags",
    "sklearn": "scikit-learn",
    "skopt": "scikit-optimize",
    "sumo": "eclipse-sumo",
    "z3": "z3-solver",
}
"""Those that are loaded only when needed, so that a lack would first show in the middle of a campaign."""
_ROS_MESSAGES = ("diagnostic_msgs", "nav_msgs", "rosgraph_msgs", "sensor_msgs", "shape_msgs", "visualization_msgs")
_BUILT_MESSAGES = (
    "anticarla",
    "ackermann_msgs",
    "carla_msgs",
    "carla_waypoint_types",
    "derived_object_msgs",
    "tf2_msgs",
)
_SOURCE_ROS = "source ROS 2, or run `make setup` to get it as wheels"
_BUILD = "run `make setup`, or build with colcon and source the workspace"
_PINS = "pip install --requirement requirements/colcon.lock, which has the versions that ROS's own packages need"
_SERVER_TIMEOUT = 5.0  # s
_TRIAL_TIMEOUT = 120.0  # s

# Trials run in a process of their own, as a library that was built for another version may abort it.
_TRY_NODES = """
from importlib import import_module
from anticarla_ros.ros.entry import NODES
for module in NODES.values():
    import_module(module)
"""
_TRY_MESSAGE = """
import os, time, rclpy
from anticarla_ros.ros.domain import configure_middleware
from carla_msgs.msg import CarlaEgoVehicleControl
from anticarla.msg import Frame
os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_LOCALHOST_ONLY="1", ROS_STATIC_PEERS="")
os.environ.pop("ROS_DISCOVERY_SERVER", None)
configure_middleware()
rclpy.init(args=["doctor", "--ros-args", "--disable-external-lib-logs"])
node, heard, deadline = rclpy.create_node(f"doctor_{os.getpid()}", namespace="anticarla"), set(), time.monotonic() + 20
publishers = [node.create_publisher(kind, f"~/{kind.__name__}", 1) for kind in (Frame, CarlaEgoVehicleControl)]
for publisher in publishers:
    node.create_subscription(publisher.msg_type, publisher.topic_name, lambda message: heard.add(type(message)), 1)
while len(heard) < len(publishers):
    if time.monotonic() > deadline:
        raise TimeoutError("no message arrived")
    for publisher in publishers:
        publisher.publish(publisher.msg_type())
    rclpy.spin_once(node, timeout_sec=0.1)
    rclpy.spin_once(node, timeout_sec=0.1)
node.destroy_node()
rclpy.shutdown()
"""
_TRY_IMAGE = """
import numpy, cv_bridge
if hasattr(cv_bridge, "CvBridge"):
    cv_bridge.CvBridge().cv2_to_imgmsg(numpy.zeros((2, 2, 4), numpy.uint8), encoding="bgra8")
    cv_bridge.CvBridge().cv2_to_imgmsg(numpy.zeros((2, 2), numpy.float32), encoding="passthrough")
"""
_TRY_BRIDGE = """
from importlib import import_module, util
for module in ("transforms3d", "tf2_ros", "carla_ros_bridge.bridge"):
    if util.find_spec(module):
        import_module(module)
"""


def doctor(
    carla: Annotated[
        list[str] | None, Option(metavar="HOST:PORT", help="Also ask this CARLA server. May be repeated.")
    ] = None,
) -> None:
    """Check the installation, and a CARLA server if one is named."""
    servers = carla_servers(RunOptions(simulator="carla", carla=tuple(carla))) if carla else ()
    status = ExitStatus.DONE
    for verdict, text in _findings(servers):
        echo(f"{verdict:8}{text}")
        if verdict == "problem":
            status = ExitStatus.ENVIRONMENT
    raise Exit(status)


def _findings(servers: tuple[CarlaServer, ...]) -> Iterator[Finding]:
    yield "ok", f"anticarla {__version__} on Python {platform.python_version()}"
    yield from _imports("libraries", {name: f"pip install '{package}'" for name, package in _LIBRARIES.items()})
    yield _jpeg()
    ros = _imports("ROS 2", dict.fromkeys(["rclpy", *(f"{name}.msg" for name in _ROS_MESSAGES)], _SOURCE_ROS))
    ros += _imports("message packages", {f"{name}.msg": _BUILD for name in _BUILT_MESSAGES})
    yield from ros
    yield from _hidden_packages()
    if all(verdict == "ok" for verdict, _ in ros):
        yield _trial("import every node", _TRY_NODES, _BUILD)
        yield _trial("send a message and receive it", _TRY_MESSAGE, f"check RMW_IMPLEMENTATION, or {_BUILD}")
    yield from _network()
    yield from _bridge(is_needed=bool(servers))
    yield from map(_server, servers)


def _imports(subject: str, fixes: Mapping[str, str]) -> list[Finding]:
    problems: list[Finding] = [
        ("problem", f"cannot import {module} ({error}); {fix}")
        for module, fix in fixes.items()
        if (error := _import_error(module))
    ]
    return problems or [("ok", subject)]


def _import_error(module: str) -> Exception | None:
    try:
        # libsumo prints warnings on standard output.
        with redirect_stdout(io.StringIO()):
            import_module(module)
    except Exception as error:  # noqa: BLE001
        # A library that was built for another NumPy raises ValueError or AttributeError.
        return error
    return None


def _trial(action: str, code: str, fix: str) -> Finding:
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        done = subprocess.run(
            [sys.executable, "-c", code], env=environment, capture_output=True, check=False, timeout=_TRIAL_TIMEOUT
        )
    except subprocess.TimeoutExpired:
        return "problem", f"cannot {action} within {_TRIAL_TIMEOUT:g} s; {fix}"
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
        return "problem", f"cannot {action} ({lines[-1].strip()}); {fix}"
    return "ok", f"can {action}"


def _jpeg() -> Finding:
    try:
        import cv2
        import numpy as np

        cv2.imencode(".jpg", np.zeros((8, 8, 4), np.uint8))
    except Exception as error:  # noqa: BLE001
        return "problem", f"cannot make the report's images ({error}); install opencv-python-headless for this NumPy"
    return "ok", "can make the report's images"


def _hidden_packages() -> Iterator[Finding]:
    """A stand-in of compat/ that comes before the real package breaks the user's own nodes."""
    prefixes = [Path(prefix) for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if prefix]
    for name in _BUILT_MESSAGES[1:]:
        manifests = [path for prefix in prefixes if (path := prefix / "share" / name / "package.xml").is_file()]
        real = [path for path in manifests if b"anticarla.invalid" not in path.read_bytes()]
        if real and real[0] != manifests[0]:
            hides = f"the stand-in for {name} in {manifests[0].parents[2]} hides the one in {real[0].parents[2]}"
            yield "problem", f"{hides}; remove build/ and install/, and build as docs/install.md says"


def _network() -> Iterator[Finding]:
    from anticarla_ros.ros.domain import configure_middleware, discovery_warning

    configure_middleware()
    if warning := discovery_warning():
        yield "note", warning
    variables = [os.environ.get(name) for name in ("ROS_DISTRO", "RMW_IMPLEMENTATION", "CYCLONEDDS_URI")]
    if variables == ["humble", "rmw_cyclonedds_cpp", None]:
        yield "note", "on localhost, Humble's Cyclone DDS has room for only 10 processes; see docs/install.md"


def _bridge(*, is_needed: bool) -> Iterator[Finding]:
    from anticarla_ros.ros.carla import bridge_problems, bridge_version
    from anticarla_ros.simulators.carla import client_version

    yield "ok", f"CARLA client {client_version()}"
    if bridge_version() is None and not is_needed:
        yield "note", "carla_ros_bridge is not installed; only --simulator carla needs it"
    elif problems := bridge_problems():
        yield from (("problem", problem) for problem in problems)
    else:
        yield _trial("import carla_ros_bridge", _TRY_BRIDGE, f"source its workspace, and {_PINS}")
    # The user's own nodes need it as much as the bridge does.
    if find_spec("cv_bridge"):
        yield _trial("convert an image with cv_bridge", _TRY_IMAGE, _PINS)


def _server(server: CarlaServer) -> Finding:
    from anticarla_ros.simulators.carla import server_version, version_mismatch

    try:
        served = server_version(replace(server, timeout=_SERVER_TIMEOUT))
    except EnvironmentFailure as failure:
        return "problem", str(failure)
    if mismatch := version_mismatch(served):
        return "problem", mismatch
    return "ok", f"CARLA server {served} at {server.host}:{server.port}"
