"""Lanes and their markings as polylines in the ROS frame."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float, float]


class MarkingType(IntEnum):
    """CARLA's lane marking types, by CARLA's numbers."""

    OTHER = 0
    BROKEN = 1
    SOLID = 2
    SOLID_SOLID = 3
    SOLID_BROKEN = 4
    BROKEN_SOLID = 5
    BROKEN_BROKEN = 6
    BOTTS_DOTS = 7
    GRASS = 8
    CURB = 9
    NONE = 10


@dataclass(frozen=True)
class Marking:
    """The look of a lane's edge. `colour` is white, yellow, blue, green, red or other."""

    type: MarkingType
    colour: str


@dataclass(frozen=True, eq=False)
class MarkingLine:
    """One unbroken run of a marking, as N x 3 points. A line that two lanes share appears once."""

    marking: Marking
    points: Floats
    in_junction: bool


@dataclass(frozen=True, eq=False)
class Lane:
    """One lane of one lane section, sampled at most a metre apart in its driving direction.

    The lanes of a section have the same number of points, side by side. `left` and `right` are driving lanes of the
    same direction. Only driving lanes have successors. A marking is the one along most of the lane.
    """

    index: int
    road_id: int
    section_id: int
    lane_id: int
    kind: str
    junction: int | None
    centre: Floats
    yaws: Floats
    widths: Floats
    speed_limit: float
    left_marking: Marking
    right_marking: Marking
    successors: tuple[int, ...] = ()
    predecessors: tuple[int, ...] = ()
    left: int | None = None
    right: int | None = None

    @cached_property
    def s(self) -> Floats:
        """The distance of each point from the first."""
        return distances_along(self.centre)

    @cached_property
    def length(self) -> float:
        return float(self.s[-1])

    def edge(self, side: float) -> Floats:
        """The left edge for a `side` of 1 and the right edge for -1, as N x 3 points."""
        return shifted_left(self.centre, self.yaws, side * self.widths / 2)


def distances_along(points: Floats) -> Floats:
    """The running length of a polyline, seen from above."""
    steps = np.diff(points[:, :2], axis=0)
    return np.concatenate([[0.0], np.cumsum(np.hypot(steps[:, 0], steps[:, 1]))])


def shifted_left(points: Floats, yaws: Floats, offsets: Floats) -> Floats:
    return points + np.column_stack([-np.sin(yaws) * offsets, np.cos(yaws) * offsets, np.zeros_like(offsets)])


def resampled(points: Floats, spacing: float) -> Floats:
    """The same polyline with its rows evenly spread, at most `spacing` apart. Columns past x and y follow along."""
    s = distances_along(points)
    even = np.linspace(0.0, s[-1], max(math.ceil(s[-1] / spacing), 1) + 1)
    return np.column_stack([np.interp(even, s, column) for column in points.T])
