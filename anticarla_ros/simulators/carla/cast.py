"""The road users of a scene other than the ego, under the ids that frames give them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import carla
import numpy as np

from anticarla_ros.model import (
    ACTOR,
    ActorClass,
    ActorKind,
    ActorModel,
    Actors,
    Classes,
    EnvironmentFailure,
    Pose,
    suggest,
)

from .coordinates import planar, transform_at, underside

DROP = {ActorKind.VEHICLE: 0.3, ActorKind.PEDESTRIAN: 1.3, ActorKind.STATIC: 0.0}
"""Metres above the road at which an actor's origin is spawned, as the server refuses one that touches anything."""

BASE_TYPES = {
    "van": ActorClass.VAN,
    "truck": ActorClass.TRUCK,
    "bus": ActorClass.BUS,
    "motorcycle": ActorClass.MOTORBIKE,
    "bicycle": ActorClass.BICYCLE,
}

_OBJECT_TYPES = {
    ActorClass.TRUCK: "truck",
    ActorClass.BUS: "truck",
    ActorClass.MOTORBIKE: "motorcycle",
    ActorClass.BICYCLE: "bike",
}
"""The bridge classes a vehicle by its attribute `object_type`, and calls it a car where that is empty."""


def class_on_server(actor: carla.Actor) -> ActorClass:
    """Of a vehicle or a walker. Some cars have no `base_type`, and the bus has a capital letter."""
    if actor.type_id.startswith("walker."):
        return ActorClass.CHILD if actor.attributes.get("age") == "child" else ActorClass.ADULT
    return BASE_TYPES.get(actor.attributes.get("base_type", "").lower(), ActorClass.CAR)


def find_blueprint(library: carla.BlueprintLibrary, name: str, role: str) -> carla.ActorBlueprint:
    try:
        blueprint = library.find(name)
    except IndexError:
        alike = (known.id for known in library.filter(f"{name.partition('.')[0]}.*"))
        raise EnvironmentFailure(f"the CARLA server has no '{name}'; {suggest(name, alike)}") from None
    blueprint.set_attribute("role_name", role)
    return blueprint


@dataclass(frozen=True)
class Member:
    """The box is kept because each look at an actor's own costs a call."""

    actor: carla.Actor
    kind: ActorKind
    box: carla.BoundingBox
    turn: float = 0.0
    """The yaw of the server's actor against that of its row: a quarter turn for a prop that is modelled sideways."""

    @property
    def size(self) -> tuple[float, float, float]:
        half = self.box.extent
        return (2 * half.y, 2 * half.x, 2 * half.z) if self.turn else (2 * half.x, 2 * half.y, 2 * half.z)


class Cast:
    def __init__(self, world: carla.World) -> None:
        self._world = world
        self.library = world.get_blueprint_library()
        self.members: dict[int, Member] = {}
        self.classes: Classes = {}
        """Frames share it, so a change makes a new one."""
        self._leaving: list[int] = []

    def spawn(self, number: int, kind: ActorKind, blueprint: str, pose: Pose, model: ActorModel | None = None) -> bool:
        """Whether there was room for it."""
        chosen = find_blueprint(self.library, blueprint, f"anticarla_{number}")
        if chosen.has_attribute("object_type") and chosen.get_attribute("object_type").is_modifiable:
            base_type = chosen.get_attribute("base_type").as_str() if chosen.has_attribute("base_type") else ""
            actor_class = model.actor_class if model else BASE_TYPES.get(base_type.lower(), ActorClass.CAR)
            chosen.set_attribute("object_type", _OBJECT_TYPES.get(actor_class, "car"))
        actor = self._world.try_spawn_actor(chosen, transform_at(pose, DROP[kind]))
        if actor is None:
            return False
        member = self.members[number] = Member(actor, kind, actor.bounding_box)
        length, width, _ = member.size
        if model is not None and kind is ActorKind.STATIC and (length - width) * (model.length - model.width) < 0:
            self.members[number] = replace(member, turn=math.pi / 2)
        self.classes = {other: its for other, its in self.classes.items() if other != number}
        if model is not None or kind is not ActorKind.STATIC:
            self.classes = {**self.classes, number: model.actor_class if model else class_on_server(actor)}
        return True

    def remove(self, number: int) -> None:
        if member := self.members.pop(number, None):
            self._leaving.append(member.actor.id)

    def removals(self) -> list[Any]:
        """Commands for just before a tick. The Traffic Manager aborts on an actor that has gone since the last one."""
        leaving, self._leaving = self._leaving, []
        return [carla.command.DestroyActor(actor) for actor in leaving]

    def number_of(self, server_id: int) -> int:
        """0 for scenery, and for whatever else is not ours."""
        return next((number for number, member in self.members.items() if member.actor.id == server_id), 0)

    def rows(self, snapshot: carla.WorldSnapshot) -> Actors:
        rows = []
        for number, member in sorted(self.members.items()):
            # The server and the Traffic Manager take away actors that fall off the map, or are stuck.
            if (state := snapshot.find(member.actor.id)) is None:
                del self.members[number]
                continue
            pose, velocity = underside(state.get_transform(), member.box), planar(state.get_velocity())
            place = (pose.x, pose.y, pose.z, math.remainder(pose.yaw - member.turn, math.tau))
            rows.append((number, member.kind, *place, velocity.real, velocity.imag, *member.size))
        return np.array(rows, ACTOR)
