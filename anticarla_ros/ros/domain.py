"""The ROS domain that a process joins, and who else is on it."""

import errno
import os
import socket
import struct
import time

from anticarla_ros.model import InputError, Place

DOMAINS = range(102)
"""Those whose ports are safe on Linux."""
_LAST_DOMAIN = 232
_POLL = 0.1  # s
_PEER_CREDENTIALS = struct.Struct("iII")


def user_domain() -> int:
    text = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not text.isdecimal() or int(text) > _LAST_DOMAIN:
        raise InputError(Place("ROS_DOMAIN_ID"), f"'{text}' is not a ROS domain; use 0 to {DOMAINS[-1]}")
    return int(text)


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


def claim(role: str, domain: int, patience: float = 0.0) -> socket.socket | None:
    """Takes a role on a domain until the socket is closed. None if another process keeps it for `patience` seconds.

    The ROS graph cannot tell this: it takes time to show a node, and goes on showing one that was killed.
    An abstract socket has no file, and goes with its process.
    """
    held = socket.socket(socket.AF_UNIX)
    deadline = time.monotonic() + patience
    while not _bind(held, _address(role, domain)):
        if time.monotonic() >= deadline:
            held.close()
            return None
        time.sleep(_POLL)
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


def _bind(held: socket.socket, address: str) -> bool:
    try:
        held.bind(address)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    return True
