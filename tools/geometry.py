"""Reference lines made of straights and arcs. Points and directions are complex numbers."""

import cmath
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Piece:
    """A straight, or an arc if it has a curvature."""

    start: complex
    direction: complex
    length: float
    curvature: float = 0.0

    def part(self, begin: float, end: float) -> "Piece":
        """The stretch between two distances from the start."""
        turn = cmath.exp(1j * self.curvature * begin)
        chord = (turn - 1) / (1j * self.curvature) if self.curvature else begin
        return Piece(self.start + self.direction * chord, self.direction * turn, end - begin, self.curvature)


def length_of(pieces: Sequence[Piece]) -> float:
    return sum(piece.length for piece in pieces)


def between(pieces: Sequence[Piece], begin: float, end: float) -> list[Piece]:
    """The stretch of a line between two distances from its start."""
    starts = itertools.accumulate((piece.length for piece in pieces), initial=0.0)
    spans = [(piece, max(begin - s, 0.0), min(end - s, piece.length)) for piece, s in zip(pieces, starts, strict=False)]
    return [piece.part(low, high) for piece, low, high in spans if high - low > 1e-6]


def unit(vector: complex) -> complex:
    return vector / abs(vector)


def rounded(points: Sequence[complex], radius: float) -> list[Piece]:
    """The line through the points, with an arc of that radius in place of each corner."""
    pieces = []
    position = points[0]
    for corner, after in itertools.pairwise(points[1:]):
        inward, outward = unit(corner - position), unit(after - corner)
        turn = cmath.phase(outward / inward)
        cut = radius * math.tan(abs(turn) / 2)
        pieces.append(Piece(position, inward, abs(corner - position) - cut))
        pieces.append(Piece(corner - inward * cut, inward, radius * abs(turn), math.copysign(1 / radius, turn)))
        position = corner + outward * cut
    pieces.append(Piece(position, unit(points[-1] - points[-2]), abs(points[-1] - position)))
    return [piece for piece in pieces if piece.length > 1e-6]


def joining(start: complex, direction: complex, end: complex, end_direction: complex) -> list[Piece]:
    """A straight between two poses in line, or the widest turn between two at a right angle."""
    if cmath.isclose(direction, end_direction):
        return rounded([start, end], 0.0)
    corner = start + direction * ((end - start) / direction).real
    return rounded([start, corner, end], min(abs(corner - start), abs(end - corner)))
