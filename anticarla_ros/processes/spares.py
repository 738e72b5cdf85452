"""Copies of this process that wait for a job. One starts far sooner than a new Python, which must import all again."""

import atexit
import ctypes
import gc
import os
import pickle
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

_ARGUMENTS = slice(45, 47)
"""The fields of /proc/self/stat, after the name, that say where the command line lies in memory."""
_spares: list["Spare"] = []


class NodeCommand(list[str]):
    """The command of one of our own nodes, which a spare can run."""


class Spare:
    """A child that leads a session. It has the parts of `subprocess.Popen` that a supervisor uses."""

    def __init__(self, pid: int, line: socket.socket) -> None:
        self.pid = pid
        self.returncode: int | None = None
        self.line = line

    def begin(self, command: Sequence[str], environment: Mapping[str, str], output: int | None) -> None:
        with self.line:
            socket.send_fds(self.line, [b"\0"], [] if output is None else [output])
            self.line.sendall(pickle.dumps((list(command), dict(environment))))

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def _reap(self, options: int) -> int | None:
        if self.returncode is None:
            try:
                pid, status = os.waitpid(self.pid, options)
            except ChildProcessError:  # Whoever started us ignores SIGCHLD, so the status is lost.
                pid, status = self.pid, 0
            self.returncode = os.waitstatus_to_exitcode(status) if pid else None
        return self.returncode


def fork_spares(count: int) -> list[str] | None:
    """Gives None here. In a spare it returns once that has a job, with the job's command, as if just started by it.

    Call it at the top of a program, before it has threads, open files or children.
    """
    gc.freeze()
    for _ in range(count):
        ours, its = socket.socketpair()
        if pid := os.fork():
            its.close()
            _spares.append(Spare(pid, ours))
            continue
        ours.close()
        while _spares:
            _spares.pop().line.close()
        return _await_job(its)
    atexit.register(dismiss_spares)
    return None


def take_spare() -> Spare | None:
    while _spares:
        if (spare := _spares.pop()).poll() is None:
            return spare
    return None


def dismiss_spares() -> None:
    while spare := take_spare():
        spare.line.close()
        spare.wait()


def _await_job(line: socket.socket) -> list[str]:
    """Ctrl-C stays blocked until the job can take it."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    os.setsid()
    _show_as(["spare"])
    with line, line.makefile("rb") as job:
        has_job, outputs, _, _ = socket.recv_fds(line, 1, 1)
        if not has_job:
            os._exit(0)
        command, environment = pickle.load(job)  # noqa: S301 - from our parent.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    for output in outputs:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(Path.cwd()))
    _show_as([Path(command[0]).name, *command[1:]])
    return command


def _show_as(words: Sequence[str]) -> None:
    """For `ps`, which would otherwise show the parent's command line. A longer one is cut."""
    with suppress(OSError, ValueError):
        start, end = map(int, Path("/proc/self/stat").read_text().rpartition(")")[2].split()[_ARGUMENTS])
        if size := end - start:
            ctypes.memmove(start, b"\0".join(map(os.fsencode, words))[: size - 1].ljust(size, b"\0"), size)
