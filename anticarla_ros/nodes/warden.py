"""A small program that outlives its parent just long enough to clear up after it, however the parent ended.

It reads `+GROUP` and `-GROUP` lines, and acts when that input closes. It runs on the standard library alone.
"""

import fcntl
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

GRACE = 5.0
"""Seconds between asking a process to end and killing it."""
_POLL = 0.02
_SHARED_MEMORY = Path("/dev/shm")  # noqa: S108


def end_groups(groups: Collection[int], grace: float = GRACE) -> None:
    """Interrupts process groups as Ctrl-C would, and kills what is left of them after `grace` seconds."""

    def send(number: signal.Signals) -> None:
        for group in groups:
            with suppress(ProcessLookupError):
                os.killpg(group, number)

    def ended() -> bool:
        return _running_groups().isdisjoint(groups)

    send(signal.SIGINT)
    send(signal.SIGCONT)
    _wait(ended, grace)
    send(signal.SIGKILL)
    _wait(ended, GRACE)


def sweep_shared_memory() -> None:
    """Removes the files of killed Fast DDS participants. A live one holds a lock beside each of its files."""
    for lock in _SHARED_MEMORY.glob("fast*_[es]l"):
        with suppress(OSError), lock.open("rb") as opened:
            fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
            segment = lock.name.rpartition("_")[0]
            for name in (segment, f"sem.{segment}_mutex", lock.name):
                (_SHARED_MEMORY / name).unlink(missing_ok=True)


def _sweep_tracer_pages() -> None:
    """Importing the rclpy wheel creates LTTng's two pages, which all processes share. The last user removes them."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if b"/lttng-ust-wait-" in (process / "maps").read_bytes():
                return
    for page in _SHARED_MEMORY.glob("lttng-ust-wait-*"):
        with suppress(OSError):
            page.unlink()


def _running_groups() -> set[int]:
    """Zombies are left out: a container often has nothing that reaps them."""
    groups = set()
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, _, group, *_ = (stat / "stat").read_bytes().rpartition(b")")[2].split()
            if state != b"Z":
                groups.add(int(group))
    return groups


def _wait(done: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not done() and time.monotonic() < deadline:
        time.sleep(_POLL)


def _guard(scratch: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line.startswith("+") else groups.discard)(int(line[1:]))
    end_groups(groups)
    shutil.rmtree(scratch, ignore_errors=True)
    # A killed parent's pipe may close a moment before its locks do.
    time.sleep(5 * _POLL)
    sweep_shared_memory()
    _sweep_tracer_pages()


if __name__ == "__main__":
    _guard(sys.argv[1])
