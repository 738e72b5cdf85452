"""SUMO's cars. SUMO has them follow and give way to one another; here they learn of all that it cannot see."""

from collections import deque
from collections.abc import Sequence

import libsumo
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import HAZARD_IDS, ActorKind, Actors, LightState

from .beat import BEAT, SHARES
from .boxes import SIZES, Boxes, Floats, gaps, moving_actors
from .obstacles import Obstacle
from .tracks import BRAKING, SPACING, Tracks
from .trips import TOP_SPEED, Trip

_FIRST_ID = HAZARD_IDS.stop
_ACCELERATION = 2.6  # m/s²
_FIRM_BRAKING = 4.5  # m/s², the hardest with which a driver gives way or stops for a light
_EMERGENCY_BRAKING = 7.5  # m/s²
_REACTION = BEAT / 2 + 0.2  # s; half of the step in which the speed changes, and a margin
_HEADWAY = 0.9  # s
_STANDING = 0.1  # m/s
_TINY = 1e-6  # spares a division by zero
_LINE_GAP = 1.0  # m short of a stop line
_AT_THE_LINE = 0.5  # m
_STANDSTILL_GAP = 2.0  # m behind an obstacle
_SIDE_GAP = 0.3  # m beside a body
_CLAIM_GAP = 0.6  # m beside a claim
_CLOSING = 0.05  # m; a car that is already too near a body may drive on while it gets no nearer than this
_NEARBY = 12.0  # m
_BODY_STRIDE, _CLAIM_STRIDE = 2, 4  # rows of a track
_OBEY_ALL_BUT_BRAKING_LIMIT = 0b11011  # SUMO's speed mode; braking is limited here instead
_KEEP_LANE = 0  # SUMO's lane change mode

CAR_TYPE = {
    "id": "car",
    "length": SIZES[ActorKind.VEHICLE][0],
    "width": SIZES[ActorKind.VEHICLE][1],
    "maxSpeed": TOP_SPEED,
    "accel": _ACCELERATION,
    "decel": _FIRM_BRAKING,
    "tau": _HEADWAY,
    "minGap": _STANDSTILL_GAP,
    "emergencyDecel": _EMERGENCY_BRAKING,
    # No draws of SUMO's own: they share one stream, so that each car would change all the others.
    "sigma": 0,
    "speedDev": 0,
    # A car that cannot stop for a light that has just turned red drives on, instead of halting on the spot.
    "jmDriveAfterRedTime": 0,
}


