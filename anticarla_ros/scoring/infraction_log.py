"""What has happened so far in a test: what the test did to the ego, and what the ego was charged with."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from anticarla_ros.model import HAZARD_IDS, Event, EventKind, FaultReport, HazardReport, Scene


@dataclass(frozen=True)
class Violation:
    """An infraction as a criterion raises it; the scorer adds the time and the place."""

    kind: str
    detail: str
    at_fault: bool = True
    other: str = ""
    unavoidable: bool = False
    """It is a collision with a hazard that left no room to stop."""
    ends_test: bool = False
    penalised: bool = True
    """The Leaderboard would count it."""


class InfractionLog:
    """The reports of a test's hazards and faults, by name, and its violations."""

    def __init__(self, scene: Scene) -> None:
        self.hazards = {hazard.name: HazardReport(hazard.name, hazard.kind) for hazard in scene.hazards}
        self.faults = {fault.name: FaultReport(fault.name, fault.kind) for fault in scene.faults}
        self.missed_deadlines = 0
        self.unavoidable_since: dict[int, float] = {}
        """When each hazard that left no room to stop fired, by its actor."""
        self._hazard_names = dict(zip(HAZARD_IDS, self.hazards, strict=False))
        self._violations: list[tuple[float, Violation]] = []

    def note_event(self, event: Event, time: float) -> None:
        name = event.name
        match event.kind:
            case EventKind.HAZARD_FIRED:
                self.hazards[name] = replace(self.hazards[name], fired=True, detail=event.detail)
            case EventKind.HAZARD_UNFIT:
                self.hazards[name] = replace(self.hazards[name], unfit=event.detail)
            case EventKind.HAZARD_UNAVOIDABLE:
                self.hazards[name] = replace(self.hazards[name], avoidable=False)
                self.unavoidable_since[event.actor] = time
            case EventKind.FAULT_FIRED:
                self.faults[name] = replace(self.faults[name], fired=True)
            case EventKind.DEADLINE_MISSED:
                self.missed_deadlines += 1

    def note_charge(self, violation: Violation, time: float) -> None:
        self._violations.append((time, violation))

    def hazard_of(self, actor: int) -> HazardReport | None:
        return self.hazards[self._hazard_names[actor]] if actor in self._hazard_names else None

    def last_charged(self, kinds: Collection[str], *, at_fault: bool = True) -> float:
        """When the latest such violation was raised, even by a criterion that is turned off."""
        times = (
            time for time, violation in self._violations if violation.kind in kinds and violation.at_fault == at_fault
        )
        return max(times, default=-math.inf)
