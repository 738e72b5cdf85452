"""Drives jobs on Dask workers: a cluster of our own on this machine, or the user's."""

import asyncio
import logging
import tempfile
import time
from collections import Counter, deque
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import dask
from distributed import Client, Future, LocalCluster, wait
from distributed.client import ClosedClientError

from anticarla_ros.campaign.services import OpenRunner
from anticarla_ros.campaign.worker import CHUNK, WorkerRunner, hand_over
from anticarla_ros.model import EnvironmentFailure, Job, Outcome, Result, Setup, Status

CONNECT_TIMEOUT = 15  # s
WORKER_TIMEOUT = 600  # s with no worker at all, long enough for a batch system to start one
CLOSE_TIMEOUT = 15  # s
LOSSES_PER_JOB = 2
"""A job that loses this many workers is an error."""
_POLL = 0.5  # s
_DASK_SETTINGS = {
    # A worker's rig starts processes of its own.
    "distributed.worker.daemon": False,
    # Dask's watch on itself wakes each process 50 times a second, on cores that the tests need.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
}

_log = logging.getLogger(__name__)


@dataclass
class _Seat:
    """One of the campaign's workers, on the Dask worker at `address`."""

    address: str
    runner: Future
    job: Job | None = None
    outcome: Future | None = None


class ClusterPool:
    """Gives each worker one job at a time. Dask could queue them itself, but a process holds only one simulator.

    With `workers` None, it takes as many as the cluster has.
    """

    def __init__(self, setup: Setup, open_runner: OpenRunner, workers: int | None, address: str | None) -> None:
        self._setup = setup
        self._open_runner = open_runner
        self._seats: dict[int, _Seat] = {}
        self._waiting: deque[Job] = deque()
        self._losses: Counter[int] = Counter()
        with ExitStack() as resources:
            self._scratch = resources.enter_context(tempfile.TemporaryDirectory(prefix="anticarla-"))
            cluster = address or resources.enter_context(_local_cluster(workers or 1, self._scratch))
            self._client = resources.enter_context(_connect(cluster))
            self.workers = workers or len(self._addresses())
            self._resources = resources.pop_all()

    def submit(self, job: Job) -> None:
        self._waiting.append(job)

    def take(self) -> tuple[Job, Outcome]:
        try:
            while not (settled := self._settled()):
                with suppress(asyncio.TimeoutError):
                    running = [seat.outcome for seat in self._seats.values() if seat.outcome]
                    wait(running, timeout=_POLL, return_when="FIRST_COMPLETED")
        except (OSError, CancelledError, ClosedClientError) as error:
            # Dask cancels every future when its client loses the scheduler.
            cause = str(error).partition("\n")[0]
            raise EnvironmentFailure(f"lost the Dask scheduler ({cause}); start it again, and resume") from error
        return settled

    def close(self) -> None:
        with self._resources, suppress(OSError, CancelledError, ClosedClientError, asyncio.TimeoutError):
            idle = [seat for seat in self._seats.values() if seat.job is None]
            closing = [self._client.submit(WorkerRunner.close, seat.runner, workers=seat.address) for seat in idle]
            wait(closing, timeout=CLOSE_TIMEOUT)

    def _settled(self) -> tuple[Job, Outcome] | None:
        """Seats new workers, keeps all of them busy, and gives a job that has ended, if there is one."""
        alive = self._addresses()
        settled = None
        for number, seat in list(self._seats.items()):
            if seat.address not in alive:
                settled = self._lose(self._seats.pop(number))
            elif seat.outcome and seat.outcome.done():
                settled = self._collect(seat)
            if settled:
                break
        self._seat(alive)
        for seat in self._seats.values():
            if seat.job is None and self._waiting and seat.address in alive:
                seat.job = self._waiting.popleft()
                seat.outcome = self._client.submit(
                    WorkerRunner.settle, seat.runner, seat.job, workers=seat.address, pure=False
                )
        return settled

    def _addresses(self) -> list[str]:
        """Waits until there is at least one worker."""
        began = time.monotonic()
        while not (addresses := sorted(self._client.nthreads())):
            if time.monotonic() - began > WORKER_TIMEOUT:
                raise EnvironmentFailure("the Dask cluster has no worker; start some with `dask worker`, and resume")
            time.sleep(_POLL)
        return addresses

    def _seat(self, alive: list[str]) -> None:
        free_addresses = [address for address in alive if all(seat.address != address for seat in self._seats.values())]
        free_numbers = [number for number in range(self.workers) if number not in self._seats]
        for number, address in zip(free_numbers, free_addresses, strict=False):
            runner = self._client.submit(
                WorkerRunner, self._setup, self._open_runner, number, workers=address, pure=False
            )
            self._seats[number] = _Seat(address, runner)

    def _lose(self, seat: _Seat) -> tuple[Job, Outcome] | None:
        _log.warning("lost the worker at %s", seat.address)
        if seat.job is None:
            return None
        self._losses[seat.job.test] += 1
        if self._losses[seat.job.test] < LOSSES_PER_JOB:
            self._waiting.appendleft(seat.job)
            return None
        cause = f"{LOSSES_PER_JOB} workers died while they ran this test; see their logs"
        return seat.job, Outcome(Result(Status.ERROR, error=cause), interruption=cause)

    def _collect(self, seat: _Seat) -> tuple[Job, Outcome] | None:
        """Gives None if the worker is lost meanwhile."""
        if seat.job is None or seat.outcome is None:
            return None
        try:
            outcome = seat.outcome.result(timeout=CLOSE_TIMEOUT)
            files = {relative: self._fetch(scratch, seat.address) for relative, scratch in outcome.files.items()}
        except (OSError, asyncio.TimeoutError, KeyError):
            if seat.address in self._addresses():
                raise
            return None
        job, seat.job, seat.outcome = seat.job, None, None
        return job, replace(outcome, files=files)

    def _fetch(self, scratch: str, address: str) -> str:
        with tempfile.NamedTemporaryFile(dir=self._scratch, delete=False) as copy:
            while copy.write(self._client.run(hand_over, scratch, copy.tell(), workers=[address])[address]) == CHUNK:
                continue
        Path(copy.name).chmod(0o644)
        return copy.name


def _local_cluster(workers: int, scratch: str) -> LocalCluster:
    dask.config.set(_DASK_SETTINGS)
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        worker_dashboard_address=None,
        memory_limit=0,  # A simulator is not data that Dask could spill.
        local_directory=scratch,
        preload=[WorkerRunner.__module__],
        silence_logs=logging.CRITICAL,
    )


def _connect(cluster: str | LocalCluster) -> Client:
    try:
        return Client(cluster, timeout=CONNECT_TIMEOUT)
    except (OSError, ValueError) as error:
        fix = "check that `dask scheduler` runs there, and write its address as in tcp://127.0.0.1:8786"
        raise EnvironmentFailure(f"cannot reach the Dask scheduler at {cluster}; {fix}") from error
