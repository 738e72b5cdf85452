"""A route as a curve: distances along it, and offsets from it."""

import math
from bisect import bisect_right

import numpy as np

from anticarla_ros.model import Pose, Route
from anticarla_ros.roads.lanes import distances_along


class Course:
    """A route's waypoints as arrays. `yaw` is unwrapped, and `curvature` is positive in a left turn."""

    def __init__(self, route: Route) -> None:
        rows = np.array([(point.x, point.y, point.z, point.yaw) for point in route.waypoints], dtype=float)
        rows = rows[np.diff(distances_along(rows), prepend=-1.0) > 0.0]
        self.xy = rows[:, :2]
        self.z = rows[:, 2]
        self.yaw = np.unwrap(rows[:, 3])
        self.s = distances_along(rows)
        self.length = float(self.s[-1])
        self.curvature = np.gradient(self.yaw, self.s)
        # Plain lists, because single values come out of them several times faster than out of arrays.
        lengths = np.diff(self.s)
        directions = np.diff(self.xy, axis=0) / lengths[:, None]
        self._segments: list[list[float]] = np.column_stack([self.xy[:-1], directions, lengths]).tolist()
        self._starts: list[float] = self.s[:-1].tolist()

    def project(self, x: float, y: float, near: float) -> tuple[float, float]:
        """The distance along the route, and the offset to its left, of a point. Past the ends it extrapolates.

        The search slides along the route from `near` while that gets closer, so it never jumps across a loop.
        """
        index, last, step = self._segment_at(near), len(self._segments) - 1, 0
        while True:
            start_x, start_y, cos, sin, length = self._segments[index]
            along = (x - start_x) * cos + (y - start_y) * sin
            wanted = 1 if along > length and index < last else -1 if along < 0.0 and index > 0 else 0
            if wanted == -step != 0:
                # The point lies in the wedge outside the corner between two segments.
                along, wanted = min(max(along, 0.0), length), 0
            if not wanted:
                return self._starts[index] + along, (y - start_y) * cos - (x - start_x) * sin
            step = wanted
            index += step

    def pose_at(self, s: float, offset: float = 0.0) -> Pose:
        """The pose `offset` to the left of the route. Past the ends it goes on straight and level."""
        index = self._segment_at(s)
        start_x, start_y, cos, sin, length = self._segments[index]
        along = s - self._starts[index]
        share = min(max(along / length, 0.0), 1.0)
        yaw = self.yaw.item(index) * (1.0 - share) + self.yaw.item(index + 1) * share
        return Pose(
            start_x + along * cos - offset * math.sin(yaw),
            start_y + along * sin + offset * math.cos(yaw),
            self.z.item(index) * (1.0 - share) + self.z.item(index + 1) * share,
            math.remainder(yaw, math.tau),
        )

    def _segment_at(self, s: float) -> int:
        return max(bisect_right(self._starts, s) - 1, 0)
