"""Where each vehicle starts and which way it goes, drawn so that the traffic stays around the ego's route."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.catalogue import usual_model
from anticarla_ros.model import HAZARD_IDS, ActorClass, ActorModel, Ego, Scene
from anticarla_ros.roads import Course, Movement

from .boxes import SAME_LEVEL, Floats
from .draws import Subject, odds_near, pick, stream
from .network import NARROWEST_LANE, Halt, Leg, Network, Ways
from .streets import LaneId

TOP_SPEED = 38.0  # m/s; it stands in for the limit where a map has none
FIRST_CAR, FIRST_CYCLIST = HAZARD_IDS.stop, 50_000

_HEAVY = {ActorClass.VAN: 0.5, ActorClass.TRUCK: 0.35, ActorClass.BUS: 0.15}  # shares of the heavy vehicles
_TOP_SPEEDS = {ActorClass.VAN: 33.0, ActorClass.TRUCK: 25.0, ActorClass.BUS: 27.5}  # m/s
_CYCLING_SPEEDS = (4.0, 6.5)  # m/s
_PACES = (0.8, 1.0)  # shares of the speed limit
_SLOT_SPACING = 9.0  # m
_USUAL_LENGTH = 4.6  # m
_END_CLEARANCE = 1.5  # m between a vehicle that starts and the ends of its street
_STANDING_GAP, _ROLLING_GAP = 2.0, 30.0  # m between two vehicles that start
_EGO_CLEARANCE = 7.25  # m from the ego to a vehicle, were they in line
_ROUTE_CLEARANCE = 2.1  # m beside the ego's body, on the stretch of route on which it could not yet stop
_EGO_REACTION = 2.0  # s
_EGO_BRAKING = 3.0  # m/s²
_SLOWEST_ROLLING = 0.6  # of the limit
_CROWDING = 0.6  # what each car leaves of the odds of its lane, so that queues stay within one green phase
_DEAD_END_ODDS = 1e-6
_UNLIKELY = 1e-3
_NEAR_ODDS = 0.1  # those of a lane about 100 m from the route
_RING_MEMORY = 12  # lanes


@dataclass(frozen=True, eq=False)
class Trip:
    """A vehicle's way, lane by lane. Distances are those of its front bumper from the start of the first leg.

    The legs are in turn a lane and the joint to the next lane. `random` has the draws that are still to come.
    """

    actor: int
    model: ActorModel
    lanes: tuple[LaneId, ...]
    legs: tuple[Leg, ...]
    departure: float
    pace: float
    top_speed: float
    random: np.random.Generator

    @cached_property
    def starts(self) -> list[float]:
        """The distance at which each leg begins, and then the one at which the last ends."""
        return list(accumulate((leg.length for leg in self.legs), initial=0.0))

    def leg_at(self, distance: float) -> int:
        return min(max(bisect_right(self.starts, distance) - 1, 0), len(self.legs) - 1)

    def halts(self) -> Iterator[Halt]:
        for leg, start in zip(self.legs, self.starts, strict=False):
            yield from (Halt(start + halt.distance, halt.light) for halt in leg.halts)

    def movements(self, begin: float, end: float) -> Iterator[tuple[float, Movement]]:
        """The ways through junctions between two distances, each with the distance at which its junction begins."""
        for index in range(self.leg_at(begin), self.leg_at(end) + 1):
            yield from ((self.starts[index], movement) for movement in self.legs[index].movements)

    def junction_entry(self, distance: float) -> float | None:
        """Where the junction begins that lies at or just before a distance."""
        index = self.leg_at(distance)
        if not self.legs[index].is_junction and distance - self.starts[index] < self.model.length:
            index = max(index - 1, 0)
        return self.starts[index] if self.legs[index].is_junction else None


class Router:
    """Chooses the turns of one kind of vehicle in one scene."""

    def __init__(self, network: Network, ways: Ways, scene: Scene, course: Course) -> None:
        self.ways = ways
        self._seconds = scene.duration + 1
        self.closed = _closed_lanes(network, ways, course)
        middles = np.array([leg.points[len(leg.points) // 2, :2] for leg in ways.lanes.values()]).reshape(-1, 2)
        near = odds_near(course, middles)
        weights = near * [leg.length for leg in ways.lanes.values()]
        # Where most roads lead off the map, traffic would crowd on the few that do not.
        has_loops = 2 * weights[[lane in ways.endless for lane in ways.lanes]].sum() > weights.sum()
        self.lasting = ways.endless if has_loops else set(ways.lanes)
        """The lanes that vehicles keep to if they can."""
        # Near the route all turns are alike, or every car would end up in one queue on it; further out they lead back.
        odds = np.clip(near, np.sqrt(_DEAD_END_ODDS), _NEAR_ODDS).tolist()
        self._odds = {
            lane: weight if lane in self.lasting else weight * _DEAD_END_ODDS
            for lane, weight in zip(ways.lanes, odds, strict=True)
        }

    def continued(self, trip: Trip, distance: float) -> Trip:
        """The trip with enough turns added to last the scene from that distance on."""
        lanes, legs = list(trip.lanes), list(trip.legs)
        left = distance + trip.top_speed * self._seconds - trip.starts[-1]
        while left > 0 and (exits := [way for way in self.ways.exits[lanes[-1]] if way[1] not in self.closed]):
            odds = [self._odds[lane] * _appeal(joint, lane, lanes, trip.model) for joint, lane in exits]
            joint, lane = exits[pick(trip.random, np.array(odds))]
            lanes.append(lane)
            legs += [joint, self.ways.lanes[lane]]
            left -= joint.length + legs[-1].length
        return replace(trip, lanes=tuple(lanes), legs=tuple(legs))


def _appeal(joint: Leg, lane: LaneId, visited: list[LaneId], model: ActorModel) -> float:
    """Nobody goes round a roundabout twice, and long vehicles avoid tight turns."""
    if joint.movements and joint.movements[0].circulating and lane in visited[-_RING_MEMORY:]:
        return _DEAD_END_ODDS * _UNLIKELY
    if model.actor_class in {ActorClass.TRUCK, ActorClass.BUS} and joint.is_junction:
        (x, y), (next_x, next_y) = np.diff(joint.points[:, :2], axis=0)[[0, -1]].tolist()
        if abs(math.atan2(x * next_y - y * next_x, x * next_x + y * next_y)) * model.length > joint.length:
            return _UNLIKELY
    return 1.0


def _closed_lanes(network: Network, ways: Ways, course: Course) -> set[LaneId]:
    """A lane for both directions carries traffic one way only: the ego's way if that uses it."""
    pairs = [
        (lane, each.lane) for lane in ways.lanes for each in network.streets.run(lane) if each.lane.twin is not None
    ]
    if not pairs:
        return set()
    poses = zip(*course.xy.T.tolist(), course.z.tolist(), course.yaw.tolist(), strict=True)
    driven = {network.road_map.locate(*pose).lane.index for pose in poses}
    return {
        at for at, lane in pairs if lane.twin in driven or (lane.index not in driven and lane.index > (lane.twin or 0))
    }


