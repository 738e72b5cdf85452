"""What runs on a Dask worker."""

import ctypes
import os
import signal
import weakref
from pathlib import Path

from anticarla_ros.campaign.attempts import settle
from anticarla_ros.campaign.services import OpenRunner
from anticarla_ros.model import Job, Outcome, Setup

CHUNK = 16 * 2**20
"""Bytes of a recording that are sent at a time."""
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST_REUSED = 32 * 2**20


class WorkerRunner:
    """A runner that lives in a worker's memory as a task's result.

    Dask drops it when its client goes away, even without a goodbye, and that ends the runner's processes.
    """

    def __init__(self, setup: Setup, open_runner: OpenRunner, number: int) -> None:
        _reuse_freed_memory()
        self._runner = open_runner(setup, number)
        self._finalizer = weakref.finalize(self, self._runner.close)

    def settle(self, job: Job) -> Outcome:
        return settle(self._runner, job)

    def close(self) -> None:
        self._finalizer()


def dask_setup(_worker: object) -> None:
    """Dask calls this in each worker of our own cluster. Ctrl-C reaches them too, but the campaign ends them.

    An ignored signal would stay ignored in the stack's processes, and a handler does not.
    """
    signal.signal(signal.SIGINT, lambda _number, _frame: None)


def _reuse_freed_memory() -> None:
    """Dask has malloc give memory back at once. Every image and scan then faults its pages in anew.

    These are the limits that glibc would reach by itself. The rig's processes go back to its defaults.
    """
    os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED)
    libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED)


def hand_over(scratch: str, offset: int) -> bytes:
    """The next part of a log or recording. Once it has all been sent, the file is removed."""
    with Path(scratch).open("rb") as file:
        file.seek(offset)
        chunk = file.read(CHUNK)
    if len(chunk) < CHUNK:
        Path(scratch).unlink()
    return chunk


Bench = WorkerRunner
"""Its released name."""
