"""A road as its file describes it, and road coordinates: s along the reference line, and t to the left of it."""

import cmath
import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anticarla_ros.model import Pose
from anticarla_ros.roads.curves import Cubics, ReferenceLine
from anticarla_ros.roads.errors import MapError
from anticarla_ros.roads.lanes import Floats, Marking
from anticarla_ros.roads.locator import HEIGHT_TOLERANCE, Complexes

_SPACING = 1.0  # m
_NEWTON_STEPS = 6
_CANDIDATES = 12  # roads

Limits = tuple[tuple[float, float | None], ...]
"""The s at which each speed record starts, and its limit in m/s if it gives one."""


@dataclass(frozen=True, eq=False)
class LaneRecord:
    """A lane of the file. `directions` holds True if its traffic goes along s, False if against s, or both."""

    id: int
    line: int
    type: str
    kind: str
    directions: tuple[bool, ...]
    width: Cubics
    border: Cubics
    markings: tuple[tuple[float, Marking], ...]
    limits: Limits
    predecessors: tuple[int, ...]
    successors: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Section:
    """A stretch of a road, from `start` to `end` along its reference line, over which its lanes stay the same."""

    start: float
    end: float
    lanes: Mapping[int, LaneRecord]
    centre_markings: tuple[tuple[float, Marking], ...]


@dataclass(frozen=True)
class RoadLink:
    """What one end of a road is joined to."""

    name: str
    is_junction: bool
    line: int


@dataclass(frozen=True, eq=False)
class Road:
    """`name` is the file's id, and `id` is a number for it. Lanes are named by the file's ids."""

    name: str
    id: int
    line: int
    length: float
    junction: int | None
    left_hand: bool
    reference: ReferenceLine
    elevation: Cubics
    lane_offset: Cubics
    sections: tuple[Section, ...]
    types: tuple[tuple[float, str], ...]
    limits: Limits
    predecessor: RoadLink | None
    successor: RoadLink | None

    def pose_at(self, s: float, t: float = 0.0) -> Pose:
        """Facing along s. Past its ends the road goes on straight and level."""
        points, headings, _ = self.reference.trace(np.array([s], float))
        point = points.item() + cmath.rect(t, headings.item() + math.pi / 2)
        z = self.elevation(self._clamped(s))[0].item()
        return Pose(point.real, point.imag, z, math.remainder(headings.item(), math.tau))

    def lane_centre(self, lane: int, s: float) -> float:
        """The t of a lane's middle. Lane 0 is the line between the left and the right lanes."""
        return sum(self._edges_of(lane, s)) / 2

    def lane_width(self, lane: int, s: float) -> float:
        inner, outer = self._edges_of(lane, s)
        return abs(outer - inner)

    def lane_at(self, s: float, t: float) -> int | None:
        """The lane, of any type, that holds a point."""
        edges = self._edges_at(s).items()
        return next((lane for lane, ends in edges if min(ends) <= t <= max(ends) and ends[0] != ends[1]), None)

    def runs_forward(self, lane: int, s: float = 0.0) -> bool:
        """Whether a lane's traffic goes the way in which s rises."""
        record = self.sections[self.section_at(s)].lanes.get(lane)
        return record.directions[0] if record else (lane > 0) == self.left_hand or lane == 0

    def section_at(self, s: float) -> int:
        return max(bisect_right(self.sections, s, key=lambda section: section.start) - 1, 0)

    def project(self, x: float, y: float) -> tuple[float, float]:
        """The s and t of a point. Before the road's start, s is negative."""
        stations, points = self.outline
        point = complex(x, y)
        s = stations.item(np.abs(points - point).argmin())
        for _ in range(_NEWTON_STEPS):
            feet, headings, curvatures = self.reference.trace(np.array([s]))
            local = (point - feet.item()) * cmath.rect(1.0, -headings.item())
            bend = curvatures.item() if 0.0 < s < self.length else 0.0
            s += local.real / max(1.0 - bend * local.imag, 0.1)
            if abs(local.real) < 1e-9:
                break
        return s, local.imag

    def edges(self, section: Section, s: Floats) -> dict[int, tuple[Floats, Floats]]:
        """The inner and the outer edge of each lane, each as two rows: t, and its slope."""
        centre = np.array(self.lane_offset(s))
        edges = {0: (centre, centre)}
        for side in (1, -1):
            inner = centre
            for lane in sorted((lane for lane in section.lanes if lane * side > 0), key=abs):
                record = section.lanes[lane]
                if record.width or not record.border:
                    width = np.array(record.width(s))
                else:
                    width = side * (np.array(record.border(s)) + centre - inner)
                edges[lane] = (inner, inner := inner + side * width * (width[0] > 0.0))
        return edges

    @cached_property
    def outline(self) -> tuple[Floats, Complexes]:
        """Values of s a metre apart, and the reference line's points there."""
        stations = np.linspace(0.0, self.length, math.ceil(self.length / _SPACING) + 1)
        return stations, self.reference.trace(stations).points

    def _clamped(self, s: float) -> Floats:
        return np.array([min(max(s, 0.0), self.length)])

    def _edges_at(self, s: float) -> dict[int, tuple[float, float]]:
        edges = self.edges(self.sections[self.section_at(s)], self._clamped(s))
        return {lane: (inner.item(0), outer.item(0)) for lane, (inner, outer) in edges.items()}

    def _edges_of(self, lane: int, s: float) -> tuple[float, float]:
        edges = self._edges_at(s)
        if lane not in edges:
            known = ", ".join(map(str, sorted(edges)))
            raise MapError(f"road {self.name} has no lane {lane} at s={s:g}; use one of {known}", self.line)
        return edges[lane]


@dataclass(frozen=True)
class RoadPosition:
    """`lane` is None off the lanes. `offset` is along t from the lane's middle, or else from the reference line."""

    road: Road
    lane: int | None
    s: float
    t: float
    offset: float


def road_position(roads: Iterable[Road], x: float, y: float, z: float | None = None) -> RoadPosition:
    """On the road whose lanes are nearest to a point. Where roads overlap, the nearest middle of a lane decides."""
    nearest = sorted(roads, key=lambda road: np.abs(road.outline[1] - complex(x, y)).min())
    return min((_on_road(road, x, y, z) for road in nearest[:_CANDIDATES]), key=lambda found: found[0])[1]


def _on_road(road: Road, x: float, y: float, z: float | None) -> tuple[tuple[float, bool, float], RoadPosition]:
    s, t = road.project(x, y)
    lanes = road.sections[road.section_at(s)].lanes
    beyond = max(-s, s - road.length, 0.0)
    lane = road.lane_at(s, t) if beyond < 1e-6 else None
    offset = t if lane is None else t - road.lane_centre(lane, s)
    beside = 0.0 if lane else min(abs(t - road.lane_centre(i, s)) - road.lane_width(i, s) / 2 for i in (0, *lanes))
    above = 0.0 if z is None else max(abs(z - road.pose_at(s).z) - HEIGHT_TOLERANCE, 0.0)
    gap = round(math.hypot(beyond, max(beside, 0.0), above), 5)
    return (gap, lane is None or lanes[lane].kind != "driving", abs(offset)), RoadPosition(road, lane, s, t, offset)
