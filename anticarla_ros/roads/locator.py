"""Finds the lane under a point, fast enough to ask many times a step.

Points in the plane are complex numbers here, which makes a change of frame one multiplication.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.roads.lanes import Floats, Lane

HEIGHT_TOLERANCE = 2.5  # m; a road further above or below is another level
_CELL = 3.0  # m
_CELLS_A_BLOCK = 12  # along each side
_CELL_HEIGHT = 1.0  # m
_CACHED_CELLS = 4096
# Being on a lane outweighs everything; among lanes that overlap, heading and then nearness to the centre decide.
_COST_PER_METRE_OUTSIDE = 50.0
_COST_OF_RIGHT_ANGLE = 4.0
_MIN_SEGMENT_LENGTH = 1e-3  # m

Complexes = NDArray[np.complex128]


@dataclass(frozen=True, slots=True)
class LanePosition:
    """A point relative to a lane: `s` along it, `offset` to its left, and the lane's shape there.

    `pitch` is the slope in the lane's direction as a ROS angle, so it is negative uphill.
    """

    lane: Lane
    s: float
    offset: float
    width: float
    yaw: float
    z: float
    pitch: float


class _Segments(NamedTuple):
    """Straight pieces of lane, each a rectangle."""

    lane: NDArray[np.intp]
    point: NDArray[np.intp]
    middle: Complexes
    to_local: Complexes
    half_size: Floats
    z: Floats
    heading_weight: Floats

    def outside(self, local: Complexes, z: float) -> Floats:
        """How far a point, given in each segment's frame, lies beyond that segment."""
        beyond = np.maximum(np.abs(local.view(np.float64)) - self.half_size.ravel(), 0.0)
        return np.abs(beyond.view(np.complex128)) + np.maximum(np.abs(self.z - z) - HEIGHT_TOLERANCE, 0.0)

    def candidates(self, column: float, row: float, level: int, size: float) -> "_Segments":
        """Those that can be the nearest to some point in a square of a grid."""
        centre = complex(column + 0.5, row + 0.5) * size
        outside = self.outside((centre - self.middle) * self.to_local, level * _CELL_HEIGHT)
        chosen = np.flatnonzero(outside <= outside.min() + size * math.sqrt(2) + _CELL_HEIGHT)
        return _Segments._make(values[chosen] for values in self)


class Locator:
    """An index of lanes whose grid cells, and blocks of cells, are filled when they are first asked for."""

    def __init__(self, lanes: Sequence[Lane]) -> None:
        self._lanes = lanes
        pieces = [_segments_of(lane) for lane in lanes if lane.kind in ("driving", "parking")]
        self._all = _Segments(*map(np.concatenate, zip(*pieces, strict=True)))
        self._block = lru_cache(_CACHED_CELLS // _CELLS_A_BLOCK)(self._fill_block)
        self._cell = lru_cache(_CACHED_CELLS)(self._fill_cell)

    def locate(self, x: float, y: float, z: float, yaw: float | None = None) -> LanePosition:
        near = self._cell(x // _CELL, y // _CELL, round(z / _CELL_HEIGHT))
        local = (complex(x, y) - near.middle) * near.to_local
        cost = near.outside(local, z) * _COST_PER_METRE_OUTSIDE + np.abs(local.imag)
        if yaw is not None:
            cost += near.heading_weight * (1.0 - (near.to_local * cmath.rect(1.0, yaw)).real)
        best = cost.argmin()
        return _position(self._lanes[near.lane.item(best)], near.point.item(best), local.item(best))

    def _fill_block(self, column: float, row: float, level: int) -> _Segments:
        return self._all.candidates(column, row, level, _CELL * _CELLS_A_BLOCK)

    def _fill_cell(self, column: float, row: float, level: int) -> _Segments:
        block = self._block(column // _CELLS_A_BLOCK, row // _CELLS_A_BLOCK, level)
        return block.candidates(column, row, level, _CELL)


def _segments_of(lane: Lane) -> _Segments:
    points = lane.centre[:, 0] + 1j * lane.centre[:, 1]
    lengths = np.diff(lane.s)
    kept = np.flatnonzero(lengths > _MIN_SEGMENT_LENGTH)
    return _Segments(
        lane=np.full(len(kept), lane.index),
        point=kept,
        middle=(points[kept] + points[kept + 1]) / 2,
        to_local=(points[kept + 1] - points[kept]).conj() / lengths[kept],
        half_size=np.column_stack([lengths[kept], (lane.widths[kept] + lane.widths[kept + 1]) / 2]) / 2,
        z=(lane.centre[kept, 2] + lane.centre[kept + 1, 2]) / 2,
        heading_weight=np.full(len(kept), 0.0 if lane.junction is None and lane.twin is None else _COST_OF_RIGHT_ANGLE),
    )


def _position(lane: Lane, point: int, local: complex) -> LanePosition:
    start = lane.s.item(point)
    length = lane.s.item(point + 1) - start
    along = min(max(local.real + length / 2, 0.0), length)
    share = along / length
    width, yaw, z = lane.widths.item(point), lane.yaws.item(point), lane.centre.item(point, 2)
    rise = lane.centre.item(point + 1, 2) - z
    return LanePosition(
        lane=lane.at(start + along),
        s=start + along,
        # Past a dead end the distance to the end counts too, or a car that drove straight on would seem centred.
        offset=math.copysign(math.hypot(local.imag, local.real + length / 2 - along), local.imag),
        width=width + share * (lane.widths.item(point + 1) - width),
        yaw=math.remainder(yaw + share * (lane.yaws.item(point + 1) - yaw), math.tau),
        z=z + share * rise,
        pitch=-math.atan2(rise, length),
    )
