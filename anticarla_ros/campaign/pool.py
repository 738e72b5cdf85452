"""Where a campaign's jobs are driven."""

from collections import deque
from typing import Protocol

from anticarla_ros.campaign.attempts import settle
from anticarla_ros.campaign.services import OpenRunner
from anticarla_ros.model import Job, Outcome, Setup


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, job: Job) -> None: ...

    def take(self) -> tuple[Job, Outcome]:
        """Waits for any submitted job to be settled."""

    def close(self) -> None: ...


class OneWorker:
    """Drives each job in this process, when it is taken."""

    workers = 1

    def __init__(self, setup: Setup, open_runner: OpenRunner) -> None:
        self._runner = open_runner(setup, 0)
        self._jobs: deque[Job] = deque()

    def submit(self, job: Job) -> None:
        self._jobs.append(job)

    def take(self) -> tuple[Job, Outcome]:
        job = self._jobs.popleft()
        return job, settle(self._runner, job)

    def close(self) -> None:
        self._runner.close()


def open_pool(setup: Setup, open_runner: OpenRunner, workers: int | None = None, cluster: str | None = None) -> Pool:
    """`cluster` is the address of a Dask scheduler, all of whose workers are used unless `workers` is given.

    Without it, several workers get a cluster on this machine.
    """
    if cluster is None and workers in {None, 1}:
        return OneWorker(setup, open_runner)
    from anticarla_ros.campaign.cluster import ClusterPool

    return ClusterPool(setup, open_runner, workers, cluster)
