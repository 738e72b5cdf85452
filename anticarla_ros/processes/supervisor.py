"""Child processes that never outlive their owner."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes import GRACE, reaper
from anticarla_ros.processes.log import CappedLog, last_line
from anticarla_ros.processes.spares import NodeCommand, Spare, take_spare


class ReaperLost(EnvironmentFailure):
    """The clean-up process has died. No test is driven without it."""


@dataclass(frozen=True)
class Child:
    """A process, which leads a session."""

    name: str
    process: subprocess.Popen[bytes] | Spare
    log: Path | CappedLog | None
    mark: str = ""

    def ending(self) -> str | None:
        """How it ended, with the last line of its log; None while it runs."""
        status = self.process.poll()
        if status is None:
            return None
        said = ""
        with suppress(OSError):
            said = last_line(self.log.read_bytes()) if self.log and status >= 0 else ""
        return f"{self.name} {describe_exit(status)}" + (f": {said}" if said else "")


def describe_exit(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


class Supervisor:
    """Starts and stops children. If this process is killed, a reaper ends them and removes `scratch`."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="anticarla-"))
        self.resources = ExitStack()
        """Closed after the children have ended."""
        self._children: list[Child] = []
        self._mark = uuid.uuid4().hex
        self._reaper = subprocess.Popen(
            [sys.executable, "-m", reaper.__name__, self.scratch, self._mark],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env={**os.environ, reaper.MARK: "reaper"},
            start_new_session=True,
            bufsize=0,
        )

    def check(self) -> None:
        """Raises if the reaper has died."""
        if (status := self._reaper.poll()) is not None:
            raise ReaperLost(
                f"anticarla's clean-up process {describe_exit(status)}, and the stack could outlive a crash without it."
                " Finished tests are kept; go on with `anticarla resume`"
            )

    def start(
        self,
        name: str,
        command: Sequence[str],
        *,
        environment: Mapping[str, str] | None = None,
        folder: str | Path | None = None,
        log: Path | CappedLog | None = None,
    ) -> Child:
        """Its output is appended to `log`. With none, it shares this process's. A node is given to a spare."""
        mark = self._mark + uuid.uuid4().hex
        environment = {**(os.environ if environment is None else environment), reaper.MARK: mark}
        spare = take_spare() if isinstance(command, NodeCommand) and folder is None else None
        try:
            with ExitStack() as files:
                output = files.enter_context(log.open("ab")) if log else None
                if spare:
                    spare.begin(command, environment, output.fileno() if output else None)
                process = spare or subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=folder,
                    env=environment,
                    start_new_session=True,
                )
        except (OSError, ValueError) as error:
            raise EnvironmentFailure(f"cannot start {name}: {error}") from error
        self._tell_reaper(f"+{process.pid}")
        self._children.append(Child(name, process, log, mark))
        return self._children[-1]

    def stop(self, *children: Child, grace: float = GRACE) -> None:
        """Interrupts them together, with all that they started, and kills what is left after `grace` seconds."""
        if not (running := [child for child in children if child in self._children]):
            return
        reaper.end_groups([child.process.pid for child in running], grace, tuple(child.mark for child in running))
        for child in running:
            child.process.wait()
            self._children.remove(child)
            self._tell_reaper(f"-{child.process.pid}")
        reaper.sweep_shared_memory(with_tracer=False)

    def close(self) -> None:
        self.stop(*self._children)
        self.resources.close()
        reaper.sweep_shared_memory()
        shutil.rmtree(self.scratch, ignore_errors=True)
        with self._reaper:
            self._reaper.kill()

    def _tell_reaper(self, line: str) -> None:
        if pipe := self._reaper.stdin:
            with suppress(BrokenPipeError):
                pipe.write(f"{line}\n".encode())
