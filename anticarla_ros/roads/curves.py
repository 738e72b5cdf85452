"""OpenDRIVE's curves: piecewise cubics, and the five geometries of a reference line.

Points in the plane are complex numbers here.
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from anticarla_ros.roads.lanes import Floats
from anticarla_ros.roads.locator import Complexes

_ROUNDING = 1e-3  # m
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)
_TURN_A_KNOT = 1.0  # rad, over which eight nodes integrate a spiral to rounding error
_TABLE_SPACING = 0.25  # m
_TABLE_SIZES = (64, 20_000)


def in_order(starts: Sequence[float]) -> list[int]:
    """Sorts records by where they start. Of two that only rounding has swapped, the later in the file stays later."""
    settled = list(starts)
    for at in range(1, len(settled)):
        if 0 < settled[at - 1] - settled[at] < _ROUNDING:
            settled[at] = settled[at - 1]
    return sorted(range(len(settled)), key=settled.__getitem__)


class Cubics:
    """A function of s, from rows of (start, a, b, c, d). It is 0 without rows, and constant before the first."""

    def __init__(self, rows: Iterable[Sequence[float]] = ()) -> None:
        given = list(rows)
        self.rows = [given[at] for at in in_order([row[0] for row in given])]

    def __bool__(self) -> bool:
        return bool(self.rows)

    def __call__(self, s: Floats) -> tuple[Floats, Floats]:
        """The values and the slopes."""
        if not self.rows:
            return np.zeros_like(s), np.zeros_like(s)
        table = np.array(self.rows)
        at = np.maximum(np.maximum.accumulate(table[:, 0]).searchsorted(s, "right") - 1, 0) if len(table) > 1 else 0
        start, a, b, c, d = table[at].T
        ds = np.maximum(s - start, 0.0)
        return a + ds * (b + ds * (c + ds * d)), b + ds * (2 * c + ds * 3 * d)


class Trace(NamedTuple):
    """Points of a curve, with its heading and curvature there."""

    points: Complexes
    headings: Floats
    curvatures: Floats


@dataclass(frozen=True)
class Spiral:
    """A curvature that changes evenly. Lines and arcs are the spirals in which it stays the same."""

    curvature: float
    rate: float
    length: float

    def trace(self, ds: Floats) -> Trace:
        headings = self._heading(ds)
        if self.rate:
            knots, corners = self._knots
            at = np.clip(knots.searchsorted(ds) - 1, 0, len(knots) - 1)
            points = corners[at] + self._chords(knots[at], ds)
        else:
            points = ds * np.sinc(headings / math.tau) * np.exp(0.5j * headings)
        return Trace(points, headings, self.curvature + self.rate * ds)

    @property
    def most_turn(self) -> float:
        return max(abs(self.curvature), abs(self.curvature + self.rate * self.length)) * self.length

    def _heading(self, ds: Floats) -> Floats:
        return ds * (self.curvature + self.rate * ds / 2)

    def _chords(self, starts: Floats, ends: Floats) -> Complexes:
        half = (ends - starts) / 2
        return np.asarray(
            np.exp(1j * self._heading((starts + half)[:, None] + half[:, None] * _NODES)) @ _WEIGHTS * half
        )

    @cached_property
    def _knots(self) -> tuple[Floats, Complexes]:
        knots = np.linspace(0.0, self.length, math.ceil(self.most_turn / _TURN_A_KNOT) + 2)
        return knots, np.concatenate([[0.0], np.cumsum(self._chords(knots[:-1], knots[1:]))])


@dataclass(frozen=True)
class CubicCurve:
    """u + iv as a cubic of a parameter. It ends where that is `last`, or without `last` after `length` metres."""

    coefficients: tuple[complex, ...]
    length: float
    last: float | None

    def trace(self, ds: Floats) -> Trace:
        parameters, distances = self._table
        if self.last is not None:
            # The file's length may be a little off, and the curve's end is what meets the next one.
            distances = distances * (self.length / max(distances[-1], _ROUNDING))
        p = np.interp(ds, distances, parameters)
        _, b, c, d = self.coefficients
        # A curve may start or end at rest, where it has no heading.
        inside = np.clip(p, parameters[1] / 100, parameters[-1] - parameters[1] / 100)
        velocity = b + inside * (2 * c + inside * 3 * d)
        curvatures = (velocity.conj() * (2 * c + 6 * d * inside)).imag / np.maximum(np.abs(velocity), 1e-9) ** 3
        return Trace(
            np.asarray(polynomial.polyval(p, self.coefficients), complex),
            np.asarray(np.angle(velocity), float),
            curvatures,
        )

    @property
    def true_length(self) -> float:
        return self._table[1].item(-1)

    @cached_property
    def _table(self) -> tuple[Floats, Floats]:
        size = int(np.clip(self.length / _TABLE_SPACING, *_TABLE_SIZES))
        parameters = np.linspace(0.0, self.length if self.last is None else self.last, size)
        steps = np.abs(np.diff(polynomial.polyval(parameters, self.coefficients)))
        return parameters, np.concatenate([[0.0], np.cumsum(steps)])


@dataclass(frozen=True)
class Geometry:
    """A piece of a reference line, from `s` on."""

    s: float
    start: complex
    heading: float
    shape: Spiral | CubicCurve

    def trace(self, s: Floats) -> Trace:
        """Past its ends it goes on straight."""
        ds = np.clip(s - self.s, 0.0, self.shape.length)
        points, headings, curvatures = self.shape.trace(ds)
        points = points + (s - self.s - ds) * np.exp(1j * headings)
        return Trace(self.start + points * cmath.rect(1.0, self.heading), self.heading + headings, curvatures)


class ReferenceLine:
    def __init__(self, pieces: Sequence[Geometry]) -> None:
        self._pieces = sorted(pieces, key=lambda piece: piece.s)
        self._starts = np.array([piece.s for piece in self._pieces])

    @property
    def length(self) -> float:
        return sum(piece.shape.length for piece in self._pieces)

    def trace(self, s: Floats) -> Trace:
        """At values of s that rise."""
        at = np.maximum(self._starts.searchsorted(s, "right") - 1, 0)
        numbers, firsts = np.unique(at, return_index=True)
        parts = [self._pieces[n].trace(part) for n, part in zip(numbers, np.split(s, firsts[1:]), strict=True)]
        points, headings, curvatures = (np.concatenate(column) for column in zip(*parts, strict=True))
        return Trace(points, np.unwrap(headings), curvatures)
