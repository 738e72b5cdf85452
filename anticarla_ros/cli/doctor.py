"""`anticarla doctor`."""

import io
import platform
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import replace
from importlib import import_module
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
_SERVER_TIMEOUT = 5.0  # s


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
    yield from _imports("ROS 2", dict.fromkeys(["rclpy", *(f"{name}.msg" for name in _ROS_MESSAGES)], _SOURCE_ROS))
    build = "run `make setup`, or build with colcon and source the workspace"
    yield from _imports("message packages", {f"{name}.msg": build for name in _BUILT_MESSAGES})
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
    except (ImportError, OSError) as error:
        return error
    return None


def _bridge(*, is_needed: bool) -> Iterator[Finding]:
    from anticarla_ros.ros.carla import bridge_problems, bridge_version
    from anticarla_ros.simulators.carla import client_version

    yield "ok", f"CARLA client {client_version()}"
    if bridge_version() is None and not is_needed:
        yield "note", "carla_ros_bridge is not installed; only --simulator carla needs it"
    elif problems := bridge_problems():
        yield from (("problem", problem) for problem in problems)
    else:
        yield "ok", "carla_ros_bridge"


def _server(server: CarlaServer) -> Finding:
    from anticarla_ros.simulators.carla import server_version, version_mismatch

    try:
        served = server_version(replace(server, timeout=_SERVER_TIMEOUT))
    except EnvironmentFailure as failure:
        return "problem", str(failure)
    if mismatch := version_mismatch(served):
        return "problem", mismatch
    return "ok", f"CARLA server {served} at {server.host}:{server.port}"
