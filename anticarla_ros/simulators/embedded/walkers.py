"""SUMO's pedestrians. They wait at the kerb for a gap, and never step into the side of a vehicle."""

from collections.abc import Iterator
from dataclasses import dataclass

import libsumo
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, ActorKind, Actors
from anticarla_ros.roads import distances_along

from .beat import BEAT, FRAMES_IN_A_BEAT, SHARES
from .boxes import SAME_LEVEL, SIZES, Boxes, Complexes, gaps, moving_actors
from .network import Footpath, Network
from .obstacles import Obstacle, straight_claim
from .walks import Walk

_FIRST_ID = 100_000
_TOP_SPEED = 2.0  # m/s
_LAG = 2 * BEAT  # s by which the visible pedestrian trails SUMO's, which jumps at corners and from stripe to stripe
_TURNING = 3.0  # s/m; how strongly a step's velocity pulls the heading round
_FOR_EVER = 1e6  # s
_ACCEPTED_GAP = 6.0  # s until a vehicle could be at the crossing
_VEHICLE_CLEARANCE = 0.7  # m from a crossing to the end of a vehicle that stands
_MOVING = 0.3  # m/s
_LOOK_AHEAD = 2.5  # m
_SIDE_GAP = 0.15  # m
_ARMS_LENGTH = 0.7  # m
_BESIDE_PARKED = 0.45  # m from the side of a parked vehicle to the middle of somebody who passes it
_SIDESTEP = (2.5, 4.5)  # m from its ends, at which that step is whole, and begins

WALKER_TYPE: dict[str, object] = {
    "id": "walker",
    "vClass": "pedestrian",
    "length": SIZES[ActorKind.PEDESTRIAN][0],
    "width": SIZES[ActorKind.PEDESTRIAN][1],
    "desiredMaxSpeed": _TOP_SPEED,
    "speedDev": 0,
}


@dataclass
class _Walker:
    name: str
    speed: float
    crossing: str = ""
    """The crossing that the pedestrian has set out on."""
    is_held: bool = False


