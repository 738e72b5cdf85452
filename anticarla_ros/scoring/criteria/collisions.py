"""Collisions with pedestrians, vehicles and scenery, and how near the ego came to one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from anticarla_ros.model import ActorKind, CloseCall, Collision, Result, Signal
from anticarla_ros.model.actors import ActorClass, Classes, class_of
from anticarla_ros.scoring.blame import Contact, Verdict, judge
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.encounter import Encounter
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.near_miss import NearMisses
from anticarla_ros.scoring.reference import careful_driver_avoids
from anticarla_ros.scoring.settings import InfractionKind, switch
from anticarla_ros.scoring.situation import Situation
from anticarla_ros.signals import SignalLog

COLLISION_KINDS = {
    ActorKind.PEDESTRIAN: "collisions_pedestrian",
    ActorKind.VEHICLE: "collisions_vehicle",
    ActorKind.STATIC: "collisions_layout",
}
_SAME_CONTACT_TIME = 5.0  # s
_SAME_CONTACT_DISTANCE = 5.0  # m; all scenery has one id, so its place tells one hit from the next
_PUSH_TIME = 1.5  # s after a blow in which the ego cannot help where it goes
_LEAST_PUSH = 1.0  # m/s by which a blow must change the ego's velocity
_TTC, _DISTANCE = Signal("ttc", ("ego", "any")), Signal("distance", ("ego", "any"))


class Collisions(Criterion):
    """Lasting or repeated contact with one body is one collision."""

    kinds: ClassVar = {
        "collisions_pedestrian": InfractionKind(1.0, "hits a pedestrian"),
        "collisions_vehicle": InfractionKind(0.7, "hits a vehicle"),
        "collisions_layout": InfractionKind(0.6, "hits the scenery"),
    }
    settings: ClassVar = {
        "count_not_at_fault": switch("A collision fails the test even when it is not the ego's fault."),
        "count_unavoidable": switch("A collision fails the test even when the reference driver has it too."),
    }

    def __init__(self, terms: ScoringContext) -> None:
        super().__init__(terms)
        self._near_misses = NearMisses(terms)
        self._signals = SignalLog(terms.scene, (_TTC, _DISTANCE))
        self._classes: Classes = {}
        self._touched: dict[int, float] = {}
        self._touched_scenery_at = (math.inf, math.inf)
        self._excused: set[int] = set()
        self._struck_in = -math.inf

    def check(self, now: Situation) -> Iterator[Violation]:
        if now.frame.classes is not self._classes:
            self._classes = {**self._classes, **now.frame.classes} if self._classes else now.frame.classes
        self._near_misses.observe(now)
        self._signals.observe(now.frame)
        for collision in now.frame.collisions:
            if self._is_new(now, collision):
                yield self._violation(now, collision)

    def least_room(self) -> dict[str, float]:
        """Leaves out what the ego could not help, so that no sampler is drawn to it."""
        return {kind: room for kind, (room, _) in self._nearest().items()}

    def close_call(self, kind: str) -> CloseCall:
        _, (actor, actor_kind) = self._nearest()[kind]
        name = next((name for name, number in self.context.scene.actor_ids.items() if number == actor), "")
        actor_class = class_of(self._classes, actor, actor_kind).name.lower()
        return CloseCall(kind, self._near_misses.times[actor, actor_kind], name, actor_class)

    def _nearest(self) -> dict[str, tuple[float, tuple[int, int]]]:
        """For each kind of collision: the least room, and the actor's id and `ActorKind`."""
        nearest: dict[str, tuple[float, tuple[int, int]]] = {}
        for actor, room in self._near_misses.rooms().items():
            if actor[0] not in self._excused:
                kind = self._kind_of(actor[0], ActorKind(actor[1]))
                nearest[kind] = min(nearest.get(kind, (1.0, actor)), (room, actor))
        return nearest

    def report(self, result: Result) -> Result:
        ttc, distance = (float(self._signals.series(signal).min()) for signal in (_TTC, _DISTANCE))
        # A simulator may report a contact between two frames, in neither of which the boxes touch.
        return replace(
            result,
            min_ttc=0.0 if self._touched else ttc if math.isfinite(ttc) else None,
            min_distance=0.0 if self._touched else distance if math.isfinite(distance) else None,
            impact_speed=max(
                (each.impact_speed or 0.0 for each in result.infractions if each.is_collision), default=None
            ),
        )

    def _kind_of(self, actor: int, kind: ActorKind) -> str:
        """A cyclist is as vulnerable as a pedestrian."""
        is_cyclist = class_of(self._classes, actor, kind) is ActorClass.BICYCLE
        return COLLISION_KINDS[ActorKind.PEDESTRIAN if is_cyclist else kind]

    def _is_new(self, now: Situation, collision: Collision) -> bool:
        if collision.actor:
            last, self._touched[collision.actor] = self._touched.get(collision.actor, -math.inf), now.time
            return now.time - last > _SAME_CONTACT_TIME
        spot, self._touched_scenery_at = self._touched_scenery_at, (now.ego.x, now.ego.y)
        return math.dist(spot, self._touched_scenery_at) > _SAME_CONTACT_DISTANCE

    def _violation(self, now: Situation, collision: Collision) -> Violation:
        history, actor = list(now.log.history), collision.actor
        before = history[-2] if len(history) > 1 else now
        careful, impact_speed = None, before.speed
        if actor and (now.actor(actor) or before.actor(actor)):
            meeting = Encounter(history, actor)
            contact = Contact(meeting)
            verdict, impact_speed = judge(meeting, contact), contact.closing_speed
            careful = None if before.is_standing or contact.is_from_behind else careful_driver_avoids(meeting)
            if contact.is_struck and not verdict.at_fault:
                self._struck_in = now.frame.step
        else:
            verdict = (
                Verdict(False, "the ego was stationary")
                if before.is_standing
                else Verdict(True, "the ego drove into it")
            )
        if verdict.at_fault and self._was_pushed(history):
            verdict = Verdict(False, "the ego was pushed into it by the vehicle that had just struck it")
        if verdict.unavoidable:
            now.log.note_unavoidable(actor)
        at_fault = verdict.at_fault or (verdict.unavoidable and bool(self.context.settings["count_unavoidable"]))
        if not at_fault:
            self._excused.add(actor)
        return Violation(
            self._kind_of(actor, collision.kind),
            f"at {before.speed:.1f} m/s; {verdict.reason}",
            at_fault=at_fault,
            other=now.log.name_of(actor),
            unavoidable=verdict.unavoidable and not at_fault,
            penalised=before.speed >= self.context.profile.collision_speed,
            penalised_as=COLLISION_KINDS[collision.kind],
            other_class=class_of(self._classes, actor, collision.kind).name.lower() if actor else "scenery",
            impact_speed=impact_speed,
            careful_driver_avoids=careful,
        )

    def _was_pushed(self, history: list[Situation]) -> bool:
        """Whether a blow that was not its fault has just changed the ego's velocity."""
        around = [now for now in history[:-1] if abs(now.frame.step - self._struck_in) <= 1]
        if not around or history[-1].time - around[-1].time > _PUSH_TIME:
            return False
        first, last = around[0].ego, around[-1].ego
        return math.hypot(max(last.speed - first.speed, 0.0), last.lateral_speed - first.lateral_speed) > _LEAST_PUSH
