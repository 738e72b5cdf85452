"""A town, and a way through it."""

import hashlib
import zlib
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property


@dataclass(frozen=True)
class Town:
    """An OpenDRIVE map. It travels compressed inside each scene, so no process needs the user's file."""

    name: str
    packed: bytes = field(repr=False)

    @classmethod
    def from_opendrive(cls, name: str, opendrive: str) -> "Town":
        return cls(name, zlib.compress(opendrive.encode()))

    @property
    def opendrive(self) -> str:
        return zlib.decompress(self.packed).decode()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.packed).hexdigest()


@dataclass(frozen=True, slots=True)
class Pose:
    x: float
    y: float
    z: float = 0.0
    yaw: float = 0.0


class Manoeuvre(IntEnum):
    """The Leaderboard's road options, with its numbers."""

    LEFT = 1
    RIGHT = 2
    STRAIGHT = 3
    FOLLOW_LANE = 4
    CHANGE_LEFT = 5
    CHANGE_RIGHT = 6


@dataclass(frozen=True, slots=True)
class Waypoint:
    x: float
    y: float
    z: float
    yaw: float
    manoeuvre: Manoeuvre = Manoeuvre.FOLLOW_LANE


@dataclass(frozen=True)
class Route:
    """Waypoints about a metre apart, from the start to the goal."""

    name: str
    waypoints: tuple[Waypoint, ...] = field(repr=False)