def plan_trips(network: Network, scene: Scene, course: Course, ego: Ego, router: Router | None = None) -> list[Trip]:
    """As many trips as the scene has vehicles and cyclists, or as the town has room for."""
    trips: list[Trip] = []
    slots = _Slots(router or Router(network, network.driving, scene, course), scene, course, ego)
    for number in range(scene.traffic.vehicles):
        model, random = _model(scene, number), stream(scene.seed, Subject.CAR, number)
        trip = slots.draw(FIRST_CAR + number, model, random)
        if (trip := trip or slots.draw(FIRST_CAR + number, usual_model(ActorClass.CAR), random)) is None:
            break
        trips.append(trip)
    if scene.traffic.cyclists:
        slots = _Slots(Router(network, network.cycling, scene, course), scene, course, ego)
        for trip in trips:
            slots.take(trip)
        for number in range(scene.traffic.cyclists):
            random = stream(scene.seed, Subject.CYCLIST, number)
            if (trip := slots.draw(FIRST_CYCLIST + number, usual_model(ActorClass.BICYCLE), random)) is None:
                break
            trips.append(trip)
    return trips


def _model(scene: Scene, number: int) -> ActorModel:
    """Heavy vehicles are spread evenly over the numbers, so that any count of vehicles has its share of them."""
    share = scene.traffic.heavy
    if math.floor((number + 1) * share + 0.5) == math.floor(number * share + 0.5):
        return usual_model(ActorClass.CAR)
    return usual_model(list(_HEAVY)[pick(stream(scene.seed, Subject.MODEL, number), np.array([*_HEAVY.values()]))])


