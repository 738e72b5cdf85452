"""What the pilot takes the world to be. Perception fills it in, and planning reads nothing else."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import STEP, Actors, Ego, LightState, Observation, Quaternion
from anticarla_ros.roads import Signal

PLANNING_STEPS = 2
"""It steers in each step, and plans in every second one."""
PLANNING_PERIOD = PLANNING_STEPS * STEP


class Perception(Protocol):
    def update(self, observation: Observation) -> Ego:
        """Takes in one step's data, and says where the car is."""

    def obstacles(self) -> Actors: ...

    def light(self, signal: Signal) -> LightState: ...

    def visibility(self) -> float:
        """In metres."""

    def sight(self) -> float:
        """How far ahead of its nose the pilot would detect an obstacle, in metres."""


@dataclass(frozen=True, eq=False)
class Belief:
    ego: Ego
    progress: float
    """The distance of the car's centre along the route."""
    obstacles: Actors
    light: LightState
    """Of the next light on the route."""
    braking: NDArray[np.float64]
    """How hard each obstacle brakes."""
    sight: float = math.inf
    hardest_braking: float = math.inf
    """What the car's own brakes and tyres have been seen to do."""

    @property
    def rear_axle(self) -> float:
        return self.progress - self.ego.body.wheelbase / 2

    @property
    def nose(self) -> float:
        return self.progress + self.ego.body.length / 2


def yaw_and_pitch(orientation: Quaternion) -> tuple[float, float]:
    x, y, z, w = orientation
    sin_pitch = min(max(2 * (w * y - z * x), -1.0), 1.0)
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)), math.asin(sin_pitch)
