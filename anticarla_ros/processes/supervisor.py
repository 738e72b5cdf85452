"""Child processes that never outlive their owner."""

import os
import signal
import subprocess
import sys
import tempfile
import uuid
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes import reaper


@dataclass(frozen=True)
class Child:
    """A process, which leads a group that holds whatever it starts."""

    name: str
    process: subprocess.Popen[bytes]
    log: Path | None

    def ending(self) -> str | None:
        """How it ended, with the last line of its log; None while it runs."""
        status = self.process.poll()
        if status is None:
            return None
        if status < 0:
            return f"{self.name} was ended by signal {-status} ({signal.strsignal(-status)})"
        return ": ".join([f"{self.name} exited with status {status}", *self._last_line()])

    def _last_line(self) -> Sequence[str]:
        if self.log is None or not self.log.exists():
            return ()
        with self.log.open(errors="replace") as lines:
            return deque(filter(None, map(str.strip, lines)), maxlen=1)


class Supervisor:
    """Starts and stops children. If this process is killed, a reaper ends them and removes `scratch`."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="anticarla-"))
        self._children: list[Child] = []
        self._reaper = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__, self.scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
            text=True,
        )

    def start(
        self,
        name: str,
        command: Sequence[str],
        *,
        environment: Mapping[str, str] | None = None,
        folder: str | Path | None = None,
        log: Path | None = None,
    ) -> Child:
        """Its output is appended to `log`. With none, it shares this process's."""
        mark = uuid.uuid4().hex
        self._tell_reaper(f"?{mark}")
        with ExitStack() as files:
            output = files.enter_context(log.open("ab")) if log else None
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=folder,
                    env={**(os.environ if environment is None else environment), reaper.MARK: mark},
                    start_new_session=True,
                )
            except OSError as error:
                raise EnvironmentFailure(f"cannot start {name}: {error}") from error
        self._tell_reaper(f"+{process.pid}")
        self._children.append(Child(name, process, log))
        return self._children[-1]

    def stop(self, *children: Child, grace: float = reaper.GRACE) -> None:
        """Interrupts them together, and kills what is left after `grace` seconds."""
        running = [child for child in children if child in self._children]
        reaper.end_groups([child.process.pid for child in running], grace)
        for child in running:
            child.process.wait()
            self._children.remove(child)
            self._tell_reaper(f"-{child.process.pid}")
        reaper.sweep_shared_memory()

    def close(self) -> None:
        self.stop(*self._children)
        if self._reaper.returncode is None:
            self._reaper.communicate()

    def _tell_reaper(self, line: str) -> None:
        print(line, file=self._reaper.stdin, flush=True)
