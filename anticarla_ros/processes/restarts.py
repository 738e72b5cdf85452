"""Gives each test a newly started stack. Where that is safe, it loads during the test before, up to its first node."""

import os
import shlex
import shutil
import signal
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from anticarla_ros.model import OutsideStack, Value
from anticarla_ros.model.parameters import with_parameters
from anticarla_ros.processes.gate import Gate, mapped_files, would_be_held
from anticarla_ros.processes.output import OUTPUT_VARIABLE, hand_over_files
from anticarla_ros.processes.stack import Processes, own_environment
from anticarla_ros.processes.supervisor import Supervisor

_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish"}
_GPU_DEVICES = ("/dev/nvidia", "/dev/kfd", "/dev/dri", "/dev/dxg", "/dev/nvmap")
_MEMORY_SHARE = 0.25
"""Of the free memory, which a second copy may take."""


class _Copy:
    """The stack's processes, with a folder for their files."""

    def __init__(self, supervisor: Supervisor, stack: OutsideStack, name: str) -> None:
        self.processes = Processes(supervisor, _named(stack.commands), stack.folder)
        self.output = supervisor.scratch / name
        self.profile = supervisor.scratch / f"{name}.xml"
        self.output.mkdir()

    def environment(self, stack: OutsideStack) -> dict[str, str]:
        return own_environment({**os.environ, OUTPUT_VARIABLE: str(self.output)}, stack.environment)

    def clear(self) -> None:
        shutil.rmtree(self.output, ignore_errors=True)
        self.output.mkdir(exist_ok=True)


class Restarts:
    """`running` is the stack under test. The next one is never part of the graph while that runs."""

    def __init__(self, supervisor: Supervisor, stack: OutsideStack) -> None:
        self._stack = stack
        self._current, self._next = (_Copy(supervisor, stack, f"output-{number}") for number in (1, 2))
        self._environment: dict[str, str] = {}
        self._gate: Gate | None = None
        self._is_frozen = self._was_preloaded = self._is_suspect = False
        self._may_preload: bool | None = (
            None if stack.commands and stack.restart and stack.preload is not False else False
        )
        supervisor.resources.callback(self._drop_next)

    @property
    def running(self) -> Processes:
        return self._current.processes

    @property
    def has_next(self) -> bool:
        return self._gate is not None

    def prepare(self, parameters: Mapping[str, Value]) -> bool:
        """Says whether the stack will be started anew."""
        stack = with_parameters(self._stack, parameters)
        if stack != self._stack:
            # The next test's arguments are not known.
            self._may_preload = False
        self._environment = self._current.environment(stack)
        self.running.configure(_named(stack.commands), self._environment)
        return bool(stack.commands) and not self.running.children

    def start(self) -> None:
        following = self._next.processes
        if self._gate and (following.failure() or following.ending()):
            self.stop_preloading()
        if self._gate is None:
            self._current.clear()
            self.running.start()
            return
        self._current, self._next, self._was_preloaded = self._next, self._current, True
        self._gate.open()
        if self._is_frozen:
            self.running.send(signal.SIGCONT)
        self._gate, self._is_frozen = None, False

    def preload(self, *, is_in_lock_step: bool) -> None:
        """Starts the next stack, if it may. It takes CPU time, which could change the drive of one in real time."""
        if self._may_preload is None:
            processes = self.running.descendants()
            with suppress(psutil.Error):
                is_wanted = self._stack.preload or (is_in_lock_step and _is_small_and_plain(self._stack, processes))
                self._may_preload = is_wanted and would_be_held(processes, self._environment)
        if not self._may_preload or self._is_suspect:
            return
        self._next.clear()
        try:
            self._gate = Gate(self._next.environment(self._stack), self._stack.folder, self._next.profile)
        except OSError:
            self._may_preload = False
            return
        self._next.processes.configure(_named(self._stack.commands), self._gate.environment)
        self._next.processes.start()

    def keep_holding(self) -> None:
        """To be called every few seconds."""
        if self._gate and not self._is_frozen and self._gate.is_wearing_out:
            self._next.processes.send(signal.SIGSTOP)
            self._is_frozen = True

    def stop_preloading(self) -> None:
        self._may_preload = False
        self._drop_next()

    def end(self, logs: Path, *, has_failed: bool) -> None:
        """The drive after a failure has no second copy near it. If the failure then goes away, no later one has."""
        if has_failed:
            self._is_suspect = self.has_next or self._was_preloaded
            self._drop_next()
        elif self._is_suspect:
            self._may_preload = False
        self._was_preloaded = False
        if has_failed or self._stack.restart:
            self.running.stop()
        self.running.hand_over_logs(logs, even_empty=True)
        hand_over_files(self._current.output, logs)

    def _drop_next(self) -> None:
        if self._gate:
            # An interrupt would let it through.
            self._next.processes.send(signal.SIGKILL)
            self._next.processes.stop()
            self._next.processes.forget_logs()
            self._gate.open()
        self._gate, self._is_frozen = None, False


def _is_small_and_plain(stack: OutsideStack, processes: Collection[psutil.Process]) -> bool:
    """A shell script often ends older copies or resets their files. A second copy may not fit into a GPU."""
    if any(_is_shell(command, stack.folder) for command in stack.commands):
        return False
    if any(process.name() in _SHELLS or process.name().endswith(".sh") for process in processes):
        return False
    if any(path.startswith(_GPU_DEVICES) for process in processes for path in mapped_files(process)):
        return False
    return sum(process.memory_info().rss for process in processes) < _MEMORY_SHARE * psutil.virtual_memory().available


def _is_shell(command: Sequence[str], folder: str) -> bool:
    """Also for a script that has since put another program in its place."""
    words = list(command)
    program = Path(folder, command[0]) if os.sep in command[0] else shutil.which(command[0])
    with suppress(OSError), open(program or "", "rb") as file:  # noqa: PTH123
        if file.read(2) == b"#!":
            words += file.readline().decode(errors="replace").split()
    return any(Path(word).name in _SHELLS for word in words)


def _named(commands: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
    return {f"the stack's command {number} ({shlex.join(words)})": words for number, words in enumerate(commands, 1)}
