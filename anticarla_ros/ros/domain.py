"""The ROS domain that a process joins, and who else is on it."""

import errno
import logging
import os
import re
import socket
import struct
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from anticarla_ros.model import EnvironmentFailure, InputError, Place

DOMAINS = range(102)
"""Those whose ports are safe on Linux."""
_LAST_DOMAIN = 232
_RANGE, _LOCALHOST_ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_LOCALHOST_ONLY"
_LOCAL_RANGES = ("LOCALHOST", "OFF")
_LOOPBACK = re.compile(r"(\w+:)?\[?(localhost|127(\.\d+){3}|::1)\]?(:\d+)?")
_PROFILES_OF_2, _PROFILES_OF_3 = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
_OLDER_DISTRIBUTIONS = {"3": "humble", "4": "iron", "7": "jazzy"}
"""By the major version of their rclpy."""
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

    environment, distribution = os.environ, _distribution()
    if distribution == "humble":
        if environment.get(_RANGE, "LOCALHOST") in _LOCAL_RANGES:
            environment[_LOCALHOST_ONLY] = environment.get(_LOCALHOST_ONLY) or "1"
    elif environment.get(_LOCALHOST_ONLY) != "0":
        environment[_RANGE] = environment.get(_RANGE) or "LOCALHOST"
    if not any(map(environment.get, (_PROFILES_OF_2, _PROFILES_OF_3))):
        variable, file = (_PROFILES_OF_2, "fastdds2.xml") if distribution else (_PROFILES_OF_3, "fastdds.xml")
        environment[variable] = str(data_path(f"config/{file}"))


def _distribution() -> str | None:
    """The ROS distribution, if it is one of those with Fast DDS 2 and ROS_LOCALHOST_ONLY. The wheels set no name."""
    if name := os.environ.get("ROS_DISTRO"):
        return name if name in _OLDER_DISTRIBUTIONS.values() else None
    with suppress(PackageNotFoundError):
        return _OLDER_DISTRIBUTIONS.get(version("rclpy").partition(".")[0])
    return None


def discovery_warning() -> str | None:
    """Says so if discovery reaches beyond this machine, once `configure_middleware` has run."""
    distribution, found = _distribution(), []
    is_local = distribution is not None and os.environ.get(_LOCALHOST_ONLY) == "1"
    if distribution == "humble" and not is_local:
        found.append((_LOCALHOST_ONLY, f"export {_LOCALHOST_ONLY}=1"))
    elif not is_local and os.environ.get(_RANGE) not in _LOCAL_RANGES:
        found.append((_RANGE, f"export {_RANGE}=LOCALHOST"))
    for variable in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        peers = filter(None, map(str.strip, re.split("[;,]", os.environ.get(variable, ""))))
        if not all(map(_LOOPBACK.fullmatch, peers)):
            found.append((variable, f"unset {variable}"))
    if not found:
        return None
    settings = ", ".join(f"{variable} is {os.environ.get(variable) or 'not set'}" for variable, _ in found)
    return (
        f"ROS discovery reaches beyond this machine ({settings}), so simulated commands can reach a real vehicle on"
        f" ROS domain {user_domain()}. To keep them here, run: {'; '.join(fix for _, fix in found)}"
    )


@cache
def warn_of_open_discovery() -> None:
    """Once in a process."""
    if warning := discovery_warning():
        logging.getLogger(__name__).warning(warning)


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


def domain_in_use(role: str, domain: int) -> EnvironmentFailure:
    return EnvironmentFailure(f"another {role} is running on ROS domain {domain}; wait, or set another ROS_DOMAIN_ID")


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
