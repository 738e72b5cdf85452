"""Where each car starts and which way it goes, drawn so that the traffic stays around the ego's route."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ActorKind, Ego, Scene
from anticarla_ros.roads import Course

from .boxes import SAME_LEVEL, SIZES, Floats
from .draws import Subject, odds_near, pick, stream
from .network import Halt, Leg, Network
from .streets import LaneId

TOP_SPEED = 22.0  # m/s

_CAR_LENGTH = SIZES[ActorKind.VEHICLE][0]
_SLOT_SPACING = 9.0  # m
_END_CLEARANCE = 1.5  # m between a car that starts and the ends of its street
_EGO_CLEARANCE = 12.0  # m around the ego
_ROUTE_CLEARANCE = 3.0  # m beside the stretch of route on which the ego could not yet stop
_EGO_REACTION = 2.0  # s
_EGO_BRAKING = 3.0  # m/s²
_PACES = (0.8, 1.0)  # shares of the speed limit
_CROWDING = 0.6  # what each car leaves of the odds of its lane, so that queues stay within one green phase
_DEAD_END_ODDS = 1e-6
_NEAR_ODDS = 0.1  # those of a lane about 100 m from the route


@dataclass(frozen=True, eq=False)
class Trip:
    """A car's way, lane by lane. Distances are those of its front bumper from the start of the first leg."""

    lanes: tuple[LaneId, ...]
    legs: tuple[Leg, ...]
    departure: float
    pace: float

    @cached_property
    def starts(self) -> Floats:
        """The distance at which each leg begins, and then the one at which the last ends."""
        return np.cumsum([0.0, *(leg.length for leg in self.legs)])

    def halts(self) -> Iterator[Halt]:
        for leg, start in zip(self.legs, self.starts.tolist(), strict=False):
            yield from (Halt(start + halt.distance, halt.light) for halt in leg.halts)

    def junction_entry(self, distance: float) -> float | None:
        """Where the junction begins that lies at or just before a distance."""
        index = min(int(self.starts.searchsorted(distance, side="right")) - 1, len(self.legs) - 1)
        if not self.legs[index].is_junction and distance - self.starts[index] < _CAR_LENGTH:
            index = max(index - 1, 0)
        return self.starts.item(index) if self.legs[index].is_junction else None


def plan_trips(network: Network, scene: Scene, course: Course, ego: Ego) -> list[Trip]:
    """As many trips as the scene has cars, or as the town has room for."""
    lanes, distances, points = _slots(network)
    if not lanes:
        return []
    odds = odds_near(course, points[:, :2]) * _clear_of_ego(points, scene, course, ego)
    odds *= [1.0 if lane in network.endless else _DEAD_END_ODDS for lane in lanes]
    lane_odds = _lane_odds(network, course)
    trips = []
    for number in range(min(scene.traffic.vehicles, int(np.count_nonzero(odds)))):
        random = stream(scene.seed, Subject.CAR, number)
        slot = pick(random, odds)
        odds[slot] = 0.0
        odds[bisect_left(lanes, lanes[slot]) : bisect_right(lanes, lanes[slot])] *= _CROWDING
        pace = random.uniform(*_PACES)
        visited, legs = [lanes[slot]], [network.lanes[lanes[slot]]]
        left = distances[slot] + TOP_SPEED * (scene.duration + 1) - legs[0].length
        while left > 0 and (exits := network.exits[visited[-1]]):
            joint, lane = exits[pick(random, np.array([lane_odds[target] for _, target in exits]))]
            visited.append(lane)
            legs += [joint, network.lanes[lane]]
            left -= joint.length + legs[-1].length
        trips.append(Trip(tuple(visited), tuple(legs), distances[slot], pace))
    return trips


@lru_cache(1)
def _slots(network: Network) -> tuple[list[LaneId], list[float], Floats]:
    """Where a car may start, sorted by lane: the lane, its front bumper's distance, and the point of its middle."""
    lanes, distances, points = [], [], []
    for lane, leg in network.lanes.items():
        fronts = np.arange(leg.length - _END_CLEARANCE, _CAR_LENGTH + _END_CLEARANCE, -_SLOT_SPACING)
        lanes += [lane] * len(fronts)
        distances += fronts.tolist()
        points.append(leg.points[leg.distances.searchsorted(fronts - _CAR_LENGTH / 2)])
    return lanes, distances, np.concatenate([np.empty((0, 3)), *points])


def _clear_of_ego(points: Floats, scene: Scene, course: Course, ego: Ego) -> NDArray[np.bool_]:
    places = points[:, 0] + 1j * points[:, 1]
    room = _EGO_CLEARANCE + abs(ego.speed) * _EGO_REACTION + ego.speed**2 / (2 * _EGO_BRAKING)
    ahead = [course.pose_at(scene.ego.start_offset + s, scene.ego.lateral_offset) for s in np.arange(0.0, room, 2.0)]
    to_route = np.abs(places[:, None] - [complex(pose.x, pose.y) for pose in ahead]).min(axis=1)
    clear = (np.abs(places - complex(ego.x, ego.y)) > _EGO_CLEARANCE) & (to_route > _ROUTE_CLEARANCE)
    return clear | (np.abs(points[:, 2] - ego.z) > 2 * SAME_LEVEL)


def _lane_odds(network: Network, course: Course) -> dict[LaneId, float]:
    """Near the route all turns are alike, or every car would end up in one queue on it; further out they lead back."""
    middles = np.array([leg.points[len(leg.points) // 2, :2] for leg in network.lanes.values()])
    odds = np.clip(odds_near(course, middles), np.sqrt(_DEAD_END_ODDS), _NEAR_ODDS).tolist()
    return {
        lane: weight if lane in network.endless else weight * _DEAD_END_ODDS
        for lane, weight in zip(network.lanes, odds, strict=True)
    }