class _Slots:
    """The places where a vehicle may start, sorted by lane, and the longest vehicle that each still has room for."""

    def __init__(self, router: Router, scene: Scene, course: Course, ego: Ego) -> None:
        self._router = router
        self._lanes, self._fronts, points, self._speeds = _slots(router.ways)
        self._room = np.minimum(self._fronts - _END_CLEARANCE, _room_by_ego(points, self._speeds, scene, course, ego))
        self._odds = odds_near(course, points[:, :2])
        self._odds *= [(lane not in router.closed) * (lane in router.lasting or _DEAD_END_ODDS) for lane in self._lanes]

    def draw(self, actor: int, model: ActorModel, random: np.random.Generator) -> Trip | None:
        odds = self._odds * (self._room > model.length)
        if model.actor_class in {ActorClass.TRUCK, ActorClass.BUS}:
            odds *= np.where(self._speeds > 0, [0.1**index for _, index in self._lanes], 1.0)
        if not odds.any():
            return None
        slot, ways = pick(random, odds), self._router.ways
        lane, pace = self._lanes[slot], random.uniform(*_PACES)
        top_speed = min(_TOP_SPEEDS.get(model.actor_class, math.inf), min(ways.top_speed, TOP_SPEED) * pace)
        if model.actor_class is ActorClass.BICYCLE:
            top_speed = random.uniform(*_CYCLING_SPEEDS)
        trip = Trip(actor, model, (lane,), (ways.lanes[lane],), self._fronts.item(slot), pace, top_speed, random)
        self.take(trip)
        return self._router.continued(trip, trip.departure)

    def take(self, trip: Trip) -> None:
        rows = slice(bisect_left(self._lanes, trip.lanes[0]), bisect_right(self._lanes, trip.lanes[0]))
        gap, ahead = _ROLLING_GAP if trip.legs[0].is_fast else _STANDING_GAP, self._fronts[rows] - trip.departure
        self._room[rows] = np.minimum(self._room[rows], np.where(ahead > -trip.model.length - gap, ahead - gap, np.inf))
        self._odds[rows] *= 1.0 if trip.legs[0].is_fast else _CROWDING


@lru_cache(2)
def _slots(ways: Ways) -> tuple[list[LaneId], Floats, Floats, Floats]:
    """For each place: its lane, the distance of a front bumper, the point of a middle, and the speed of traffic.

    That speed is 0 where traffic starts at rest.
    """
    lanes, rows = [], [np.empty((0, 5))]
    for lane, leg in ways.lanes.items():
        last = ways.closing.get(lane, leg.length) - _END_CLEARANCE
        fronts = np.arange(last, _USUAL_LENGTH + _END_CLEARANCE, -_SLOT_SPACING)
        middles = leg.distances.searchsorted(fronts - _USUAL_LENGTH / 2)
        # A cycle lane is narrow all along.
        is_wide = leg.widths[middles] >= min(NARROWEST_LANE, 0.9 * leg.widths.max())
        lanes += [lane] * int(is_wide.sum())
        rows.append(np.column_stack([fronts, leg.points[middles], leg.speed_limits[middles] * leg.is_fast])[is_wide])
    table = np.concatenate(rows)
    return lanes, table[:, 0], table[:, 1:4], table[:, 4]


def _room_by_ego(points: Floats, speeds: Floats, scene: Scene, course: Course, ego: Ego) -> NDArray[np.float64]:
    """The longest vehicle that leaves the ego clear at each place. It is 0 where the ego could not stop for one."""
    places = points[:, 0] + 1j * points[:, 1]
    around = _EGO_CLEARANCE + (ego.body.length + _USUAL_LENGTH) / 2
    rolling = _SLOWEST_ROLLING * np.minimum(speeds, TOP_SPEED)
    needed = around + abs(ego.speed) * _EGO_REACTION + np.maximum(ego.speed**2 - rolling**2, 0.0) / (2 * _EGO_BRAKING)
    stations = np.arange(0.0, needed.max(initial=around), 2.0)
    ahead = [course.pose_at(scene.ego.start_offset + s, scene.ego.lateral_offset) for s in stations.tolist()]
    to_route = np.abs(places[:, None] - [complex(pose.x, pose.y) for pose in ahead])
    is_in_the_way = ((to_route < _ROUTE_CLEARANCE + ego.body.width / 2) & (stations < needed[:, None])).any(axis=1)
    room = np.abs(places - complex(ego.x, ego.y)) - around
    room = np.where(is_in_the_way | (room < 0), 0.0, room + _USUAL_LENGTH)
    return np.where(np.abs(points[:, 2] - ego.z) > 2 * SAME_LEVEL, np.inf, room)
