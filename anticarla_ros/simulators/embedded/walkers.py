"""SUMO's pedestrians. They wait at the kerb for a gap, and never step into the side of a vehicle."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import libsumo
import numpy as np

from anticarla_ros.model import STEP, ActorKind, Actors, Ego, Scene
from anticarla_ros.roads import Course, distances_along

from .boxes import SAME_LEVEL, SIZES, Boxes, Complexes, Floats, blank_actors, gaps, set_motion
from .draws import Subject, odds_near, pick, stream
from .network import Network, Path

_FIRST_ID = 100_000
_SPEEDS = (1.0, 1.6)  # m/s
_TOP_SPEED = 2.0  # m/s
_LAG = 0.4  # s by which the visible pedestrian trails SUMO's, which jumps at corners and from stripe to stripe
_TURNING = 0.25  # the share of the way to a new heading that one step makes
_SLOT_SPACING = 3.0  # m
_EGO_CLEARANCE = 6.0  # m
_ACCEPTED_GAP = 6.0  # s until a vehicle could be at the crossing
_VEHICLE_CLEARANCE = 3.0  # m from a crossing to the middle of a vehicle that stands
_MOVING = 0.3  # m/s
_LOOK_AHEAD = 2.2  # m
_SIDE_GAP = 0.15  # m

WALKER_TYPE = {
    "id": "walker",
    "vClass": "pedestrian",
    "length": SIZES[ActorKind.PEDESTRIAN][0],
    "width": SIZES[ActorKind.PEDESTRIAN][1],
    "desiredMaxSpeed": _TOP_SPEED,
    "speedDev": 0,
}


@dataclass(frozen=True)
class Walk:
    """The paths that one pedestrian takes, from `departure` metres along the first."""

    paths: tuple[Path, ...]
    departure: float
    speed: float


@dataclass
class _Walker:
    name: str
    speed: float
    crossing: str = ""
    """The crossing that the pedestrian has set out on."""
    is_held: bool = False


class Walkers:
    """Every array has a place for each walk, also once its pedestrian has left."""

    def __init__(self, network: Network, walks: list[Walk]) -> None:
        self._network = network
        self._actors = blank_actors(ActorKind.PEDESTRIAN, range(_FIRST_ID, _FIRST_ID + len(walks)))
        self._walkers = {number: _Walker(str(_FIRST_ID + number), walk.speed) for number, walk in enumerate(walks)}
        self._present = np.ones(len(walks), bool)
        self._on_road = np.zeros(len(walks), bool)
        self._points: Floats | None = None
        self._headings = np.array([_direction(walk.paths[0], walk.departure) for walk in walks], np.complex128)
        for walker, walk in zip(self._walkers.values(), walks, strict=True):
            libsumo.person.add(walker.name, walk.paths[0].name, walk.departure, typeID="walker")
            libsumo.person.appendWalkingStage(
                walker.name, [path.name for path in walk.paths], walk.paths[-1].length, speed=walk.speed
            )
            # Whoever does reach the end stays there, rather than vanish.
            libsumo.person.appendWaitingStage(walker.name, 1e6)

    def remove(self, actor: int) -> None:
        if walker := self._walkers.pop(actor - _FIRST_ID, None):
            self._present[actor - _FIRST_ID] = self._on_road[actor - _FIRST_ID] = False
            libsumo.person.remove(walker.name)

    def read(self) -> Actors:
        """The pedestrians after SUMO's latest step."""
        if not self._walkers:
            return self._actors[:0]
        targets = np.zeros((len(self._present), 3))
        targets[self._present] = [libsumo.person.getPosition3D(walker.name) for walker in self._walkers.values()]
        points = targets if self._points is None else self._points
        rates = (targets - points) / _LAG
        velocities = rates[:, 0] + 1j * rates[:, 1]
        kept = _TOP_SPEED / np.maximum(np.abs(velocities), _TOP_SPEED)
        velocities *= kept
        self._points = points = points + rates * (kept * STEP)[:, None]
        self._headings = np.exp(1j * np.angle(self._headings + _TURNING * velocities))
        set_motion(self._actors, points[:, 0] + 1j * points[:, 1], points[:, 2], self._headings, velocities)
        return self._actors[self._present]

    def on_road(self) -> Actors:
        return self._actors[self._on_road]

    def look(self, vehicles: Boxes, velocities: Complexes) -> None:
        """Holds those who have no gap to cross in or have a vehicle in their way, and lets the others go."""
        hindered = self._hindered(vehicles).tolist()
        for number, walker in self._walkers.items():
            path = self._network.paths[libsumo.person.getRoadID(walker.name)]
            if not path.is_crossing:
                walker.crossing = ""
            elif walker.crossing != path.name and _has_gap(path, vehicles, velocities):
                walker.crossing = path.name
            self._on_road[number] = walker.crossing == path.name
            is_held = hindered[number] or (path.is_crossing and walker.crossing != path.name)
            if is_held != walker.is_held:
                walker.is_held = is_held
                libsumo.person.setSpeed(walker.name, 0.0 if is_held else walker.speed)

    def _hindered(self, vehicles: Boxes) -> Floats:
        bodies = Boxes.of_actors(self._actors[:, None])
        ahead = bodies._replace(centre=bodies.centre + bodies.heading * _LOOK_AHEAD / 2, half_length=_LOOK_AHEAD / 2)
        return (gaps(ahead, vehicles) < _SIDE_GAP).any(axis=1)


