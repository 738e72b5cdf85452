"""What came of a test."""

from dataclasses import dataclass, field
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
    """The hazard or named actor that was involved, if any."""
    name: str = ""
    """Of the `expect` line, for the kind `requirement`."""
    other_class: str = ""
    """What was hit, such as `child`."""
    impact_speed: float | None = None
    """How fast the two bodies closed."""
    careful_driver_avoids: bool | None = None
    """Whether UN R157's careful driver would have avoided the collision. None where that model does not apply."""

    @property
    def is_collision(self) -> bool:
        return self.kind.startswith("collisions_")

    @property
    def mode(self) -> str:
        """A word that tells failures apart, such as `red_light`, `collisions_vehicle:van` or `requirement:comfort`."""
        which = self.name or self.other
        return f"{self.kind}:{which}" if which else self.kind


@dataclass(frozen=True)
class HazardReport:
    name: str
    kind: str
    fired: bool = False
    avoidable: bool = True
    """False if the ego hit it, and the reference driver would have too."""
    unfit: str = ""
    """Why the hazard could not be placed on this route."""
    detail: str = ""
    """Where and how it fired, which may be the nearest place and side that fitted."""
    time: float | None = field(default=None, compare=False)
    """When it fired. None in format 1, so reports are equal without it."""


@dataclass(frozen=True)
class FaultReport:
    name: str
    kind: str
    fired: bool = False
    time: float | None = field(default=None, compare=False)
    """When it fired. None in format 1, so reports are equal without it."""


@dataclass(frozen=True)
class CloseCall:
    """The kind of infraction that a passed test came nearest to. The other fields are as an `Infraction`'s."""

    kind: str
    time: float | None = None
    other: str = ""
    """The hazard, named actor or requirement."""
    other_class: str = ""


@dataclass(frozen=True)
class ActorReport:
    name: str
    model: str
    unfit: str = ""
    """Why the actor could not be where the scene puts it."""


@dataclass(frozen=True)
class EventReport:
    name: str
    fired: bool = False
    time: float | None = None
    unfit: str = ""
    """Why the event could not do what it says."""


@dataclass(frozen=True)
class ExpectationReport:
    """`verdict` is `met`, `violated`, `undecided` (the test ended too soon) or `vacuous` (its premise never held)."""

    name: str
    verdict: str
    robustness: float | None = None
    """By how much it was met or, if negative, violated, in SI units. None where that is infinite."""
    time: float | None = None
    """When it was violated."""
    detail: str = ""


@dataclass(frozen=True)
class RuleConflict:
    """Conflicting rules, by id, that were first active together at `time`."""

    rules: tuple[int, ...]
    names: tuple[str, ...]
    time: float


@dataclass(frozen=True)
class RuleReport:
    """A driving rule, by id, that was active in a test."""

    rule: int
    name: str
    active_seconds: float
    broken: str = ""
    """How the ego first broke it, at `time`. Empty if it never did."""
    time: float | None = None


GUARD_NOTICE = "The guard reads ground truth, so it sees through fog. A pass under it is no fix of a perception bug."
"""To be shown wherever results under the guard are."""


@dataclass(frozen=True)
class GuardReport:
    """The guard changed the stack's command on so many occasions, for so many `seconds` in all."""

    interventions: int = 0
    seconds: float = 0.0
    unenforced: tuple[str, ...] = ()
    """The rules' settings that it cannot enforce."""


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
    """Why the test ended: `completed`, `duration`, `story`, or the kind of an infraction. Empty if it was cut short."""
    route_length: float = 0.0
    off_lane_share: float = 0.0
    hazards: tuple[HazardReport, ...] = ()
    faults: tuple[FaultReport, ...] = ()
    rule_conflicts: tuple[RuleConflict, ...] = ()
    missed_deadlines: int = 0
    invalid_commands: int = 0
    """Steps in which the stack's command held a NaN."""
    actors: tuple[ActorReport, ...] = ()
    events: tuple[EventReport, ...] = ()
    expectations: tuple[ExpectationReport, ...] = ()
    min_ttc: float | None = None
    min_distance: float | None = None
    max_deceleration: float | None = None
    impact_speed: float | None = None
    worst: int | None = None
    """The index in `infractions` of the worst one that failed the test."""
    rules: tuple[RuleReport, ...] = ()
    guard: GuardReport | None = None
    """None without the guard."""
    close_call: CloseCall | None = None
    """None unless the test passed and came near to an infraction."""

    @property
    def broken_rules(self) -> tuple[RuleReport, ...]:
        return tuple(rule for rule in self.rules if rule.broken)

    @property
    def first_failure(self) -> Infraction:
        """The infraction that made a failed test fail."""
        return next((found for found in self.infractions if found.at_fault), self.infractions[0])

    @property
    def worst_failure(self) -> Infraction:
        """The infraction that a failed test is named and grouped by."""
        return self.first_failure if self.worst is None else self.infractions[self.worst]

    @property
    def mode(self) -> str:
        """What went wrong first, in a word that tells failures apart; empty unless the test failed."""
        return self.first_failure.mode if self.status is Status.FAILED else ""

    @property
    def worst_mode(self) -> str:
        """The same for the worst infraction. A test is named and grouped by this."""
        return self.worst_failure.mode if self.status is Status.FAILED else ""

    @property
    def excused(self) -> tuple[Infraction, ...]:
        """The infractions that were not the ego's fault. The `detail` of each says why."""
        return tuple(found for found in self.infractions if not found.at_fault)

    @property
    def is_short_of_goal(self) -> bool:
        """Whether the test passed, but neither reached the goal nor was ended by its story."""
        return self.status is Status.PASSED and self.ending not in {"completed", "story"}

    @property
    def never_met(self) -> tuple[str, ...]:
        """The names of the hazards and events that never fired, or could not do what they say."""
        parts: tuple[HazardReport | EventReport, ...] = (*self.hazards, *self.events)
        return tuple(part.name for part in parts if part.unfit or not part.fired)

    @property
    def set_apart(self) -> bool:
        """Whether it is an error because the scene was no fair test, and not because something broke.

        An actor did not fit, or traffic held the ego for good. Driving the same scene again gives the same result.
        """
        return self.status is Status.ERROR and bool(self.ending)


@dataclass(frozen=True)
class Record:
    """One row of a campaign."""

    test: int
    seed: int
    values: Values
    result: Result
