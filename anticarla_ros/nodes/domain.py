"""The ROS domain that a process joins, and who else is on it."""

import errno
import os
import socket
import struct

_PEER_CREDENTIALS = struct.Struct("iII")


def user_domain() -> int:
    return int(os.environ.get("ROS_DOMAIN_ID") or 0)


def configure_middleware() -> None:
    """Sets what the user has not, for this process and its children. It must come before `rclpy.init`."""
    # The launch file imports this module, in a Python that may lack the libraries which files/ needs.
    from anticarla_ros.files import data_path

    if not {"ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"} & os.environ.keys():
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        else:
            os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if "FASTRTPS_DEFAULT_PROFILES_FILE" not in os.environ:
        os.environ.setdefault("FASTDDS_DEFAULT_PROFILES_FILE", str(data_path("config/fastdds.xml")))


def claim(role: str, domain: int) -> socket.socket | None:
    """Takes a role on a domain until the socket is closed, or gives None if another process has it.

    The ROS graph cannot tell this: it takes time to show a node, and goes on showing one that was killed.
    An abstract socket has no file, and goes with its process.
    """
    held = socket.socket(socket.AF_UNIX)
    try:
        held.bind(_address(role, domain))
    except OSError as error:
        held.close()
        if error.errno == errno.EADDRINUSE:
            return None
        raise
    held.listen(socket.SOMAXCONN)
    return held


def holder(role: str, domain: int) -> int | None:
    """The id of the process that has claimed a role, if one has."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(_address(role, domain)):
            return None
        pid, _, _ = _PEER_CREDENTIALS.unpack(
            probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER_CREDENTIALS.size)
        )
        return pid


def _address(role: str, domain: int) -> str:
    return f"\0anticarla/{domain}/{role}"