class Walkers:
    """Every array has a place for each walk, also once its pedestrian has left."""

    def __init__(self, network: Network, walks: list[Walk], parked: Actors) -> None:
        self._parked = Boxes.of_actors(parked)
        self._network = network
        self._walkers = {number: _Walker(str(_FIRST_ID + number), walk.speed) for number, walk in enumerate(walks)}
        self._present = np.ones(len(walks), bool)
        self._centres: Complexes = np.zeros(len(walks), np.complex128)
        self._heights: NDArray[np.float64] = np.zeros(len(walks))
        self._has_begun = False
        self._headings = np.array([_direction(walk.paths[0], walk.departure) for walk in walks], np.complex128)
        for walker, walk in zip(self._walkers.values(), walks, strict=True):
            add_walker(walker.name, walk)

    def __len__(self) -> int:
        return len(self._walkers)

    def remove(self, actor: int) -> None:
        if walker := self._walkers.pop(actor - _FIRST_ID, None):
            self._present[actor - _FIRST_ID] = False
            libsumo.person.remove(walker.name)

    def read(self) -> Actors:
        """Frames x pedestrians, over SUMO's latest step."""
        if not self._walkers:
            return np.empty((FRAMES_IN_A_BEAT, 0), ACTOR)
        targets = np.zeros((len(self._present), 3))
        for number, walker in self._walkers.items():
            targets[number] = libsumo.person.getPosition3D(walker.name)
        goals, levels = targets[:, 0] + 1j * self._network.mirror[1] * targets[:, 1], targets[:, 2]
        if len(self._parked.centre):
            goals += self._sidesteps(goals, levels)
        if not self._has_begun:
            self._centres, self._heights, self._has_begun = goals, levels, True
        made = BEAT / np.maximum(np.abs(goals - self._centres) / _TOP_SPEED, _LAG)
        made[[number for number, walker in self._walkers.items() if walker.is_held]] = 0.0
        strides = (goals - self._centres) * made
        centres = self._centres + SHARES * strides
        heights = self._heights + SHARES * (levels - self._heights) * made
        headings = self._headings * np.exp(1j * SHARES * np.angle(1 + _TURNING * strides / BEAT / self._headings))
        self._centres, self._heights, self._headings = centres[-1], heights[-1], headings[-1]
        actors = moving_actors(ActorKind.PEDESTRIAN, _FIRST_ID, centres, heights, headings)
        return actors.compress(self._present, axis=1)

    def obstacles(self) -> Iterator[Obstacle]:
        """Those who are crossing. One who has had to pause still claims the way on."""
        for number, walker in self._walkers.items():
            if walker.crossing:
                heading = self._headings.item(number)
                body = Boxes.of_kind(
                    ActorKind.PEDESTRIAN, self._centres.item(number), heading, self._heights.item(number)
                )
                yield Obstacle(body, 0j, straight_claim(body, heading * walker.speed))

    def look(self, vehicles: Boxes, velocities: Complexes) -> None:
        """Holds those who have no gap to cross in or have a vehicle in their way. The last vehicle is the ego."""
        hindered = self._hindered(vehicles, velocities).tolist()
        for number, walker in self._walkers.items():
            path = self._network.paths[libsumo.person.getRoadID(walker.name)]
            if walker.crossing != path.name:
                walker.crossing = path.name if path.is_crossing and _has_gap(path, vehicles, velocities) else ""
            is_held = hindered[number] or (path.is_crossing and not walker.crossing)
            if is_held != walker.is_held:
                walker.is_held = is_held
                libsumo.person.setSpeed(walker.name, 0.0 if is_held else walker.speed)

    def _sidesteps(self, goals: Complexes, levels: NDArray[np.float64]) -> Complexes:
        """People walk round a vehicle that is parked on the kerb, on the side away from the road."""
        parked, side = self._parked, self._network.road_map.kerb_side
        local = (goals[:, None] - parked.centre) * parked.heading.conjugate()
        room = parked.half_width + _BESIDE_PARKED
        is_near = (np.abs(local.imag) < room) & (np.abs(levels[:, None] - parked.z) < SAME_LEVEL)
        shares = np.interp(np.abs(local.real) - parked.half_length, _SIDESTEP, (1.0, 0.0))
        steps = (room - side * local.imag) * shares * is_near
        return np.asarray(steps.max(axis=1) * parked.heading[steps.argmax(axis=1)] * side * 1j)

    def _hindered(self, vehicles: Boxes, velocities: Complexes) -> NDArray[np.bool_]:
        centres, headings = self._centres[:, None], self._headings[:, None]
        bodies = Boxes.of_kind(ActorKind.PEDESTRIAN, centres, headings, self._heights[:, None])
        ahead = bodies._replace(centre=centres + headings * _LOOK_AHEAD / 2, half_length=_LOOK_AHEAD / 2)
        in_the_way = gaps(ahead, vehicles) < _SIDE_GAP
        if in_the_way.any():
            # A car that has stopped this near waits for the pedestrian, who must not wait for it in turn.
            is_waiting = (gaps(bodies, vehicles) < _ARMS_LENGTH) & (np.abs(velocities) < _MOVING)
            in_the_way[:, :-1] &= ~is_waiting[:, :-1]
        return in_the_way.any(axis=1)


def _has_gap(crossing: Footpath, vehicles: Boxes, velocities: Complexes) -> bool:
    start, end = (complex(x, y) for x, y, _ in crossing.points[[0, -1]].tolist())
    shares = np.clip(((vehicles.centre - start) / (end - start)).real, 0.0, 1.0)
    to_crossing = start + shares * (end - start) - vehicles.centre
    speeds = np.abs(velocities)
    is_coming = ((to_crossing * velocities.conjugate()).real > 0) & (speeds > _MOVING)
    clearance = _VEHICLE_CLEARANCE + vehicles.half_length
    is_near = np.abs(to_crossing) < clearance + is_coming * (speeds + _TOP_SPEED) * _ACCEPTED_GAP
    return not (is_near & (np.abs(vehicles.z - crossing.points[0, 2]) < SAME_LEVEL)).any()


def _direction(path: Footpath, distance: float) -> complex:
    index = min(max(int(distances_along(path.points).searchsorted(distance)), 1), len(path.points) - 1)
    x, y, _ = path.points[index] - path.points[index - 1]
    return complex(np.exp(1j * np.arctan2(y, x)))


def add_walker(name: str, walk: Walk) -> None:
    libsumo.person.add(name, walk.paths[0].name, walk.departure, typeID="walker")
    libsumo.person.appendWalkingStage(name, [path.name for path in walk.paths], walk.paths[-1].length, speed=walk.speed)
    # Whoever does reach the end stays there, rather than vanish.
    libsumo.person.appendWaitingStage(name, _FOR_EVER)
