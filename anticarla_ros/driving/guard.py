"""Enforces driving rules on any stack, by lowering its throttle and raising its brake."""

from dataclasses import dataclass
from itertools import pairwise

from anticarla_ros.model import RATE
from anticarla_ros.model.result import GuardReport

_PAUSE_STEPS = RATE
"""After a pause this long, a change of the command is a new intervention."""


@dataclass(frozen=True)
class Guarding:
    """The `steps` in which the guard changed the stack's command. They may go on past the end of the test."""

    steps: tuple[int, ...] = ()
    unenforced: tuple[str, ...] = ()

    def report(self, end: int) -> GuardReport:
        """Of the steps before `end`."""
        steps = [step for step in self.steps if step < end]
        pauses = sum(later - earlier > _PAUSE_STEPS for earlier, later in pairwise(steps))
        return GuardReport(pauses + bool(steps), len(steps) / RATE, self.unenforced)
