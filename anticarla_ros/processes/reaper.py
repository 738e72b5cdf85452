"""Ends a child with all that it has started, and removes what they leave behind.

As a program, it outlives its parent just long enough to do that, however the parent ended. It reads `+PID` when a
child has started and `-PID` when that has been stopped, and acts when its input closes.
"""

import fcntl
import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from anticarla_ros.processes import GRACE

MARK = "ANTICARLA_CHILD"
"""An environment variable. A child hands it down, so its descendants are found even after `setsid` or a double fork."""
_POLL = 0.02  # s
_SETTLE = 0.2  # s
_SHARED_MEMORY = Path("/dev/shm")  # noqa: S108
_LAUNCH = re.compile(r"([^\0]*/)?python[\d.]*\0(-\w+\0)*([^\0]*/)?ros2\0launch\0")
_SEGMENT = re.compile(r"(?:sem\.)?(fast(?:dds|rtps)_[0-9a-z]+|lttng-ust-wait-[-0-9]+)(?:_el|_sl|_mutex)?")


def descendants(sessions: Collection[int], marks: tuple[str, ...] = ()) -> set[psutil.Process]:
    """The running processes that are in those sessions or whose mark begins so, and their unmarked children.

    A child with another mark has a supervisor of its own, which ends it.
    """
    found: set[psutil.Process] = set()
    unmarked: dict[psutil.Process, int] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            facts = process.as_dict(["environ", "ppid"])
            mark = (facts["environ"] or {}).get(MARK, "")
            if os.getsid(pid) in sessions or mark.startswith(marks):
                found.add(process)
            elif not mark:
                unmarked[process] = facts["ppid"]
    new = found.copy()
    while parents := {process.pid for process in new}:
        new = {process for process, parent in unmarked.items() if parent in parents} - found
        found |= new
    return set(filter(is_running, found))


def is_running(process: psutil.Process) -> bool:
    """A zombie is not, once its other threads have gone too. A container often has nothing that reaps them."""
    with suppress(psutil.Error):
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


def end_groups(sessions: Collection[int], grace: float = GRACE, marks: tuple[str, ...] = ()) -> None:
    """Gives each of the `descendants` one SIGINT, and kills what is left of them after `grace` seconds."""
    running = descendants(sessions, marks)
    send_signal([process for process in running if not _is_interrupted_by_launch(process, running)], signal.SIGINT)
    send_signal(running, signal.SIGCONT)
    _wait(running, grace)
    deadline = time.monotonic() + GRACE
    # They may have started others meanwhile.
    while running and time.monotonic() < deadline:
        running = descendants(sessions, marks) | set(filter(is_running, running))
        # Leaders go first, or one might see its child killed and exit as if all were well.
        send_signal(sorted(running, key=lambda process: process.pid not in sessions), signal.SIGKILL)
        _wait(running, _SETTLE)


def _is_interrupted_by_launch(process: psutil.Process, running: Collection[psutil.Process]) -> bool:
    """With no terminal, `ros2 launch` passes SIGINT on. It does so to its own children only."""
    with suppress(psutil.Error):
        parent = process.parent()
        return parent in running and bool(_LAUNCH.match("\0".join(parent.cmdline())))
    return False


def send_signal(processes: Iterable[psutil.Process], number: signal.Signals) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def _wait(processes: Collection[psutil.Process], seconds: float) -> None:
    """Unlike `psutil.wait_procs`, this leaves a child's exit status to its `Popen`."""
    deadline = time.monotonic() + seconds
    while any(map(is_running, processes)) and time.monotonic() < deadline:
        time.sleep(_POLL)


def sweep_shared_memory(*, with_tracer: bool = True) -> None:
    """Removes what killed processes left of Fast DDS's files, and the pages of the rclpy wheel's tracer.

    A segment is in use if a process maps it or, as one in another container cannot be seen, holds its lock.
    The tracer's pages have no lock, so they take longer to check.
    """
    names = {match[1] for path in _SHARED_MEMORY.glob("*") if (match := _SEGMENT.fullmatch(path.name))}
    abandoned = {name for name in names if (with_tracer or name.startswith("fast")) and _is_unlocked(name)}
    for pid in (os.getpid(), *reversed(psutil.pids())):
        if not abandoned:
            return
        with suppress(psutil.Error, OSError):
            abandoned -= {mapped.path.rpartition("/")[2] for mapped in psutil.Process(pid).memory_maps()}
    files = {segment: _files_of(segment) for segment in abandoned}
    # One that is just being created looks the same, but not for long. A new node may also take over a port's name.
    time.sleep(_SETTLE)
    for segment in abandoned:
        if _is_unlocked(segment) and _files_of(segment).items() <= files[segment].items():
            for path in files[segment]:
                with suppress(OSError):
                    path.unlink()


def _files_of(segment: str) -> dict[Path, int]:
    """With their inodes."""
    files = {}
    for name in (segment, f"{segment}_el", f"{segment}_sl", f"sem.{segment}_mutex"):
        with suppress(OSError):
            files[_SHARED_MEMORY / name] = (_SHARED_MEMORY / name).stat().st_ino
    return files


def _is_unlocked(segment: str) -> bool:
    try:
        for name in (f"{segment}_el", f"{segment}_sl"):
            with suppress(FileNotFoundError), (_SHARED_MEMORY / name).open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _guard(scratch: str, mark: str) -> None:
    sessions: set[int] = set()
    for line in sys.stdin:
        (sessions.add if line.startswith("+") else sessions.discard)(int(line[1:]))
    # A child that was just starting has no mark yet.
    time.sleep(_SETTLE)
    end_groups(sessions, marks=(mark,))
    shutil.rmtree(scratch, ignore_errors=True)
    # A killed process may keep its memory and its locks for a moment.
    time.sleep(_SETTLE)
    sweep_shared_memory()


if __name__ == "__main__":
    _guard(*sys.argv[1:])
