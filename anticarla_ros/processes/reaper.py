"""A small program that outlives its parent just long enough to clear up after it, however the parent ended.

It reads `?MARK` before a child starts, then `+GROUP` and at last `-GROUP`, and acts when that input closes. It runs on
the standard library alone.
"""

import fcntl
import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

GRACE = 5.0
"""Seconds between asking a process to end and killing it."""
MARK = "ANTICARLA_CHILD"
"""The variable by which a child is found if its parent dies before it has named the child's group."""
_POLL = 0.02  # s
_SETTLE = 0.2  # s
_SHARED_MEMORY = Path("/dev/shm")  # noqa: S108
_SEGMENT = re.compile(r"(?:sem\.)?(fast(?:dds|rtps)_[0-9a-z]+|lttng-ust-wait-[-0-9]+)(?:_el|_sl|_mutex)?")
_MAPPED = re.compile(rb"/dev/shm/([-\w]+)$", re.MULTILINE)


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
    """Removes what killed processes left of Fast DDS's files, and the pages of the rclpy wheel's tracer."""
    if abandoned := _abandoned_segments():
        # One that is just being created looks the same, but not for long.
        time.sleep(_SETTLE)
        for segment in abandoned & _abandoned_segments():
            for name in (segment, f"{segment}_el", f"{segment}_sl", f"sem.{segment}_mutex"):
                with suppress(OSError):
                    (_SHARED_MEMORY / name).unlink()


def _abandoned_segments() -> set[str]:
    """A segment is in use if a process maps it or, as one in another container cannot be seen, holds its lock."""
    names = {match[1] for path in _SHARED_MEMORY.glob("*") if (match := _SEGMENT.fullmatch(path.name))}
    for maps in _read_of_each_process("maps") if names else ():
        names -= {name.decode() for name in _MAPPED.findall(maps)}
    return {name for name in names if not (_is_locked(f"{name}_el") or _is_locked(f"{name}_sl"))}


def _is_locked(name: str) -> bool:
    try:
        with (_SHARED_MEMORY / name).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False


def _running_groups() -> set[int]:
    """Zombies are left out: a container often has nothing that reaps them."""
    stats = (stat.rpartition(b")")[2].split() for stat in _read_of_each_process("stat"))
    return {int(group) for state, _, group, *_ in filter(None, stats) if state != b"Z"}


def _read_of_each_process(name: str) -> Iterator[bytes]:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            yield (process / name).read_bytes()


def _groups_marked(mark: str) -> Iterator[int]:
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"{MARK}={mark}".encode() in environment.read_bytes().split(b"\0"):
                yield os.getpgid(int(environment.parent.name))


def _wait(done: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not done() and time.monotonic() < deadline:
        time.sleep(_POLL)


def _guard(scratch: str) -> None:
    groups: set[int] = set()
    line = ""
    for line in sys.stdin:
        if not line.startswith("?"):
            (groups.add if line.startswith("+") else groups.discard)(int(line[1:]))
    if line.startswith("?"):
        time.sleep(_SETTLE)
        groups.update(_groups_marked(line[1:].strip()))
    end_groups(groups)
    shutil.rmtree(scratch, ignore_errors=True)
    # A killed parent's pipe may close a moment before its memory goes.
    time.sleep(_SETTLE)
    sweep_shared_memory()


if __name__ == "__main__":
    _guard(sys.argv[1])
