"""What all the sensors of one test share."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Sensor

from .atmosphere import Atmosphere
from .lighting import Lighting
from .world import TownMesh

GRAIN = 2**16


@dataclass(frozen=True)
class Surroundings:
    world: TownMesh
    air: Atmosphere
    seed: int

    @cached_property
    def lighting(self) -> Lighting:
        return Lighting(self.air)

    @cached_property
    def grain(self) -> NDArray[Any]:
        """A stock of pixel noise, of which each row takes a random stretch. Drawing it anew would double the cost."""
        return self.lighting.noise * np.random.default_rng(abs(self.seed)).standard_normal(GRAIN, np.float32)

    def random(self, sensor: Sensor, step: int) -> np.random.Generator:
        """Each reading has its own stream, so that reading one sensor never changes another."""
        return np.random.default_rng([zlib.crc32(sensor.id.encode()), step, abs(self.seed)])
