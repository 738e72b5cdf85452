"""Where traffic starts: on the town's lanes, and mostly near the ego's route."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from anticarla_ros.model import Pose, Scene
from anticarla_ros.roads import Course, Lane, load_map

_END_CLEARANCE = 4.0  # m from the ends of a lane
_NEARNESS = 40.0  # m from the route over which the odds of a spot fall by e
_FAST, _FASTEST = 20.0, 36.0  # m/s
_HEADWAY = 1.5  # s


def start_speed(lane: Lane) -> float:
    """Traffic starts at rest, but on a fast road, where standing would make it an obstacle."""
    return 0.7 * min(lane.speed_limit, _FASTEST) if lane.kind == "driving" and lane.speed_limit > _FAST else 0.0


@dataclass(frozen=True)
class Spot:
    lane: Lane
    s: float
    offset: float = 0.0
    """Metres to the left of the lane's middle."""

    @property
    def pose(self) -> Pose:
        x, y, z = (float(np.interp(self.s, self.lane.s, column)) for column in self.lane.centre.T)
        yaw = float(self.lane.yaws[self.lane.s.searchsorted(self.s) - 1])
        return Pose(x - self.offset * math.sin(yaw), y + self.offset * math.cos(yaw), z, yaw)


def draw_spots(
    scene: Scene, kind: str, spacing: float, clearance: float, random: np.random.Generator
) -> Iterator[Spot]:
    """All spots on lanes of a kind that are outside junctions and `clearance` away from the ego, in a random order.

    On a lane where traffic starts at speed, they are far enough apart for that.
    """
    spots = [
        Spot(lane, s)
        for lane in load_map(scene.town).lanes
        if lane.kind == kind and lane.junction is None
        for s in np.arange(
            _END_CLEARANCE, lane.length - _END_CLEARANCE, spacing + _HEADWAY * start_speed(lane)
        ).tolist()
    ]
    course = Course(scene.route)
    ego = course.pose_at(scene.ego.start_offset, scene.ego.lateral_offset)
    points = np.array([spot.lane.centre[spot.lane.s.searchsorted(spot.s), :2] for spot in spots]).reshape(-1, 2)
    from_route = shapely.distance(shapely.LineString(course.xy), shapely.points(points))
    is_clear = np.hypot(points[:, 0] - ego.x, points[:, 1] - ego.y) > clearance
    # Sorting by log odds plus Gumbel noise draws without replacement.
    order = np.argsort(from_route / _NEARNESS - random.gumbel(size=len(spots)))
    return (spots[index] for index in order[is_clear[order]])
