"""The actors of hazards, which go where their scripts put them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import carla

from anticarla_ros.model import STEP, ActorKind, EnvironmentFailure, Pose

from .cast import Cast
from .coordinates import standing_at, vector_along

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

    def place(self, number: int, kind: ActorKind, pose: Pose, speed: float) -> None:
        aloft = replace(pose, z=pose.z + _WINGS * number)
        if number not in self._cast.members and not self._cast.spawn(number, kind, _BLUEPRINTS[kind], aloft):
            raise EnvironmentFailure(f"the CARLA server refused to spawn a hazard's {_BLUEPRINTS[kind]}")
        self._marks[number] = pose, speed

    def commands(self) -> Iterator[Any]:
        """Each actor starts one step short of its mark, and physics carries it there."""
        for number, (pose, speed) in self._marks.items():
            if (member := self._cast.members.get(number)) is None:
                continue
            run_up = speed * STEP
            start = replace(pose, x=pose.x - run_up * math.cos(pose.yaw), y=pose.y - run_up * math.sin(pose.yaw))
            yield carla.command.ApplyTransform(member.actor.id, standing_at(start, member.box))
            if member.kind is ActorKind.PEDESTRIAN:
                stride = carla.WalkerControl(vector_along(pose.yaw, 1.0), speed)
                yield carla.command.ApplyWalkerControl(member.actor.id, stride)
            elif member.kind is ActorKind.VEHICLE:
                yield carla.command.ApplyTargetVelocity(member.actor.id, vector_along(pose.yaw, speed))