def _has_gap(crossing: Path, vehicles: Boxes, velocities: Complexes) -> bool:
    start, end = (complex(x, y) for x, y, _ in crossing.points[[0, -1]].tolist())
    shares = np.clip(((vehicles.centre - start) / (end - start)).real, 0.0, 1.0)
    to_crossing = start + shares * (end - start) - vehicles.centre
    speeds = np.abs(velocities)
    is_coming = ((to_crossing * velocities.conjugate()).real > 0) & (speeds > _MOVING)
    is_near = np.abs(to_crossing) < _VEHICLE_CLEARANCE + is_coming * (speeds + _TOP_SPEED) * _ACCEPTED_GAP
    return not (is_near & (np.abs(vehicles.z - crossing.points[0, 2]) < SAME_LEVEL)).any()


def _direction(path: Path, distance: float) -> complex:
    index = min(max(int(distances_along(path.points).searchsorted(distance)), 1), len(path.points) - 1)
    return complex(*(path.points[index, :2] - path.points[index - 1, :2]))


def plan_walks(network: Network, scene: Scene, course: Course, ego: Ego) -> list[Walk]:
    """As many walks as the scene has pedestrians, or as the town's pavements have room for."""
    slots, points = _slots(network)
    if not slots:
        return []
    odds = odds_near(course, points) * (np.hypot(*(points - (ego.x, ego.y)).T) > _EGO_CLEARANCE)
    walks = []
    for number in range(min(scene.traffic.pedestrians, np.count_nonzero(odds))):
        random = stream(scene.seed, Subject.WALKER, number)
        slot = pick(random, odds)
        odds[slot] = 0.0
        first, departure = slots[slot]
        speed = random.uniform(*_SPEEDS)
        paths = _wander(network, first, departure + speed * (scene.duration + 1), random)
        walks.append(Walk(tuple(paths), departure, speed))
    return walks


@lru_cache(1)
def _slots(network: Network) -> tuple[list[tuple[Path, float]], Floats]:
    """The places on pavements where a pedestrian may start, and their points."""
    slots, points = [], [np.empty((0, 2))]
    for path in (path for path in network.paths.values() if not path.is_crossing):
        distances, along = np.arange(1.0, path.length, _SLOT_SPACING), distances_along(path.points)
        slots += [(path, distance) for distance in distances.tolist()]
        points.append(np.column_stack([np.interp(distances, along, axis) for axis in path.points.T[:2]]))
    return slots, np.concatenate(points)


def _wander(network: Network, path: Path, length: float, random: np.random.Generator) -> Iterator[Path]:
    """Turns back only where there is no other way."""
    while length > 0:
        yield path
        length -= path.length
        ways = network.paths_from[path.end]
        onward = [way for way in ways if way.end != path.start] or ways
        path = onward[random.integers(len(onward))]
