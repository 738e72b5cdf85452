"""SUMO's vehicles. SUMO has them follow and give way to one another; here they learn of all that it cannot see."""

import math
from collections.abc import Sequence

import libsumo
import numpy as np
from numpy.typing import NDArray

from anticarla_ros.catalogue import usual_model
from anticarla_ros.model import ActorClass, ActorKind, Actors

from .beat import BEAT, SHARES
from .boxes import Boxes, Floats, gaps, moving_actors
from .lane_changes import BEATS_BETWEEN_THOUGHTS, LaneChange, LaneChooser, Surroundings
from .obstacles import Obstacle
from .stopping import AT_THE_LINE, FIRM_BRAKING, LINE_GAP, STANDING, StopLines, can_stop
from .tracks import BRAKING, SPACING, Tracks
from .trips import TOP_SPEED, Router, Trip

_ACCELERATIONS = {  # m/s²
    ActorClass.CAR: 2.6,
    ActorClass.VAN: 2.0,
    ActorClass.TRUCK: 1.3,
    ActorClass.BUS: 1.3,
    ActorClass.BICYCLE: 1.2,
}
_EMERGENCY_BRAKING = 7.5  # m/s²
_REACTION = BEAT / 2 + 0.2  # s; half of the step in which the speed changes, and a margin
_HEADWAY = 0.9  # s
_CAUTION, _TRUST = 1.3, 0.2  # s more at speed: behind the ego or a scripted actor, and behind traffic
_LAST_ROLL = 0.2  # m
_TINY = 1e-6  # spares a division by zero
_STANDSTILL_GAP = 2.0  # m behind an obstacle
_SIDE_GAP = 0.3  # m beside a body
_CLAIM_GAP = 0.6  # m beside a claim
_CLOSING = 0.05  # m; a car that is already too near a body may drive on while it gets no nearer than this
_NEARBY = 7.4  # m, and the car's own length
_PULLING_AWAY = 3.0  # m/s; a car that stands looks as far, or it would stop and start by turns
_JUNCTION_SURROUNDS = 25.0  # m
_BODY_STRIDE, _CLAIM_STRIDE = 2, 4  # rows of a track
_SETTLING = 2.0  # s after the start, and after a lane change, in which a car keeps its lane
_CHANGERS_APART = 30.0  # m, and 2 s; two cars could otherwise take the same gap
_STUCK = 30.0  # s; a car that has stood in a junction for so long leaves the scene
_OBEY_ALL_BUT_BRAKING_LIMIT = 0b11011  # SUMO's speed mode; braking is limited here instead
_ONLY_WHEN_TOLD = 0  # SUMO's lane change mode

VEHICLE_TYPES: list[dict[str, object]] = [
    {
        "id": actor_class.name,
        "vClass": "bicycle" if actor_class is ActorClass.BICYCLE else "passenger",
        "length": usual_model(actor_class).length,
        "width": usual_model(actor_class).width,
        "maxSpeed": TOP_SPEED,
        "desiredMaxSpeed": TOP_SPEED,
        "accel": acceleration,
        "decel": FIRM_BRAKING,
        "tau": _HEADWAY,
        "minGap": _STANDSTILL_GAP,
        "emergencyDecel": _EMERGENCY_BRAKING,
        # No draws of SUMO's own: they share one stream, so that each car would change all the others.
        "sigma": 0,
        "speedDev": 0,
        # A car that cannot stop for a light that has just turned red drives on, instead of halting on the spot.
        "jmDriveAfterRedTime": 0,
    }
    for actor_class, acceleration in _ACCELERATIONS.items()
]


