"""What came of a test."""

from dataclasses import dataclass
from enum import Enum

from anticarla_ros.model.space import Values


class Status(str, Enum):
    """`FAILED` is the stack's doing. `ERROR` is not: it is never a finding, and no sampler learns from it."""

    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"


@dataclass(frozen=True)
class Infraction:
    """`kind` is the Leaderboard's key, where it has one. Only an infraction `at_fault` fails a test by default."""

    kind: str
    time: float
    x: float
    y: float
    at_fault: bool = True
    detail: str = ""
    other: str = ""
    """The hazard that was involved, if any."""


@dataclass(frozen=True)
class HazardReport:
    name: str
    kind: str
    fired: bool = False
    avoidable: bool = True
    """Whether a car at a lawful speed had room to stop on that grip."""
    unfit: str = ""
    """Why the hazard could not be placed on this route."""
    detail: str = ""
    """Where and how it fired, which may be the nearest place and side that fitted."""


@dataclass(frozen=True)
class FaultReport:
    name: str
    kind: str
    fired: bool = False


@dataclass(frozen=True)
class RuleConflict:
    """Conflicting rules, by id, that were first active together at `time`."""

    rules: tuple[int, ...]
    names: tuple[str, ...]
    time: float


@dataclass(frozen=True)
class Result:
    """Scores and completion are None for an error. Driving score and completion run from 0 to 100."""

    status: Status
    test_score: float | None = None
    driving_score: float | None = None
    route_completion: float | None = None
    margin: float | None = None
    infractions: tuple[Infraction, ...] = ()
    simulated_seconds: float = 0.0
    wall_seconds: float = 0.0
    error: str | None = None
    ending: str = ""
    """Why the test ended: `completed`, `duration`, or the kind of an infraction. Empty if it was cut short."""
    route_length: float = 0.0
    off_lane_share: float = 0.0
    hazards: tuple[HazardReport, ...] = ()
    faults: tuple[FaultReport, ...] = ()
    rule_conflicts: tuple[RuleConflict, ...] = ()
    missed_deadlines: int = 0

    @property
    def first_failure(self) -> Infraction:
        """The infraction that made a failed test fail."""
        return next((found for found in self.infractions if found.at_fault), self.infractions[0])

    @property
    def mode(self) -> str:
        """What went wrong first, in a word that tells failures apart; empty unless the test failed."""
        if self.status is not Status.FAILED:
            return ""
        first = self.first_failure
        return f"{first.kind}:{first.other}" if first.other else first.kind


@dataclass(frozen=True)
class Record:
    """One row of a campaign."""

    test: int
    seed: int
    values: Values
    result: Result
