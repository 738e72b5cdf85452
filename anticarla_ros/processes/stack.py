"""The processes of the stack under test, their environment and their logs."""

import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from anticarla_ros.processes.supervisor import Child, Supervisor

_WHEELS_GUARD = "_ROS_WHEELS_BOOTSTRAP_COMPLETE"
"""The ROS wheels set this when they have put their libraries on LD_LIBRARY_PATH."""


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
        self._commands = commands
        self._folder = folder
        self._environment = environment
        names = (f"stack-{number}.log" if number > 1 else "stack.log" for number in range(1, len(commands) + 1))
        self._logs = [supervisor.scratch / name for name in names]
        self.children: list[Child] = []

    def start(self) -> None:
        """Does nothing while they run well."""
        if self.failure():
            self.stop()
        if self.children:
            return
        for (name, command), log in zip(self._commands.items(), self._logs, strict=True):
            child = self._supervisor.start(name, command, environment=self._environment, folder=self._folder, log=log)
            self.children.append(child)

    def failure(self) -> str | None:
        """How one of them failed, if any did. A status of 0 is none: a command may do its part and end."""
        return next((child.ending() for child in self.children if child.process.poll()), None)

    def stop(self) -> None:
        self._supervisor.stop(*self.children)
        self.children = []

    def hand_over_logs(self, folder: Path, *, even_empty: bool) -> None:
        """Moves what they have written since the last call into that folder."""
        for log in self._logs:
            if log.exists() and (even_empty or log.stat().st_size):
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copy(log, folder)
                os.truncate(log, 0)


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