class Cars:
    """All vehicles that drive, cyclists too. Every array has a place for each trip, also once its car has left."""

    def __init__(self, trips: Sequence[Trip], router: Router, ego: Obstacle) -> None:
        self._trips = list(trips)
        self._tracks = Tracks(self._trips)
        self._lines = StopLines(self._trips, router.ways.closing, self._tracks.sight)
        self._chooser = LaneChooser(router)
        self._changes: dict[int, LaneChange] = {}
        self._has_changed = False
        self._beat = 0
        self._settled = [_SETTLING] * len(trips)
        self._last_moved = np.zeros(len(trips))
        self._names = {car: str(trip.actor) for car, trip in enumerate(trips)}
        self._numbers = {trip.actor: car for car, trip in enumerate(trips)}
        self._fields = {"id": np.array([trip.actor for trip in trips])} | {
            name: np.array([getattr(trip.model, name) for trip in trips]) for name in ("length", "width", "height")
        }
        self._present = np.ones(len(trips), bool)
        self._departures = np.array([trip.departure for trip in trips])
        self._distances = self._departures.copy()
        self._orders = np.full(len(trips), -1.0)
        self._stops: Floats = np.full(len(trips), np.inf)
        # The first frame needs the step before it.
        poses = self._tracks.poses(self._departures - np.array([[TOP_SPEED * BEAT], [0.0]]))
        self._centres, self._heights, self._headings = (rows[-1] for rows in poses)
        self._speeds = self._first_speeds(ego)
        self._distances -= self._speeds * BEAT
        for car, trip in enumerate(trips):
            add_car(self._names[car], trip, self._speeds.item(car))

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
        # SUMO may end a slow roll on the spot.
        least = np.minimum(self._speeds**2 / (2 * _EMERGENCY_BRAKING), _LAST_ROLL)
        between = self._distances + _driven(np.maximum(distances - self._distances, least), self._speeds, speeds)
        centres, heights, headings = self._tracks.poses(between)
        if self._has_changed:
            # Smoothing reaches back from a new path, and moves the present place by up to a centimetre.
            centres += (self._centres - centres[0]) * (1 - SHARES)
            self._has_changed = False
        self._distances, self._speeds = between[-1], speeds
        self._centres, self._heights, self._headings = centres[-1], heights[-1], headings[-1]
        actors = moving_actors(ActorKind.VEHICLE, 0, centres, heights, headings)
        for name, values in self._fields.items():
            actors[name] = values
        return actors.compress(self._present, axis=1)

    def look(self, obstacles: Sequence[Obstacle], lights: NDArray[np.uint8]) -> None:
        """Finds where each car must next be able to stop, and tells SUMO how fast it may therefore go."""
        self._beat += 1
        free = self._tracks.free_speeds(self._distances + self._speeds * BEAT)
        if self._beat % BEATS_BETWEEN_THOUGHTS == 0:
            self._remove_the_stuck()
            self._choose_lanes(obstacles, free)
        self._stops = self._lines.places(self._distances.tolist(), self._speeds.tolist(), lights.tolist())
        paces = np.maximum(self._speeds, _PULLING_AWAY)
        reaches = paces * (2 * BEAT + paces / (2 * BRAKING)) + _NEARBY + self._fields["length"]
        for obstacle in obstacles:
            if len(cars := self._within(reaches, obstacle.body)):
                self._keep_clear(cars, reaches[cars].max(), obstacle, _CAUTION)
            if obstacle.claim is not None and len(cars := self._within(reaches, obstacle.claim)):
                self._give_way(cars, reaches[cars].max(), obstacle.claim, obstacle.yields_to)
            if obstacle.goes_before:
                self._wait_at_junctions(reaches, obstacle.goes_before)
        self._mind_the_old_lanes(reaches)
        self._limit_speeds(free)

    def _first_speeds(self, ego: Obstacle) -> Floats:
        """On a fast road a car starts as fast as it may drive behind what is ahead of it. Elsewhere it stands."""
        speeds = np.zeros(len(self._trips))
        rolling = [car for car, trip in enumerate(self._trips) if trip.legs[0].is_fast]
        if not rolling:
            return speeds
        speeds[rolling] = self._tracks.free_speeds(self._departures)[rolling]
        everybody = Boxes(*(column[:, None] for column in self._surroundings([ego], speeds).boxes))
        followers = []
        for car in rolling:
            trip = self._trips[car]
            distances, boxes = self._tracks.ahead(np.array([car]), self._departures, self._tracks.sight, _CLAIM_STRIDE)
            blocked = gaps(boxes, everybody) < _SIDE_GAP
            blocked[car] = False
            ahead = trip.movements(trip.departure, distances[0, -1])
            stops = [entry for entry, way in ahead if any(conflict.gives_way for conflict in way.conflicts)]
            room = min([self._lines.first(car), *stops]) - LINE_GAP - trip.departure
            speeds[car] = min(speeds[car], _safe_speed(room, 0.0))
            rooms = distances[0, blocked.argmax(axis=1)] - trip.departure - 2 * _STANDSTILL_GAP
            followers += [(car, leader, rooms.item(leader)) for leader in blocked.any(axis=1).nonzero()[0].tolist()]
        paces = [*speeds.tolist(), abs(ego.velocity)]
        headings = [*self._headings.tolist(), ego.body.heading]
        for _ in rolling:
            before = paces.copy()
            for car, leader, room in followers:
                leading = paces[leader] * ((headings[leader] / headings[car]).real > 0)
                paces[car] = min(paces[car], _safe_speed(room, leading))
            if paces == before:
                break
        return np.floor(np.array(paces[:-1]) * 10) / 10

    def _limit_speeds(self, free: Floats) -> None:
        room = np.maximum(self._stops - self._distances, 0.0)
        left = np.maximum(room - self._speeds * BEAT / 2, 0.0)
        safe = np.sqrt((BRAKING * _REACTION) ** 2 + 2 * BRAKING * left) - BRAKING * _REACTION
        # Only what a car would otherwise overrun deserves more than firm braking.
        needed = self._speeds**2 / (2 * (room + LINE_GAP))
        slowest = self._speeds - np.clip(needed, FIRM_BRAKING, _EMERGENCY_BRAKING) * BEAT
        orders = np.maximum(np.minimum(safe, free), slowest).round(2)
        for car in ((orders != self._orders) & self._present).nonzero()[0].tolist():
            libsumo.vehicle.setSpeed(self._names[car], orders.item(car))
        self._orders = orders

    def _forget(self, actor: int) -> str | None:
        car = self._numbers.get(actor, -1)
        name = self._names.pop(car, None)
        if name is not None:
            self._present[car] = False
            self._changes.pop(car, None)
            self._lines.forget(car)
        return name

    def _remove_the_stuck(self) -> None:
        """The last resort against gridlock."""
        now = self._beat * BEAT
        self._last_moved[self._speeds > STANDING] = now
        for car in ((self._last_moved < now - _STUCK) & self._present).nonzero()[0].tolist():
            trip = self._trips[car]
            if trip.junction_entry(self._distances.item(car) - AT_THE_LINE) is not None:
                self.remove(trip.actor)

    def _choose_lanes(self, obstacles: Sequence[Obstacle], free: Floats) -> None:
        now, around = self._beat * BEAT, None
        distances, speeds, wanted = self._distances.tolist(), self._speeds.tolist(), free.tolist()
        for car in self._names:
            trip = self._trips[car]
            if now < self._settled[car] or not (
                wishes := self._chooser.wish(trip, distances[car], speeds[car], wanted[car])
            ):
                continue
            apart = (abs(self._centres[other] - self._centres[car]) for other in self._changes)
            if min(apart, default=math.inf) < _CHANGERS_APART + 2 * speeds[car]:
                continue
            around = around or self._surroundings(obstacles, self._speeds)
            if change := self._chooser.change(car, trip, distances[car], wanted[car], wishes, around):
                self._begin(car, change)

    def _begin(self, car: int, change: LaneChange) -> None:
        """For SUMO the car is in its new lane at once."""
        trip, distance = change.trip, self._distances.item(car)
        self._trips[car], self._changes[car], self._settled[car], self._has_changed = trip, change, math.inf, True
        self._lines.renew(car, distance)
        self._tracks.fill(car, distance)
        streets = [str(street) for street, _ in trip.lanes[trip.leg_at(distance) // 2 :]]
        libsumo.vehicle.setRoute(self._names[car], streets)
        libsumo.vehicle.changeLane(self._names[car], change.lane, BEAT)

    def _mind_the_old_lanes(self, reaches: Floats) -> None:
        """While a car changes lane, it keeps behind its old leader, and its old followers keep behind it."""
        for car, change in list(self._changes.items()):
            if self._distances[car] > change.end:
                del self._changes[car]
                self._settled[car] = self._beat * BEAT + _SETTLING
                continue
            behind = (self._centres[car] - self._centres) * self._headings.conjugate()
            follows = (behind.real > 0) & (np.abs(behind) < reaches + self._fields["length"][car]) & self._present
            if len(cars := follows.nonzero()[0]):
                self._keep_clear(cars, reaches[cars].max(), self._as_obstacle(car), _TRUST)
            if change.leader in self._names:
                self._keep_clear(np.array([car]), reaches[car], self._as_obstacle(change.leader), _TRUST)

    def _as_obstacle(self, car: int) -> Obstacle:
        size, heading = (self._tracks.half_lengths[car], self._tracks.half_widths[car]), self._headings.item(car)
        return Obstacle(Boxes(self._centres[car], heading, *size, self._heights[car]), heading * self._speeds.item(car))

    def _surroundings(self, obstacles: Sequence[Obstacle], speeds: Floats) -> Surroundings:
        heights = np.where(self._present, self._heights, np.inf)
        cars = Boxes(self._centres, self._headings, self._tracks.half_lengths, self._tracks.half_widths, heights)
        others = zip(*(obstacle.body for obstacle in obstacles), strict=True)
        velocities = np.append(self._headings * speeds, [obstacle.velocity for obstacle in obstacles])
        return Surroundings(Boxes(*map(np.append, cars, others)), velocities, len(speeds))

    def _within(self, reaches: Floats, boxes: Boxes) -> NDArray[np.intp]:
        nearest = np.abs(self._centres[:, None] - boxes.centre).min(axis=1) - boxes.half_length
        return ((nearest < reaches) & self._present).nonzero()[0]

    def _keep_clear(self, cars: NDArray[np.intp], reach: float, obstacle: Obstacle, caution: float) -> None:
        distances, boxes = self._tracks.ahead(cars, self._distances, reach, _BODY_STRIDE)
        room = gaps(boxes, obstacle.body)
        blocked = room < np.minimum(room[:, :1] - _CLOSING, _SIDE_GAP)
        for row in blocked.any(axis=1).nonzero()[0]:
            car, first = cars[row], blocked[row].argmax()
            # What drives the same way will have moved on by its own braking distance.
            leading = max((obstacle.velocity / boxes.heading[row, first]).real, 0.0)
            moved_on = max(leading**2 / (4 * FIRM_BRAKING), leading * (leading / (2 * BRAKING) - caution))
            self._stops[car] = min(self._stops[car], distances[row, first - 1] - _STANDSTILL_GAP + moved_on)

    def _give_way(self, cars: NDArray[np.intp], reach: float, claim: Boxes, exempt: frozenset[int]) -> None:
        distances, boxes = self._tracks.ahead(cars, self._distances, reach, _CLAIM_STRIDE)
        claimed = (gaps(Boxes(*(column[..., None] for column in boxes)), claim) < _CLAIM_GAP).any(axis=2)
        # A car that is in the claim already does best to drive out of it.
        for row in (claimed.any(axis=1) & ~claimed[:, 0]).nonzero()[0]:
            car = cars[row]
            trip, edge = self._trips[car], distances[row, claimed[row].argmax() - 1]
            if exempt and any(way.index in exempt for _, way in trip.movements(edge - _JUNCTION_SURROUNDS, edge + 10)):
                continue
            entry = trip.junction_entry(edge)
            for stop in (edge,) if entry is None else (entry, edge):
                if can_stop(self._speeds[car], stop - self._distances[car] + SPACING):
                    self._stops[car] = min(self._stops[car], stop - LINE_GAP)
                    break

    def _wait_at_junctions(self, reaches: Floats, movements: frozenset[int]) -> None:
        """Cars whose way is one of these stay out of the junction, if they still can."""
        distances, speeds, ahead = self._distances.tolist(), self._speeds.tolist(), reaches.tolist()
        for car in self._names:
            for entry, way in self._trips[car].movements(distances[car], distances[car] + ahead[car]):
                if way.index in movements and can_stop(speeds[car], entry - distances[car] + SPACING):
                    self._stops[car] = min(self._stops[car], entry - LINE_GAP)


def _driven(distances: Floats, first_speeds: Floats, last_speeds: Floats) -> Floats:
    """Frames x cars: the way that is done within a step, as speed changes evenly. A car may stop before the end."""
    means = (first_speeds + last_speeds) / 2 + _TINY
    shares = np.minimum(SHARES / np.clip(distances / (means * BEAT), _TINY, 1.0), 1.0)
    return distances * shares * (means + (shares - 1) * (last_speeds - first_speeds) / 2) / means


def _safe_speed(room: float, leading: float) -> float:
    """From which a car can follow in comfort what is `room` ahead and drives at `leading`."""
    delay = BRAKING * (_HEADWAY + BEAT)
    return math.sqrt(delay**2 + leading**2 + 2 * BRAKING * max(room, 0.0)) - delay


def add_car(name: str, trip: Trip, speed: float = 0.0) -> None:
    libsumo.route.add(name, [str(street) for street, _ in trip.lanes])
    start = {"departLane": str(trip.lanes[0][1]), "departPos": str(trip.departure), "departSpeed": str(speed)}
    libsumo.vehicle.add(name, name, trip.model.actor_class.name, **start)
    libsumo.vehicle.setSpeedMode(name, _OBEY_ALL_BUT_BRAKING_LIMIT)
    libsumo.vehicle.setLaneChangeMode(name, _ONLY_WHEN_TOLD)
