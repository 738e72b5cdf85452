"""What has happened so far in a test: what the test did to the ego, and what the criteria found."""

import math
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from anticarla_ros.model import RATE, Event, EventKind, FaultReport, HazardReport, Scene
from anticarla_ros.model.result import ActorReport, EventReport

if TYPE_CHECKING:
    from anticarla_ros.scoring.situation import Situation

_HISTORY_STEPS = 10 * RATE


@dataclass(frozen=True)
class Violation:
    """An infraction as a criterion raises it. The scorer adds the place, and the time unless `time` gives it."""

    kind: str
    detail: str
    at_fault: bool = True
    other: str = ""
    unavoidable: bool = False
    """It is a collision that the reference driver has too."""
    ends_test: bool = False
    penalised: bool = True
    """The Leaderboard would count it."""
    penalised_as: str = ""
    """The Leaderboard's kind for it, where that is another."""
    name: str = ""
    time: float | None = None
    other_class: str = ""
    impact_speed: float | None = None
    careful_driver_avoids: bool | None = None


class InfractionLog:
    """The reports of a test's hazards, actors, events and faults, by name, and its violations."""

    def __init__(self, scene: Scene) -> None:
        self.hazards = {hazard.name: HazardReport(hazard.name, hazard.kind) for hazard in scene.hazards}
        self.faults = {fault.name: FaultReport(fault.name, fault.kind) for fault in scene.faults}
        self.actors = {actor.name: ActorReport(actor.name, actor.model.name) for actor in scene.story.actors}
        self.events = {event.name: EventReport(event.name) for event in scene.story.reported_events}
        self.missed_deadlines = 0
        self.invalid_commands = 0
        self.ending = ""
        """Why the test ended. Empty while it runs."""
        self.set_apart = ""
        """Why the test says nothing about the stack, unless the stack fails it."""
        self.braked_without_cause = -math.inf
        """When the ego last braked hard without cause."""
        self.had_cause_to_brake = -math.inf
        self.history: deque[Situation] = deque(maxlen=_HISTORY_STEPS)
        """The latest frames, the present one last."""
        self._names = {actor: name for name, actor in scene.actor_ids.items()}
        self._violations: list[tuple[float, Violation]] = []

    def note_event(self, event: Event, time: float) -> None:
        name = event.name
        match event.kind:
            case EventKind.HAZARD_FIRED:
                self.hazards[name] = replace(self.hazards[name], fired=True, detail=event.detail, time=time)
            case EventKind.HAZARD_UNFIT:
                self.hazards[name] = replace(self.hazards[name], unfit=event.detail)
            case EventKind.HAZARD_UNAVOIDABLE:
                self.note_unavoidable(event.actor)
            case EventKind.ACTOR_UNFIT:
                self.actors[name] = replace(self.actors[name], unfit=event.detail)
                self.set_apart = self.set_apart or f"the scene could not be built: actor {name}: {event.detail}"
            case EventKind.EVENT_FIRED if not self.events[name].fired:
                self.events[name] = replace(self.events[name], fired=True, time=time)
            case EventKind.EVENT_UNFIT:
                self.events[name] = replace(self.events[name], unfit=event.detail)
            case EventKind.FAULT_FIRED if not self.faults[name].fired:
                self.faults[name] = replace(self.faults[name], fired=True, time=time)
            case EventKind.DEADLINE_MISSED:
                self.missed_deadlines += 1
            case EventKind.INVALID_COMMAND:
                self.invalid_commands += 1

    def note_charge(self, violation: Violation, time: float) -> None:
        self._violations.append((time, violation))

    def note_unavoidable(self, actor: int) -> None:
        if hazard := self.hazard_of(actor):
            self.hazards[hazard.name] = replace(hazard, avoidable=False)

    def name_of(self, actor: int) -> str:
        """The name of a hazard's or the story's actor. Empty for traffic and scenery."""
        return self._names.get(actor, "")

    def hazard_of(self, actor: int) -> HazardReport | None:
        return self.hazards.get(self.name_of(actor))

    def last_charged(self, kinds: Collection[str], *, at_fault: bool = True) -> float:
        """When the latest such violation was raised, even by a criterion that is turned off."""
        times = (time for time, found in self._violations if found.kind in kinds and found.at_fault == at_fault)
        return max(times, default=-math.inf)
