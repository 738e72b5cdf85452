"""A second family of failure landscapes, unlike the boxes wherever a sampler might lean on them.

Regions are tilted ellipsoids, bananas, rings and corners, bounded in one to five of 5 to 14 parameters, and some
exist for only a few options of a choice. Inside, the margin is flat: minus a score. Outside, it is noisy, rises
along a curve of the region's own, and ends on a sloping background. Decoys come near to failing and never do.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from landscapes.boxes import Floats, Outcome, Parameter, Value

SHAPES = ("ellipsoid", "banana", "ring", "corner")
_CALIBRATION_POINTS = 40_000
_RING_RADIUS = 0.18


@dataclass(frozen=True, eq=False)
class Region:
    """The points whose `distance` is under `level`. A decoy has a `floor` above zero."""

    shape: str
    axes: Floats
    centre: Floats
    frame: Floats
    gate: tuple[int, float, float] | None
    reach: float
    power: float
    score: float
    floor: float = 0.0
    level: float = 0.0

    def distance(self, points: Floats) -> Floats:
        offsets = points[:, self.axes] - self.centre
        local = offsets @ self.frame
        if self.shape == "banana":
            local[:, 0] = 1.5 * (local[:, 0] - 3 * local[:, -1] ** 2)
            local[:, -1] *= 0.5
        distance = np.linalg.norm(local, axis=1)
        if self.shape == "ring":
            distance = np.hypot(
                np.linalg.norm(local[:, :2], axis=1) - _RING_RADIUS, np.linalg.norm(local[:, 2:], axis=1)
            )
        if self.shape == "corner":
            extremity = np.where(self.centre > 0.5, points[:, self.axes], 1 - points[:, self.axes])
            distance = 1 - extremity.prod(axis=1) ** (1 / len(self.axes))
        if self.gate:
            axis, low, high = self.gate
            distance = np.where((low < points[:, axis]) & (points[:, axis] < high), distance, np.inf)
        return distance


@dataclass(frozen=True, eq=False)
class Landscape:
    seed: int
    parameters: tuple[Parameter, ...]
    regions: tuple[Region, ...]
    decoys: tuple[Region, ...]
    slope: Floats
    noise: float
    unit: float

    def evaluate(self, params: Mapping[str, Value]) -> Outcome:
        """The noise is seeded by the point. It also blurs each region's edge, as traffic does."""
        point = np.array([parameter.to_unit(params[parameter.name]) for parameter in self.parameters])
        rng = np.random.default_rng([self.seed, *np.round(point * 2**32).astype(np.int64)])
        margin = 1 + self.slope @ (point - 0.5)
        for index, region in enumerate(self.regions + self.decoys):
            gap = (region.distance(point[None])[0] - region.level) / region.reach + rng.normal(0, self.noise / 2)
            if gap < 0 and not region.floor:
                return Outcome(-region.score, True, index)
            margin = min(margin, region.floor + max(gap, 0) ** region.power)
        return Outcome(self.unit * abs(float(margin + rng.normal(0, self.noise))), False, None)


def make(seed: int) -> Landscape:
    """4 to 8 regions, which together hold 1 to 3% of the space, and 1 to 3 decoys."""
    rng = np.random.default_rng([2, seed])
    parameters = (
        *(Parameter(f"number_{n}", "continuous", -10.0 * n, 5.0 + n) for n in range(rng.integers(3, 11))),
        *(Parameter(f"count_{n}", "integer", 0, int(rng.integers(10, 40))) for n in range(rng.integers(1, 3))),
        *(
            Parameter(f"kind_{n}", "categorical", choices=tuple("abcde"[: rng.integers(2, 6)]))
            for n in range(rng.integers(1, 3))
        ),
    )
    points = rng.random((_CALIBRATION_POINTS, len(parameters)))
    shares = np.geomspace(8.0, 1.0, rng.integers(4, 9))
    volumes = shares / shares.sum() * rng.uniform(0.01, 0.03)
    regions = tuple(_region(rng, parameters, points, volume) for volume in volumes)
    decoys = tuple(
        replace(_region(rng, parameters, points, volumes[0]), floor=rng.uniform(0.05, 0.4))
        for _ in range(rng.integers(1, 4))
    )
    slope = rng.normal(0, 0.1, len(parameters))
    return Landscape(seed, parameters, regions, decoys, slope, rng.uniform(0.02, 0.1), 10 ** rng.uniform(-0.5, 1))


def _region(rng: np.random.Generator, parameters: tuple[Parameter, ...], points: Floats, volume: float) -> Region:
    numbers = [axis for axis, parameter in enumerate(parameters) if not parameter.choices]
    count = min(rng.choice([1, 2, 3, 4, 5], p=[0.05, 0.3, 0.35, 0.2, 0.1]), len(numbers))
    # Along one parameter alone, a region would fall between two whole numbers.
    axes = rng.choice(numbers, count, replace=False) if count > 1 else np.array([0])
    gate = None
    if rng.random() < 0.35:
        axis = int(rng.integers(len(numbers), len(parameters)))
        levels = parameters[axis].levels
        options = rng.integers(1, max(2, levels - 1))
        first = rng.integers(levels - options + 1)
        gate = (axis, first / levels, (first + options) / levels)
    region = Region(
        shape=str(rng.choice(SHAPES)) if count > 1 else "corner",
        axes=axes,
        centre=rng.uniform(0.1, 0.9, count),
        frame=np.linalg.qr(rng.normal(size=(count, count)))[0] * np.exp(rng.uniform(-0.5, 0.5, count)),
        gate=gate,
        reach=rng.uniform(0.1, 0.3),
        power=2 ** rng.uniform(-0.7, 0.7),
        score=float(rng.choice([0.4, 0.6, 0.7, 1.0])),
    )
    return replace(region, level=float(np.sort(region.distance(points))[int(volume * len(points))]))
