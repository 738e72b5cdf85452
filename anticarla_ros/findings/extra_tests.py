"""Drives that are no part of a campaign's rows: through its own runner, and within a budget."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from anticarla_ros.campaign import OpenRunner, Pool, check_setup, open_local_runner, open_pool
from anticarla_ros.model import Job, Outcome, Recording, Scene, Setup, Status

ERRORS_IN_A_ROW = 3
"""After this many, nothing more is driven."""

Progress = Callable[[str], None]


def silent(_line: str) -> None:
    """A `Progress` that shows nothing."""


@dataclass(frozen=True)
class Workers:
    """Who drives. `count` and `cluster` are as for a campaign."""

    open_runner: OpenRunner = open_local_runner
    count: int | None = None
    cluster: str | None = None


@dataclass
class Budget:
    total: int
    used: int = 0
    reserved: int = 0
    breakdown: str = ""
    """The last of the errors in a row that ended the driving."""

    @property
    def left(self) -> int:
        return 0 if self.breakdown else max(0, self.total - self.used - self.reserved)

    @property
    def why_spent(self) -> str:
        if self.breakdown:
            return f"{ERRORS_IN_A_ROW} tests in a row ended in an error ({self.breakdown})"
        return f"the --budget of {self.total} ran out"


class ExtraTests:
    def __init__(self, pool: Pool, budget: Budget, *, keep_files: bool = False) -> None:
        self._keep_files = keep_files
        self.budget = budget
        self.workers = pool.workers
        self._pool = pool
        self._errors_in_a_row = 0

    def drive(self, scenes: Iterable[Scene], *, real_time: bool = False) -> Iterator[Outcome]:
        """The outcomes, in order. They end early if the budget does. Take them all before the next call."""
        jobs = (Job(self.budget.used + 1, scene, real_time=real_time) for scene in scenes)
        return (outcome for _, outcome in self.drive_jobs(jobs))

    def drive_jobs(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Outcome]]:
        """As `drive`. No two of the jobs may have the same test number."""
        waiting = iter(jobs)
        driving: set[int] = set()
        finished: dict[int, Outcome] = {}
        due: deque[Job] = deque()
        while True:
            for job in islice(waiting, min(self.workers - len(driving), self.budget.left)):
                self.budget.used += 1
                driving.add(job.test)
                due.append(job)
                self._pool.submit(job)
            if not driving:
                return
            job, outcome = self._pool.take()
            driving.remove(job.test)
            finished[job.test] = outcome
            self._note(outcome)
            while due and due[0].test in finished:
                yield due[0], finished.pop(due.popleft().test)

    def _note(self, outcome: Outcome) -> None:
        for scratch in () if self._keep_files else outcome.files.values():
            Path(scratch).unlink(missing_ok=True)
        is_broken = outcome.result.status is Status.ERROR and not outcome.result.set_apart
        self._errors_in_a_row = self._errors_in_a_row + 1 if is_broken else 0
        if self._errors_in_a_row == ERRORS_IN_A_ROW:
            self.budget.breakdown = outcome.result.error or "of no known cause"


@contextmanager
def extra_tests(setup: Setup, workers: Workers, budget: Budget, *, keep_files: bool = False) -> Iterator[ExtraTests]:
    """They record no bags, and their logs are dropped. With `keep_files`, the caller takes both over."""
    if not keep_files:
        record = Recording("none", whole_trace=setup.agent.record.whole_trace)
        setup = replace(setup, agent=replace(setup.agent, record=record))
    check_setup(setup, 1 if workers.count is None else workers.count)
    with closing(open_pool(setup, workers.open_runner, workers.count, workers.cluster)) as pool:
        check_setup(setup, pool.workers)
        yield ExtraTests(pool, budget, keep_files=keep_files)