class Cars:
    """Every array has a place for each trip, also once its car has left."""

    def __init__(self, trips: Sequence[Trip]) -> None:
        self._trips = trips
        self._tracks = Tracks(trips)
        self._names = {car: str(_FIRST_ID + car) for car in range(len(trips))}
        self._present = np.ones(len(trips), bool)
        self._departures = np.array([trip.departure for trip in trips])
        self._distances = self._departures.copy()
        self._speeds = np.zeros(len(trips))
        self._orders = np.full(len(trips), -1.0)
        self._stops: Floats = np.full(len(trips), np.inf)
        self._halts = [deque(trip.halts()) for trip in trips]
        self._centres = np.zeros(len(trips), np.complex128)
        for car, trip in enumerate(trips):
            add_car(self._names[car], trip)

    def remove(self, actor: int) -> None:
        if (name := self._forget(actor)) is not None:
            libsumo.vehicle.remove(name)

    def read(self) -> Actors:
        """Frames x cars, over SUMO's latest step."""
        for name in libsumo.simulation.getArrivedIDList():
            self._forget(int(name))
        distances, speeds = self._distances.copy(), np.zeros(len(self._trips))
        distances[self._present] = list(map(libsumo.vehicle.getDistance, self._names.values()))
        distances[self._present] += self._departures[self._present]
        speeds[self._present] = list(map(libsumo.vehicle.getSpeed, self._names.values()))
        between = self._distances + _driven(np.maximum(distances - self._distances, 0.0), self._speeds, speeds)
        centres, heights, headings = self._tracks.poses(between)
        self._distances, self._speeds, self._centres = between[-1], speeds, centres[-1]
        return moving_actors(ActorKind.VEHICLE, _FIRST_ID, centres, heights, headings).compress(self._present, axis=1)

    def look(self, obstacles: Sequence[Obstacle], lights: NDArray[np.uint8]) -> None:
        """Finds where each car must next be able to stop, and tells SUMO how fast it may therefore go."""
        states = lights.tolist()
        motions = enumerate(zip(self._distances.tolist(), self._speeds.tolist(), strict=True))
        self._stops = np.array([self._stop_line(car, distance, speed, states) for car, (distance, speed) in motions])
        reaches = self._speeds * (2 * BEAT + self._speeds / (2 * BRAKING)) + _NEARBY
        for obstacle in obstacles:
            if len(cars := self._within(reaches, obstacle.body)):
                self._keep_clear(cars, reaches[cars].max(), obstacle)
            if obstacle.claim is not None and len(cars := self._within(reaches, obstacle.claim)):
                self._give_way(cars, reaches[cars].max(), obstacle.claim)
        self._limit_speeds()

    def _limit_speeds(self) -> None:
        room = np.maximum(self._stops - self._distances, 0.0)
        left = np.maximum(room - self._speeds * BEAT / 2, 0.0)
        safe = np.sqrt((BRAKING * _REACTION) ** 2 + 2 * BRAKING * left) - BRAKING * _REACTION
        # Only what a car would otherwise overrun deserves more than firm braking.
        needed = self._speeds**2 / (2 * (room + _LINE_GAP))
        slowest = self._speeds - np.clip(needed, _FIRM_BRAKING, _EMERGENCY_BRAKING) * BEAT
        free = self._tracks.free_speeds(self._distances + self._speeds * BEAT)
        orders = np.maximum(np.minimum(safe, free), slowest).round(2)
        for car in ((orders != self._orders) & self._present).nonzero()[0].tolist():
            libsumo.vehicle.setSpeed(self._names[car], orders.item(car))
        self._orders = orders

    def _forget(self, actor: int) -> str | None:
        name = self._names.pop(actor - _FIRST_ID, None)
        if name is not None:
            self._present[actor - _FIRST_ID] = False
        return name

    def _stop_line(self, car: int, distance: float, speed: float, lights: list[int]) -> float:
        halts = self._halts[car]
        while halts and (halts[0].distance < distance or _has_stopped_at_sign(*halts[0], distance, speed)):
            halts.popleft()
        for line, light in halts:
            must_stop = light is None or (
                lights[light] in (LightState.RED, LightState.YELLOW) and _can_stop(speed, line - distance)
            )
            if must_stop or line - distance > TOP_SPEED**2 / BRAKING:
                return line - _LINE_GAP
        return np.inf

    def _within(self, reaches: Floats, boxes: Boxes) -> NDArray[np.intp]:
        nearest = np.abs(self._centres[:, None] - boxes.centre).min(axis=1) - boxes.half_length
        return ((nearest < reaches) & self._present).nonzero()[0]

    def _keep_clear(self, cars: NDArray[np.intp], reach: float, obstacle: Obstacle) -> None:
        distances, boxes = self._tracks.ahead(cars, self._distances, reach, _BODY_STRIDE)
        room = gaps(boxes, obstacle.body)
        blocked = room < np.minimum(room[:, :1] - _CLOSING, _SIDE_GAP)
        for row in blocked.any(axis=1).nonzero()[0]:
            car, first = cars[row], blocked[row].argmax()
            # What drives the same way will have moved on by its own braking distance.
            leading = max((obstacle.velocity / boxes.heading[row, first]).real, 0.0)
            stop = distances[row, first - 1] - _STANDSTILL_GAP + leading**2 / (4 * _FIRM_BRAKING)
            self._stops[car] = min(self._stops[car], stop)

    def _give_way(self, cars: NDArray[np.intp], reach: float, claim: Boxes) -> None:
        distances, boxes = self._tracks.ahead(cars, self._distances, reach, _CLAIM_STRIDE)
        columns = boxes._replace(centre=boxes.centre[..., None], heading=boxes.heading[..., None], z=boxes.z[..., None])
        claimed = (gaps(columns, claim) < _CLAIM_GAP).any(axis=2)
        # A car that is in the claim already does best to drive out of it.
        for row in (claimed.any(axis=1) & ~claimed[:, 0]).nonzero()[0]:
            car = cars[row]
            edge = distances[row, claimed[row].argmax() - 1]
            entry = self._trips[car].junction_entry(edge)
            for stop in (edge,) if entry is None else (entry, edge):
                if _can_stop(self._speeds[car], stop - self._distances[car] + SPACING):
                    self._stops[car] = min(self._stops[car], stop - _LINE_GAP)
                    break


def _driven(distances: Floats, first_speeds: Floats, last_speeds: Floats) -> Floats:
    """Frames x cars: the way that is done within a step, as speed changes evenly. A car may stop before the end."""
    means = (first_speeds + last_speeds) / 2 + _TINY
    shares = np.minimum(SHARES / np.clip(distances / (means * BEAT), _TINY, 1.0), 1.0)
    return distances * shares * (means + (shares - 1) * (last_speeds - first_speeds) / 2) / means


def _can_stop(speed: float, room: float) -> bool:
    return speed**2 <= 2 * _FIRM_BRAKING * room


def _has_stopped_at_sign(line: float, light: int | None, distance: float, speed: float) -> bool:
    return light is None and speed < _STANDING and line - distance < _LINE_GAP + _AT_THE_LINE


def add_car(name: str, trip: Trip) -> None:
    libsumo.route.add(name, [str(street) for street, _ in trip.lanes])
    libsumo.vehicle.add(name, name, "car", departLane=str(trip.lanes[0][1]), departPos=str(trip.departure))
    libsumo.vehicle.setSpeedMode(name, _OBEY_ALL_BUT_BRAKING_LIMIT)
    libsumo.vehicle.setLaneChangeMode(name, _KEEP_LANE)
