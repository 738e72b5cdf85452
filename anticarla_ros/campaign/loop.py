"""The one loop over tests: ask, generate, drive, store, tell."""

import threading
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from anticarla_ros.campaign.database import resume_command
from anticarla_ros.campaign.pool import Pool
from anticarla_ros.campaign.store import Store, Tell
from anticarla_ros.campaign.suite import for_generator
from anticarla_ros.model import EnvironmentFailure, Exhausted, Generator, Job, Record, Sampler, Status, Trial

ERRORS_IN_A_ROW = 3
"""This many stop the campaign."""
TRIALS_PER_WORKER = 2
"""In flight with several workers, so that one long test does not leave the others idle."""
_POLL = 0.1  # s


class Observer:
    """Is told how a campaign goes. A subclass overrides what it cares about."""

    def began(self, store: Store) -> None:
        """The store holds the tests of earlier runs, if the campaign is being resumed."""

    def submitted(self, job: Job) -> None:
        """A test is about to be driven."""

    def finished(self, record: Record) -> None:
        """A test has been committed."""


@dataclass(frozen=True)
class Controls:
    """For another thread to set. Either takes effect between tests."""

    paused: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)


def seed_of(campaign_seed: int, test: int) -> int:
    """Depends on nothing else, so that two campaigns with one seed meet the same traffic in the same test."""
    return int(np.random.SeedSequence([campaign_seed, test]).generate_state(1)[0] >> 1)


def replay_journal(sampler: Sampler, calls: Iterable[Trial | Tell]) -> dict[int, Trial]:
    """Repeats stored asks and tells on a new sampler. Gives the trials that were never told, by number."""
    untold: dict[int, Trial] = {}
    for call in calls:
        if isinstance(call, Tell):
            sampler.tell(untold.pop(call.test), call.margin, call.mode)
        else:
            sampler.ask()
            untold[call.number] = call
    return untold


class Campaign:
    """Finishes the campaign in a store, from wherever it stands.

    An ask follows a fixed number of tells, and tells go in test order, so the rows depend on the seed and the
    number of workers, and not on which test ends first.
    """

    def __init__(
        self, store: Store, generator: Generator, sampler: Sampler, pool: Pool, observers: Sequence[Observer] = ()
    ) -> None:
        self._store = store
        self._generator = generator
        self._sampler = sampler
        self._pool = pool
        self._observers = observers
        self._window = 1 if pool.workers == 1 else TRIALS_PER_WORKER * pool.workers
        self._budget = store.plan.sampler.tests
        self._asked = 0
        self._untold: dict[int, Trial] = {}
        self._waiting: deque[Trial] = deque()
        self._driving: dict[int, Trial] = {}
        self._errors_in_a_row = 0

    def run(self, controls: Controls) -> None:
        self._replay_journal()
        while not controls.stopped.is_set():
            if controls.paused.is_set():
                controls.stopped.wait(_POLL)
            elif self._waiting and len(self._driving) < self._window:
                self._submit(self._waiting.popleft())
            elif len(self._untold) < self._window and self._asked < self._budget:
                self._ask()
            elif self._untold and self._is_finished(oldest := next(iter(self._untold))):
                self._tell(oldest)
            elif self._driving:
                self._take()
            else:
                return

    def _replay_journal(self) -> None:
        """Rebuilds the sampler, and queues what was asked but has no result, or has an error."""
        calls = list(self._store.journal())
        self._untold = replay_journal(self._sampler, calls)
        asked = [call for call in calls if isinstance(call, Trial)]
        self._asked = len(asked)
        done = {test for test, status in self._store.statuses().items() if status is not Status.ERROR}
        done |= self._store.set_apart()
        self._waiting += (trial for trial in asked if trial.number not in done)

    def _is_finished(self, test: int) -> bool:
        return test not in self._driving and all(trial.number != test for trial in self._waiting)

    def _ask(self) -> None:
        try:
            trial = self._sampler.ask()
        except Exhausted:
            self._budget = self._asked
            return
        self._store.note(trial)
        self._asked = trial.number
        self._untold[trial.number] = trial
        self._waiting.append(trial)

    def _submit(self, trial: Trial) -> None:
        seed = seed_of(self._store.plan.sampler.seed, trial.number)
        job = Job(trial.number, self._generator.scene(for_generator(trial.values), seed))
        self._driving[trial.number] = trial
        self._pool.submit(job)
        for observer in self._observers:
            observer.submitted(job)

    def _take(self) -> None:
        job, outcome = self._pool.take()
        record = self._store.add(self._driving.pop(job.test), job.scene, outcome)
        self._store.adopt(outcome.files)
        for observer in self._observers:
            observer.finished(record)
        is_broken = record.result.status is Status.ERROR and not record.result.set_apart
        self._errors_in_a_row = self._errors_in_a_row + 1 if is_broken else 0
        if self._errors_in_a_row == ERRORS_IN_A_ROW:
            raise EnvironmentFailure(
                f"{ERRORS_IN_A_ROW} tests in a row ended in an error: {record.result.error}\n"
                f"Once that is mended, go on with `{resume_command(self._store.folder)}`."
            )

    def _tell(self, test: int) -> None:
        result = self._store.record(test).result
        self._store.note(Tell(test, result.margin, result.worst_mode))
        self._sampler.tell(self._untold.pop(test), result.margin, result.worst_mode)
