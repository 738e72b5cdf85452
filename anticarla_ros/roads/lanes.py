"""Lanes and their markings as polylines in the ROS frame."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Point = tuple[float, float, float]

DEFAULT_SPEED_LIMIT = 50 / 3.6  # m/s
NO_LIMIT = 100.0  # m/s; finite, so that it can be stored, plotted and interpolated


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


_CROSSABLE = (MarkingType.BROKEN, MarkingType.BROKEN_BROKEN, MarkingType.BOTTS_DOTS, MarkingType.NONE)


@dataclass(frozen=True)
class Marking:
    """The look of a lane's edge. `colour` is white, yellow, blue, green, red or other."""

    type: MarkingType
    colour: str

    @property
    def is_crossable(self) -> bool:
        """Whether a car may change lane across it, from either side."""
        return self.type in _CROSSABLE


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
    same direction, as the driver sees them. Only driving lanes have successors. The markings and `speed_limit` are
    those along most of the lane. `kind` is "driving" for every lane that cars use, and `type` is the file's own word.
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
    type: str = ""
    road_name: str = ""
    """The road's id as the file has it. `road_id` is the same as a number, or a free number if it is none."""
    left_hand: bool = False
    beside_left: int | None = None
    beside_right: int | None = None
    """The adjacent lanes, of any kind and direction."""
    oncoming: int | None = None
    """The nearest driving lane of the other direction, for the lane next to the middle of the road."""
    twin: int | None = None
    """The same strip of road in the other direction, for a bidirectional lane."""
    limits: tuple[tuple[float, float], ...] = ()
    """Where each speed limit begins, and the limit. It is empty for a lane with one limit."""
    limit_stated: bool = True
    road_type: str = ""
    """The file's word, such as "town" or "motorway"."""

    @property
    def kerbside(self) -> int | None:
        """The neighbour of the same direction that is nearer to the kerb."""
        return self.left if self.left_hand else self.right

    @property
    def offside(self) -> int | None:
        """The neighbour of the same direction that is nearer to the middle of the road."""
        return self.right if self.left_hand else self.left

    def speed_limit_at(self, s: float) -> float:
        return self.at(s).speed_limit

    def at(self, s: float) -> "Lane":
        """This lane, with the `speed_limit` that holds `s` along it."""
        if not self.limits:
            return self
        return self._by_limit[max(bisect_right(self.limits, (s, math.inf)) - 1, 0)]

    @cached_property
    def _by_limit(self) -> list["Lane"]:
        return [self if limit == self.speed_limit else replace(self, speed_limit=limit) for _, limit in self.limits]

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


def bend_of(lane: Lane) -> float:
    """By how much a lane turns, rounded so that a map and its mirror image agree."""
    return round(abs(lane.yaws.item(-1) - lane.yaws.item(0)), 3)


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
