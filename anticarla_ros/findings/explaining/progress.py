"""What `explain` says while it works, and how long it expects to take."""

import math
import time
from collections.abc import Sequence
from statistics import fmean

from anticarla_ros.findings.explaining.journal import DriveJournal
from anticarla_ros.findings.explaining.probes import FailingTest
from anticarla_ros.findings.extra_tests import Budget, Progress
from anticarla_ros.model.wording import counted

TESTS_FOR_A_KIND = 35
"""What one kind of infraction usually takes, with its thresholds."""
TESTS_FOR_A_SCENARIO = 6
SILENCE = 30.0  # s


class ProgressLines:
    """An estimate at the start, and then a line for each stage, each cause, and each half minute of driving."""

    def __init__(self, show: Progress, budget: Budget, journal: DriveJournal, failures: Sequence[FailingTest]) -> None:
        self._show, self._budget, self._journal = show, budget, journal
        self.stage = ""
        self._began = self._spoke = time.monotonic()
        self._has_recalled = False
        kinds, places = {failed.kind for failed in failures}, {(failed.origin, failed.failure) for failed in failures}
        deeds = {failed.infraction.kind for failed in failures}
        self._expected = TESTS_FOR_A_KIND * len(deeds) + TESTS_FOR_A_SCENARIO * len(places) + min(len(failures), 50)
        self._is_on = bool(failures)
        journal.on_drive = self._tick
        if failures:
            pace = fmean(failed.result.wall_seconds for failed in failures) / journal.width
            usual = min(self._expected, budget.left)
            self.say(
                f"{counted(len(failures), 'failure')} of {counted(len(kinds), 'kind')}: expect about {usual} extra"
                f" tests, in about {duration(usual * pace)}; the whole budget would take {duration(budget.left * pace)}"
            )

    def begin(self, stage: str) -> None:
        self.stage = stage
        if self._is_on:
            self.say(stage)

    def say(self, line: str) -> None:
        self._spoke = time.monotonic()
        self._show(f"[{self._budget.used}/{self._budget.total}] {line}")

    def _tick(self) -> None:
        budget, now = self._budget, time.monotonic()
        if self._journal.recalled and not self._has_recalled:
            self._has_recalled = True
            self.say(f"going on from {counted(self._journal.recalled, 'extra test')} of an earlier run")
        if now - self._spoke >= SILENCE:
            pace = (now - self._began) / budget.used
            usual = min(self._expected - self._journal.recalled - budget.used, budget.left)
            likely = f"about {duration(usual * pace)} left, " if 0 < usual < budget.left else ""
            self.say(f"{self.stage}; {likely}at most {duration(budget.left * pace)}{'' if likely else ' left'}")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * 3600 else f"{seconds / 3600:.1f} h"
