"""What road users and obstacles are: their classes, and the models of the catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias


class ActorKind(IntEnum):
    VEHICLE = 0
    PEDESTRIAN = 1
    STATIC = 2


class ActorClass(IntEnum):
    """What an actor is, more exactly than its `ActorKind` says."""

    CAR = 0
    VAN = 1
    TRUCK = 2
    BUS = 3
    MOTORBIKE = 4
    BICYCLE = 5
    ADULT = 6
    CHILD = 7
    ANIMAL = 8
    CONE = 9
    BARRIER = 10
    DEBRIS = 11

    @property
    def kind(self) -> ActorKind:
        if self <= ActorClass.BICYCLE:
            return ActorKind.VEHICLE
        return ActorKind.PEDESTRIAN if self <= ActorClass.ANIMAL else ActorKind.STATIC

    @property
    def is_vulnerable(self) -> bool:
        """Whether it is a vulnerable road user: a person with no car around them."""
        return ActorClass.MOTORBIKE <= self <= ActorClass.CHILD


Classes: TypeAlias = Mapping[int, ActorClass]
"""By actor id. It may leave out cars and adults, so read it with `class_of`."""

_USUAL = {
    ActorKind.VEHICLE: ActorClass.CAR,
    ActorKind.PEDESTRIAN: ActorClass.ADULT,
    ActorKind.STATIC: ActorClass.DEBRIS,
}


def class_of(classes: Classes, actor: int, kind: int) -> ActorClass:
    """The class of the actor with that id and `ActorKind`."""
    return classes.get(actor, _USUAL[ActorKind(kind)])


@dataclass(frozen=True)
class ActorModel:
    """A row of the catalogue. A scene carries the rows that it uses, so no process needs the user's file."""

    name: str
    actor_class: ActorClass
    length: float
    width: float
    height: float
    max_speed: float = 70.0
    max_acceleration: float = 10.0
    max_deceleration: float = 12.0
    look: str = ""
    """The shape that the embedded sensors see. Empty for the usual shape of its class."""
    blueprint: str = ""
    """CARLA's."""
