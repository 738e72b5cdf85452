"""Which lane markings a car's body touches."""

import cmath
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import Ego
from anticarla_ros.roads.lanes import Floats, MarkingLine, resampled
from anticarla_ros.roads.locator import HEIGHT_TOLERANCE, Complexes

_DOT_SPACING = 0.25  # m
_CELL = 3.0  # m
_CACHED_CELLS = 4096
_CLEAR_AHEAD, _CLEAR_ASIDE = 4.0, 1.0  # m


class _Clearing(NamedTuple):
    """A rectangle with no marking in it. A body needs no new search while it stays inside."""

    centre: complex
    to_local: complex
    half_length: float
    half_width: float

    def holds(self, centre: complex, to_local: complex, half_length: float, half_width: float) -> bool:
        place, turn = (centre - self.centre) * self.to_local, to_local / self.to_local
        cos, sin = abs(turn.real), abs(turn.imag)
        return (
            abs(place.real) + half_length * cos + half_width * sin < self.half_length
            and abs(place.imag) + half_length * sin + half_width * cos < self.half_width
        )


class MarkingIndex:
    """Markings as closely spaced dots, in grid cells that are filled when they are first asked for."""

    def __init__(self, lines: Sequence[MarkingLine]) -> None:
        runs = [resampled(line.points, _DOT_SPACING) for line in lines]
        dots = np.vstack([np.empty((0, 3)), *runs])
        order = dots[:, 0].argsort()
        self._x, self._y, self._z = dots[order].T.copy()
        self._types = np.repeat([line.marking.type for line in lines], [len(run) for run in runs]).astype(int)[order]
        self._cell = lru_cache(_CACHED_CELLS)(self._fill_cell)
        self._clear = _Clearing(0j, 1 + 0j, 0.0, 0.0)

    def touched(self, ego: Ego) -> dict[int, complex]:
        """The types of the markings under the body, each with its place nearest to the body's axis."""
        half_length, half_width = ego.body.length / 2, ego.body.width / 2
        centre, to_local = complex(ego.x, ego.y), cmath.rect(1.0, -ego.yaw)
        if self._clear.holds(centre, to_local, half_length, half_width):
            return {}
        longer, wider = half_length + _CLEAR_AHEAD, half_width + _CLEAR_ASIDE
        dots, heights, types = self._cell(ego.x // _CELL, ego.y // _CELL, math.hypot(longer, wider))
        local = (dots - centre) * to_local
        aside, along = np.abs(local.imag), np.abs(local.real)
        self._clear = _Clearing(centre, to_local, longer, float(aside.compress(along < longer).min(initial=wider)))
        if self._clear.half_width >= half_width:
            return {}
        under = ((aside < half_width) & (along < half_length)).nonzero()[0]
        level = [dot for dot in under.tolist() if abs(heights.item(dot) - ego.z) < HEIGHT_TOLERANCE]
        level.sort(key=lambda dot: -abs(local.item(dot).imag))
        return {types.item(dot): dots.item(dot) for dot in level}

    def _fill_cell(self, column: float, row: float, reach: float) -> tuple[Complexes, Floats, NDArray[np.int_]]:
        first, last = self._x.searchsorted([column * _CELL - reach, (column + 1) * _CELL + reach])
        near = first + np.flatnonzero(np.abs(self._y[first:last] - (row + 0.5) * _CELL) < _CELL / 2 + reach)
        return self._x[near] + 1j * self._y[near], self._z[near], self._types[near]
