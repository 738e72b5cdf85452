"""Where each pedestrian starts and which way they go, drawn so that they are near the ego's route."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from anticarla_ros.model import Ego, Scene
from anticarla_ros.roads import Course, distances_along

from .boxes import Floats
from .draws import Subject, odds_near, pick, stream
from .network import Footpath, Network

_SPEEDS = (1.0, 1.6)  # m/s
_SLOT_SPACING = 3.0  # m
_EGO_CLEARANCE = 3.55  # m, and half of its length


@dataclass(frozen=True)
class Walk:
    """The paths that one pedestrian takes, from `departure` metres along the first."""

    paths: tuple[Footpath, ...]
    departure: float
    speed: float


def plan_walks(network: Network, scene: Scene, course: Course, ego: Ego) -> list[Walk]:
    """As many walks as the scene has pedestrians, or as the town's pavements have room for."""
    slots, points = _slots(network)
    if not slots:
        return []
    odds = odds_near(course, points) * (np.hypot(*(points - (ego.x, ego.y)).T) > _EGO_CLEARANCE + ego.body.length / 2)
    walks = []
    for number in range(min(scene.traffic.pedestrians, int(np.count_nonzero(odds)))):
        random = stream(scene.seed, Subject.WALKER, number)
        slot = pick(random, odds)
        odds[slot] = 0.0
        first, departure = slots[slot]
        speed = random.uniform(*_SPEEDS)
        paths = _wander(network, first, departure + speed * (scene.duration + 1), random)
        walks.append(Walk(tuple(paths), departure, speed))
    return walks


@lru_cache(1)
def _slots(network: Network) -> tuple[list[tuple[Footpath, float]], Floats]:
    """The places on pavements where a pedestrian may start, and their points."""
    slots = []
    points: list[Floats] = [np.empty((0, 2))]
    for path in (path for path in network.paths.values() if not path.is_crossing):
        distances, along = np.arange(1.0, path.length, _SLOT_SPACING), distances_along(path.points)
        slots += [(path, distance) for distance in distances.tolist()]
        points.append(np.column_stack([np.interp(distances, along, axis) for axis in path.points.T[:2]]))
    return slots, np.concatenate(points)


def _wander(network: Network, path: Footpath, length: float, random: np.random.Generator) -> Iterator[Footpath]:
    """Turns back only where there is no other way."""
    while length > 0:
        yield path
        length -= path.length
        ways = network.paths_from[path.end]
        onward = [way for way in ways if way.end != path.start] or ways
        path = onward[random.integers(len(onward))]
