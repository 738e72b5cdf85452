"""Collisions with pedestrians, vehicles and scenery."""

import math
from collections.abc import Iterator
from typing import ClassVar

from anticarla_ros.model import ActorKind, Collision
from anticarla_ros.model.actors import class_of
from anticarla_ros.scoring.blame import Blame
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.criteria.base import Criterion
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.near_miss import room_to
from anticarla_ros.scoring.settings import InfractionKind, switch
from anticarla_ros.scoring.situation import Situation

COLLISION_KINDS = {
    ActorKind.PEDESTRIAN: "collisions_pedestrian",
    ActorKind.VEHICLE: "collisions_vehicle",
    ActorKind.STATIC: "collisions_layout",
}
_SAME_CONTACT_TIME = 5.0  # s
_SAME_CONTACT_DISTANCE = 5.0  # m; all scenery has one id, so its place tells one hit from the next
_LONGEST_EMERGENCY_STOP = 5.0  # s
_NEAR_MISS_STEPS = 3
_HARMLESS_SPEED = 0.5  # m/s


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

    def __init__(self, context: ScoringContext) -> None:
        super().__init__(context)
        self._blame = Blame()
        self._before: Situation | None = None
        self._touched: dict[int, float] = {}
        self._touched_scenery_at = (math.inf, math.inf)
        self._last_stood = -math.inf
        self._near_misses: dict[tuple[int, str], float] = {}
        self._excused: set[int] = set()

    def check(self, now: Situation) -> Iterator[Violation]:
        for collision in now.frame.collisions:
            if self._is_new(now, collision):
                yield self._violation(now, self._before or now, collision)
        self._before = now
        self._blame.watch(now)
        if now.is_standing:
            self._last_stood = now.time
        if not self.context.settings["count_unavoidable"]:
            self._excused.update(now.log.unavoidable_since)
        if now.frame.step % _NEAR_MISS_STEPS == 0 and now.speed > _HARMLESS_SPEED:
            for actor in now.neighbours:
                key = actor.id, COLLISION_KINDS[ActorKind(actor.kind)]
                self._near_misses[key] = min(self._near_misses.get(key, 1.0), room_to(now, actor))

    def least_room(self) -> dict[str, float]:
        """Leaves out what the ego could not help, so that no sampler is drawn to it."""
        rooms: dict[str, float] = {}
        for (actor, kind), room in self._near_misses.items():
            if actor not in self._excused:
                rooms[kind] = min(rooms.get(kind, 1.0), room)
        return rooms

    def _is_new(self, now: Situation, collision: Collision) -> bool:
        if collision.actor:
            last, self._touched[collision.actor] = self._touched.get(collision.actor, -math.inf), now.time
            return now.time - last > _SAME_CONTACT_TIME
        spot, self._touched_scenery_at = self._touched_scenery_at, (now.ego.x, now.ego.y)
        return math.dist(spot, self._touched_scenery_at) > _SAME_CONTACT_DISTANCE

    def _violation(self, now: Situation, before: Situation, collision: Collision) -> Violation:
        is_unavoidable = self._is_unavoidable(now, collision.actor)
        if is_unavoidable:
            at_fault, reason = False, "the hazard left no room to stop"
        else:
            at_fault, reason = self._blame.judge(before, before.actor(collision.actor) or now.actor(collision.actor))
        if not at_fault:
            self._excused.add(collision.actor)
        hit = class_of(now.frame.classes, collision.actor, collision.kind)
        return Violation(
            COLLISION_KINDS[ActorKind.PEDESTRIAN if hit.is_vulnerable else collision.kind],
            f"at {before.speed:.1f} m/s; {reason}",
            at_fault=at_fault,
            other=now.log.name_of(collision.actor),
            other_class=hit.name.lower() if collision.actor else "scenery",
            penalised_as=COLLISION_KINDS[collision.kind],
            unavoidable=is_unavoidable,
            penalised=before.speed >= self.context.profile.collision_speed,
        )

    def _is_unavoidable(self, now: Situation, actor: int) -> bool:
        """The excuse lapses once the ego has stopped, or has had the time to."""
        fired = now.log.unavoidable_since.get(actor)
        if fired is None or self.context.settings["count_unavoidable"]:
            return False
        return self._last_stood <= fired and now.time - fired < _LONGEST_EMERGENCY_STOP
