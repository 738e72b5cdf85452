"""Turns the plan into roads that stop short of each junction, and the ways across the junctions."""

import cmath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tools.geometry import Piece, joining, rounded, unit
from tools.midtown.plan import Street

LANE_WIDTH = 3.5  # m
_KERB_RADIUS = 8.5  # m, of the carriageway's edge at a corner


@dataclass(frozen=True)
class Arm:
    """One end of a road: its `mouth` on the junction's edge, and the direction `inward` to the junction."""

    road: int
    junction: int
    is_end: bool
    lanes: int
    mouth: complex
    inward: complex

    def lane_id(self, rank: int, *, entering: bool) -> int:
        """The id of the lane `rank` places from the centre line. Negative lanes run from a road's start to its end."""
        return -rank if self.is_end == entering else rank


@dataclass(frozen=True)
class Road:
    """A street between its two junctions."""

    id: int
    street: Street
    pieces: list[Piece]
    start: Arm
    end: Arm


@dataclass(frozen=True)
class Way:
    """One lane across a junction. One that runs `along_kerb` carries the pavement too."""

    entry: Arm
    entry_rank: int
    exit: Arm
    exit_rank: int
    along_kerb: bool

    @property
    def pieces(self) -> list[Piece]:
        """The lane's left edge."""
        inward, outward = self.entry.inward, -self.exit.inward
        start = self.entry.mouth - 1j * inward * LANE_WIDTH * (self.entry_rank - 1)
        end = self.exit.mouth - 1j * outward * LANE_WIDTH * (self.exit_rank - 1)
        return joining(start, inward, end, outward)


def lay_roads(streets: Sequence[Street]) -> list[Road]:
    """Roads are numbered from 1 and junctions from 1000."""
    meeting: dict[complex, list[tuple[complex, int]]] = defaultdict(list)
    for street in streets:
        points = [street.start, *street.corners, street.end]
        meeting[street.start].append((unit(points[0] - points[1]), street.lanes))
        meeting[street.end].append((unit(points[-1] - points[-2]), street.lanes))

    def arm(road: int, street: Street, centre: complex, towards: complex) -> Arm:
        inward = unit(centre - towards)
        crossing_lanes = max(lanes for other, lanes in meeting[centre] if abs((other / inward).imag) > 0.5)
        mouth = centre - inward * (crossing_lanes * LANE_WIDTH + _KERB_RADIUS)
        return Arm(road, 1000 + list(meeting).index(centre), centre == street.end, street.lanes, mouth, inward)

    roads = []
    for number, street in enumerate(streets, start=1):
        points = [street.start, *street.corners, street.end]
        start, end = arm(number, street, points[0], points[1]), arm(number, street, points[-1], points[-2])
        roads.append(
            Road(number, street, rounded([start.mouth, *street.corners, end.mouth], street.radius), start, end)
        )
    return roads


def ways_across(arms: Sequence[Arm]) -> Iterator[Way]:
    """Every lane goes straight on; the innermost also turns left, and the outermost right."""
    for entry in arms:
        exits = {round(cmath.phase(-arm.inward / entry.inward) / (cmath.pi / 2)): arm for arm in arms if arm != entry}
        left, ahead, right = exits.get(1), exits.get(0), exits.get(-1)
        if left:
            yield Way(entry, 1, left, 1, along_kerb=False)
        if ahead:
            for rank in range(1, entry.lanes + 1):
                yield Way(entry, rank, ahead, rank, along_kerb=right is None and rank == entry.lanes)
        if right:
            yield Way(entry, entry.lanes, right, right.lanes, along_kerb=True)
