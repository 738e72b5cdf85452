"""Whether the bridge can run. It runs on this Python, and so with the same CARLA client and messages as anticarla."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from anticarla_ros.simulators.carla import client_version

PACKAGE = "carla_ros_bridge"
_OF_THE_BRIDGE = "build all of ros-bridge, and source its workspace"
_IMPORTS = {
    "carla_common": _OF_THE_BRIDGE,
    "ros_compatibility": _OF_THE_BRIDGE,
    "cv_bridge": "install ROS's cv-bridge package",
    "tf2_ros": "install ROS's tf2-ros-py package",
    "transforms3d": "pip install transforms3d",
    "pkg_resources": "pip install 'setuptools<80'",
    "distutils": "pip install 'setuptools<80'",
}
_WITHOUT_FROMSTRING = "2.3.0"


def bridge_version() -> str | None:
    """The release of CARLA that the bridge insists on, or "any"; None where there is no bridge."""
    if (folder := _folder()) is None:
        return None
    stated = folder / "CARLA_VERSION"
    # The bridge drops the last character, whether or not it is a newline.
    return stated.read_text()[:-1] if stated.exists() else "any"


def bridge_problems() -> list[str]:
    """What would stop the bridge, each with its fix."""
    if (folder := _folder()) is None:
        return [f"{PACKAGE} is not installed for this Python; {_OF_THE_BRIDGE} (docs/carla.md)"]
    problems = [f"the bridge needs {name}; {fix}" for name, fix in _IMPORTS.items() if find_spec(name) is None]
    if (wanted := bridge_version()) not in {"any", client_version()}:
        problems.append(
            f"the bridge insists on CARLA {wanted} and the client is {client_version()};"
            f" run: echo {client_version()} > {folder / 'CARLA_VERSION'}"
        )
    lidar = folder / "lidar.py"
    if np.lib.NumpyVersion(np.__version__) >= _WITHOUT_FROMSTRING and "fromstring(" in lidar.read_text():
        problems.append(
            f"the bridge's lidar needs numpy.fromstring, which NumPy {np.__version__} lacks;"
            f" in {lidar}, change fromstring to frombuffer and bytes( to bytearray("
        )
    return problems


def _folder() -> Path | None:
    spec = find_spec(PACKAGE)
    return Path(spec.origin).parent if spec and spec.origin else None
