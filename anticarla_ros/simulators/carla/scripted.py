"""The actors of hazards and stories, which go where their scripts put them."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import carla

from anticarla_ros.model import ActorKind, ActorModel, EnvironmentFailure, Pose

from .cast import Cast
from .coordinates import a_step_before, standing_at, vector_along

_BLUEPRINTS = {
    ActorKind.VEHICLE: "vehicle.mercedes.coupe_2020",
    ActorKind.PEDESTRIAN: "walker.pedestrian.0001",
    ActorKind.STATIC: "static.prop.barrel",
}
_WINGS = 5.0
"""An actor is spawned this many metres up for each unit of its id, where nothing is in the way, and then moved."""


class ScriptedActors:
    """Physics stays on, so that the object list and the radar see their speed, and the ego can hit them."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._marks: dict[int, tuple[Pose, float]] = {}
        self._models: dict[int, tuple[ActorKind, ActorModel | None]] = {}

    def place(
        self, number: int, kind: ActorKind, pose: Pose, speed: float, model: ActorModel | None = None
    ) -> tuple[float, float, float]:
        """Gives the length, width and height that it has on the server."""
        if number not in self._cast.members or self._models[number] != (kind, model):
            self._cast.remove(number)
            blueprint = (model and model.blueprint) or _BLUEPRINTS[kind]
            if not self._cast.spawn(number, kind, blueprint, replace(pose, z=pose.z + _WINGS * number), model):
                raise EnvironmentFailure(f"the CARLA server refused to spawn an actor's {blueprint}")
            self._models[number] = kind, model
        self._marks[number] = pose, speed
        return self._cast.members[number].size

    def commands(self) -> Iterator[Any]:
        """Each actor starts one step short of its mark, and physics carries it there. A prop has no physics."""
        for number, (pose, speed) in self._marks.items():
            if (member := self._cast.members.get(number)) is None:
                continue
            velocity = cmath.rect(0.0 if member.kind is ActorKind.STATIC else speed, pose.yaw)
            start = replace(a_step_before(pose, velocity), yaw=pose.yaw + member.turn)
            yield carla.command.ApplyTransform(member.actor.id, standing_at(start, member.box))
            if member.kind is ActorKind.PEDESTRIAN:
                stride = carla.WalkerControl(vector_along(pose.yaw, math.copysign(1.0, speed)), abs(speed))
                yield carla.command.ApplyWalkerControl(member.actor.id, stride)
            elif member.kind is ActorKind.VEHICLE:
                yield carla.command.ApplyTargetVelocity(member.actor.id, vector_along(pose.yaw, speed))
