"""Ties a test's own time, which the report shows, to `/clock`, under which a bag files its messages."""

import time
from bisect import bisect_right

from anticarla_ros.model import STEP_NANOSECONDS


class Timeline:
    """Of one test. `sent` is the wall-clock time at which DDS sent a message, and all times are in nanoseconds."""

    def __init__(self) -> None:
        self._clocks: list[tuple[int, int]] = []
        self._first_truth: tuple[int, int] | None = None
        self._scored: list[int] = []
        self._start: int | None = None

    @property
    def start(self) -> int | None:
        """`/clock` at the test's time 0, once that is known. A step's ground truth is sent just before its clock."""
        if self._start is None and self._first_truth:
            truth_sent, step = self._first_truth
            stamps = (stamp for sent, stamp in self._clocks if sent > truth_sent)
            self._start = next((stamp - step * STEP_NANOSECONDS for stamp in stamps), None)
        return self._start

    def note_clock(self, sent: int, stamp: int) -> None:
        if self._start is None:
            self._clocks.append((sent, stamp))

    def note_truth(self, sent: int, step: int) -> None:
        self._first_truth = self._first_truth or (sent, step)

    def note_scoring(self, step: int) -> None:
        """The scorer, which may be some steps behind the simulator, turns to this step."""
        self._scored += [time.time_ns()] * (step + 1 - len(self._scored))

    def scored_step(self, sent: int) -> int | None:
        """The step that a message of the scorer is about. None before the first."""
        count = bisect_right(self._scored, sent)
        return count - 1 if count else None
