"""Holds a ROS stack just before it joins the graph, with no change to its code.

Fast DDS reads its profile file before it makes a process's first node. Linux lets the owner of a lease on a file make
everybody wait who opens it.
"""

import fcntl
import os
import signal
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_LEASE_BREAK_TIME = Path("/proc/sys/fs/lease-break-time")
_FAST_DDS = ("librmw_fastrtps_cpp", "librmw_fastrtps_dynamic_cpp")
_OTHER_MIDDLEWARE = ("librmw_cyclonedds", "librmw_connext", "librmw_zenoh", "librmw_gurumdds")


class Gate:
    """Processes with its `environment` wait until it is opened. It raises `OSError` if that cannot be arranged."""

    def __init__(self, environment: Mapping[str, str], folder: str, file: Path) -> None:
        """The profile that `environment` names, relative to `folder`, is copied to `file`."""
        profiles = _profiles(environment)
        if len(set(profiles.values())) != 1:
            raise OSError("there is not one Fast DDS profile file")
        file.write_bytes(Path(folder, next(iter(profiles.values()))).read_bytes())
        self.environment = {**environment, **dict.fromkeys(profiles, str(file))}
        self._unsafe_from = time.monotonic() + int(_LEASE_BREAK_TIME.read_text()) / 2
        self._lease = file.open("rb")
        try:
            # The owner is told of each one who waits, by default with a signal that would end it.
            fcntl.fcntl(self._lease, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(self._lease, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        except OSError:
            self._lease.close()
            raise

    @property
    def is_wearing_out(self) -> bool:
        """Linux lets the waiting ones through after some time, 45 s by default. Half of that has passed."""
        return time.monotonic() > self._unsafe_from

    def open(self) -> None:
        with self._lease, suppress(OSError):
            fcntl.fcntl(self._lease, fcntl.F_SETLEASE, fcntl.F_UNLCK)


def would_be_held(processes: Iterable[psutil.Process], environment: Mapping[str, str]) -> bool:
    """Whether some of these use ROS, and all such read the profile that the stack was given."""
    held = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            libraries = tuple(map(os.path.basename, mapped_files(process)))
            if any(name.startswith(_OTHER_MIDDLEWARE) for name in libraries):
                return False
            if any(name.startswith(_FAST_DDS) for name in libraries):
                held.append(_profiles(process.environ()) == _profiles(environment))
    return bool(held) and all(held)


def mapped_files(process: psutil.Process) -> set[str]:
    return {mapped.path for mapped in process.memory_maps()}


def _profiles(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: environment[name] for name in PROFILE_VARIABLES if environment.get(name)}
