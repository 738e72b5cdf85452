"""The processes of the stack under test, their environment and their logs."""

import os
import re
import signal
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from string import Template
from typing import BinaryIO

import psutil

from anticarla_ros.processes.log import CappedLog, last_line
from anticarla_ros.processes.reaper import descendants, is_running, send_signal
from anticarla_ros.processes.supervisor import Child, Supervisor, describe_exit

TOOLS = ("_ros2cli", "rviz", "rqt", "rosbag2", "foxglove")
"""How the names of nodes begin that only watch. They are no part of the stack."""
LAUNCHED_NODE = "the stack's node"
"""How the message about a node that has died under `ros2 launch` begins."""
_WHEELS_GUARD = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"
"""The ROS wheels set this when they have put their libraries on LD_LIBRARY_PATH."""
_LAUNCH_ERROR = re.compile(
    rb"\[ERROR\] \[(?P<name>[^\]\n]+)\]: (?:process has died \[pid \d+, exit code (?P<status>-?\d+),"
    rb"|(?P<unloaded>Failed to load node .*)\n|exception occurred while executing process)"
)
_LONGEST_LINE = 4096  # bytes


class LaunchMonitor:
    """Reads what `ros2 launch` says. It keeps running when a node or a container dies, and may start that again."""

    def __init__(self) -> None:
        self.failure: tuple[str, str] | None = None
        """The first: launch's name for the process, and what happened."""
        self._unfinished = b""

    def read(self, piece: bytes) -> None:
        text = self._unfinished + piece
        self._unfinished = text.rpartition(b"\n")[2][-_LONGEST_LINE:]
        for error in _LAUNCH_ERROR.finditer(text):
            name = error["name"].decode(errors="replace")
            if self.failure or name.startswith(TOOLS):
                continue
            if error["unloaded"]:
                self.failure = name, f"the stack's launch file says: {error['unloaded'].decode(errors='replace')}"
            else:
                what = describe_exit(int(error["status"])) if error["status"] else "could not be started"
                self.failure = name, f"{LAUNCHED_NODE} {name} {what}"


class Processes:
    """Commands that are started and stopped together. Each has a log."""

    def __init__(
        self,
        supervisor: Supervisor,
        commands: Mapping[str, Sequence[str]],
        folder: str | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """The commands are keyed by what messages call them."""
        self._supervisor = supervisor
        self._folder = folder
        self._commands, self._environment = commands, environment
        self._monitors = [LaunchMonitor() for _ in commands]
        self._logs = [supervisor.resources.enter_context(closing(CappedLog(each.read))) for each in self._monitors]
        self._launch_logs: dict[BinaryIO, LaunchMonitor] = {}
        self._survivors: set[psutil.Process] | None = None
        self.children: list[Child] = []
        supervisor.resources.callback(self.stop)

    def configure(self, commands: Mapping[str, Sequence[str]], environment: Mapping[str, str]) -> None:
        """Stops them if they run with other arguments or another environment."""
        if (commands, environment) != (self._commands, self._environment) or self.failure():
            self.stop()
        self._commands, self._environment = commands, environment

    def start(self) -> None:
        """Does nothing while they run well."""
        if self.failure():
            self.stop()
        if self.children:
            return
        for (name, command), log in zip(self._commands.items(), self._logs, strict=True):
            child = self._supervisor.start(name, command, environment=self._environment, folder=self._folder, log=log)
            self.children.append(child)

    def follow_launch_logs(self) -> None:
        """A wrapper script may send the output of `ros2 launch` elsewhere. Launch's own log file says the same."""
        followed = {file.name for file in self._launch_logs}
        for process in self.descendants():
            with suppress(psutil.Error, OSError):
                for path in {file.path for file in process.open_files()} - followed:
                    if Path(path).name == "launch.log":
                        self._launch_logs[Path(path).open("rb")] = LaunchMonitor()  # noqa: SIM115 - until `stop`

    def failure(self) -> str | None:
        """How a command or a launched node failed, if any did. A status of 0 is none: it may have done its part."""
        for file, monitor in self._launch_logs.items():
            monitor.read(file.read())
        for monitor in (*self._monitors, *self._launch_logs.values()):
            if monitor.failure:
                name, what = monitor.failure
                said = last_line(b"\n".join(log.read_bytes() for log in self._logs), f"[{name}]")
                return f"{what}: {said}" if said and " exited " in what else what
        return next((child.ending() for child in self.children if child.process.poll()), None)

    def ending(self) -> str | None:
        """How the last command ended, once nothing that they started is running."""
        if not self.children or any(child.process.poll() is None for child in self.children):
            return None
        if self._survivors is None or (self._survivors and not any(map(is_running, self._survivors))):
            self._survivors = self.descendants()
        return None if self._survivors else self.children[-1].ending()

    def stop(self) -> None:
        """How they exit now does not matter."""
        self._supervisor.stop(*self.children)
        for log, monitor in zip(self._logs, self._monitors, strict=True):
            log.catch_up()
            monitor.read(b"\n")
            monitor.failure = None
        for file in self._launch_logs:
            file.close()
        self.children, self._launch_logs, self._survivors = [], {}, None

    def head_logs(self, line: str) -> None:
        """Each log that goes on gets this line first."""
        for log in self._logs:
            log.head(line)

    def hand_over_logs(self, folder: Path, *, even_empty: bool) -> None:
        """Moves what they have written since the last call into that folder."""
        for number, log in enumerate(self._logs, 1):
            if (text := log.take()) or even_empty:
                folder.mkdir(parents=True, exist_ok=True)
                (folder / (f"stack-{number}.log" if number > 1 else "stack.log")).write_bytes(text)

    def forget_logs(self) -> None:
        for log in self._logs:
            log.take()

    def send(self, number: signal.Signals) -> None:
        """To all that they have started too."""
        send_signal(self.descendants(), number)

    def descendants(self) -> set[psutil.Process]:
        return descendants([child.process.pid for child in self.children], tuple(child.mark for child in self.children))


def own_environment(inherited: Mapping[str, str], additions: Mapping[str, str]) -> dict[str, str]:
    """The user's environment without what the ROS wheels added to it. An addition may refer to it, as in `$PATH`."""
    environment = {"PYTHONUNBUFFERED": "1", **inherited}
    if environment.pop(_WHEELS_GUARD, None):
        paths = environment.pop("LD_LIBRARY_PATH", "").split(os.pathsep)
        if kept := [path for path in paths if path and not _is_of_the_wheels(Path(path))]:
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(kept)
    known = defaultdict(str, environment)
    return environment | {name: Template(value).safe_substitute(known) for name, value in additions.items()}


def _is_of_the_wheels(folder: Path) -> bool:
    return folder == Path(sys.prefix, "lib") or folder.match("site-packages/ros_*.libs")
