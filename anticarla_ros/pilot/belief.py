"""What the pilot takes the world to be. Perception fills it in, and planning reads nothing else."""

import math
from dataclasses import dataclass
from typing import Protocol

from anticarla_ros.model import Actors, Ego, LightState, Observation, Quaternion
from anticarla_ros.roads import Signal


class Perception(Protocol):
    def update(self, observation: Observation) -> Ego:
        """Takes in one step's data, and says where the car is."""

    def obstacles(self) -> Actors: ...

    def light(self, signal: Signal) -> LightState: ...

    def visibility(self) -> float:
        """In metres."""


@dataclass(frozen=True, eq=False)
class Belief:
    ego: Ego
    progress: float
    """The distance of the car's centre along the route."""
    obstacles: Actors
    light: LightState
    """Of the next light on the route."""

    @property
    def nose(self) -> float:
        return self.progress + self.ego.body.length / 2


def yaw_and_pitch(orientation: Quaternion) -> tuple[float, float]:
    x, y, z, w = orientation
    sin_pitch = min(max(2 * (w * y - z * x), -1.0), 1.0)
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)), math.asin(sin_pitch)
