"""All that a fault's function may depend on, besides the data."""

import zlib
from dataclasses import dataclass

import numpy as np

from anticarla_ros.model import RATE, Fault, Odometry, Sensor


@dataclass(frozen=True, slots=True)
class FaultStrength:
    """One fault on one target, `age` steps after it began."""

    fault: Fault
    target: str
    seed: int
    age: int
    sensor: Sensor | None = None
    odometry: Odometry | None = None
    """Where the car really is, for faults of the object list."""

    @property
    def severity(self) -> float:
        return self.fault.severity

    @property
    def seconds(self) -> float:
        return self.age / RATE

    def fresh(self) -> np.random.Generator:
        """Random numbers that are new at each step."""
        return self._random(0, self.age)

    def steady(self, epoch: int = 0) -> np.random.Generator:
        """Random numbers that stay the same for as long as `epoch` does."""
        return self._random(1, epoch)

    def _random(self, stream: int, index: int) -> np.random.Generator:
        names = [zlib.crc32(name.encode()) for name in (self.fault.name, self.target)]
        return np.random.default_rng([*names, stream, index, abs(self.seed)])
