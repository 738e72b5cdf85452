"""One scene before and after a repair, and what many such pairs add up to."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.campaign.probability import exact_interval
from anticarla_ros.findings.repairs import Effect, Mean, Share
from anticarla_ros.model import RATE, STEP, Result, Scene, Status, Trace, Values

LEAST_FIXED, MOST_BROKEN, LEAST_PROGRESS, MOST_CLEAR_DELAY = 0.8, 0.02, 0.85, 0.05
"""The bounds that a repair must keep to."""
_CRAWLING = 0.5  # of the earlier progress, below which a pass is no fix
_SHORT_OF = 15.0  # m before the place of a failure, within which a stop has met its hazard
_STANDING = 1.0  # m/s
_BRAKING = 3.0  # m/s²
_LEAST_DISTANCE = 5.0  # m; over less, ratios mean nothing


@dataclass(frozen=True, eq=False)
class Run:
    """One drive: its result, and the ego's speed in each step."""

    result: Result
    speeds: NDArray[np.float64]

    @classmethod
    def of(cls, result: Result, trace: Trace) -> "Run":
        return cls(result, np.abs(trace.track["speed"]).astype(float))

    @property
    def failed(self) -> bool:
        return self.result.status is Status.FAILED

    @property
    def is_error(self) -> bool:
        return self.result.status is Status.ERROR

    @property
    def distance(self) -> float:
        """Up to the first failure, or else to the end."""
        return self.distance_at(self.result.first_failure.time if self.failed else math.inf)

    def distance_at(self, time: float) -> float:
        return float(self.speeds[: round(min(time * RATE, len(self.speeds)))].sum()) * STEP

    def time_to(self, distance: float) -> float:
        travelled = np.cumsum(self.speeds) * STEP
        return float(np.interp(distance, travelled, np.arange(1, len(travelled) + 1) * STEP))

    def fired(self, until: float = math.inf) -> set[str]:
        """The hazards, events and faults that had fired by then."""
        result = self.result
        parts = [(part.name, part.fired, part.time) for part in result.hazards]
        parts += [(part.name, part.fired and not part.unfit, part.time) for part in result.events]
        parts += [(part.name, part.fired, part.time) for part in result.faults]
        return {name for name, fired, time in parts if fired and (time or 0.0) <= until}


@dataclass(frozen=True, eq=False)
class Case:
    """A scene of the scenario with that name, and its drive without the repair."""

    scenario: str
    values: Values
    scene: Scene
    before: Run

    @property
    def harm(self) -> tuple[float, float]:
        return self.before.result.test_score or 0.0, self.before.result.impact_speed or 0.0

    @property
    def kind(self) -> str:
        """Of its worst infraction."""
        return self.before.result.worst_failure.kind

    def is_met_in(self, after: Run) -> bool:
        """Whether all that led to the failure happened again, and the ego passed its place or stopped just before."""
        time = self.before.result.worst_failure.time
        short = self.before.distance_at(time) - after.distance_at(math.inf)
        has_ended = after.result.ending != "duration" or after.speeds[-1] < _STANDING
        return self.before.fired(time) <= after.fired() and short <= _SHORT_OF * has_ended

    def recurs_in(self, after: Run) -> bool:
        """Whether it fails near the earlier place or before. A collision that is now excused is still no fix."""
        failure = self.before.result.worst_failure
        end = self.before.distance_at(failure.time) + _SHORT_OF
        found = (each for each in after.result.infractions if after.distance_at(each.time) <= end)
        return any(each.at_fault or (each.is_collision and each.mode == failure.mode) for each in found)


class Standing(Enum):
    PASSES = "passes"
    FAILS = "fails"
    NOT_MET = "passes, but crawls or never meets its hazard"
    SEEN_THROUGH = "passes only because the guard sees what the stack cannot"
    ERROR = "error"


@dataclass(frozen=True, eq=False)
class Comparison:
    case: Case
    after: Run
    standing: Standing

    @property
    def passes(self) -> bool:
        return self.standing is Standing.PASSES

    @property
    def progress(self) -> float | None:
        """At most 1, so that no scene makes up for another."""
        before = self.case.before.distance
        is_known = self.standing is not Standing.ERROR and before > _LEAST_DISTANCE
        return min(self.after.distance / before, 1.0) if is_known else None

    @property
    def crawls(self) -> bool:
        return self.progress is not None and self.progress < _CRAWLING

    @property
    def extra_time(self) -> float | None:
        """Over the distance that both drives cover before a failure, or before the braking that avoids it."""
        before = self.case.before
        braking = before.speeds.max() ** 2 / (2 * _BRAKING) + _LEAST_DISTANCE if before.failed else 0.0
        distance = min(before.distance - braking, self.after.distance) - 1.0
        if self.standing is Standing.ERROR or distance < _LEAST_DISTANCE:
            return None
        return self.after.time_to(distance) / self.case.before.time_to(distance) - 1


def effect_of(name: str, comparisons: Sequence[Comparison]) -> Effect:
    judged = [each for each in comparisons if each.standing is not Standing.ERROR]
    failures = [each for each in judged if each.case.before.failed]
    passes = [each for each in judged if not each.case.before.failed]
    return Effect(
        name,
        fixed=share(sum(each.passes for each in failures), len(failures)),
        broken=share(sum(not each.passes for each in passes), len(passes)),
        not_met=sum(each.standing is Standing.NOT_MET for each in failures),
        errors=len(comparisons) - len(judged),
        progress=mean((each.progress for each in judged), most=1.0),
        extra_time=mean(each.extra_time for each in passes if each.passes),
    )


def share(count: int, total: int) -> Share:
    return Share(count, total, *exact_interval(count, total)) if total else Share()


def mean(values: Iterable[float | None], most: float = math.inf) -> Mean | None:
    """With Student's interval, which ends at `most`."""
    from scipy.special import stdtrit

    known = np.array([value for value in values if value is not None])
    if len(known) < 2:
        return Mean(known.item(), 1) if len(known) else None
    middle, half = float(known.mean()), float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / len(known) ** 0.5)
    return Mean(middle, len(known), middle - half, min(middle + half, most))
