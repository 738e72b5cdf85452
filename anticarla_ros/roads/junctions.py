"""Junctions, the ways through them, and the places where two ways meet."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from anticarla_ros.model import Manoeuvre
from anticarla_ros.roads.lanes import Lane

Control = Literal["light", "stop_sign", "yield_sign"]
Reason = Literal["lights", "priority", "sign", "roundabout", "oncoming", "major_road", "all_way_stop", "side"]
JunctionKind = Literal["lights", "all_way_stop", "priority", "roundabout", "uncontrolled"]

_MAX_WAYS = 32  # from one lane; lanes that fork again and again would give very many
_MAX_RING_LENGTH = 450.0  # m
_MAX_RING_SEARCH = 2000  # lanes tried from one start
_MIN_ROUNDNESS = 0.86  # the area inside a ring, over that of a circle as long; a square has 0.79
_MAX_STRAIGHT_SHARE = 0.35
_STRAIGHT = 1 / 150  # 1/m


@dataclass(frozen=True)
class Conflict:
    """Where a movement meets the movement `other`: `s` along it, and `other_s` along that one.

    One of the two `gives_way`, unless the reason is "lights". At an "all_way_stop" that only breaks a tie. The reason
    "side" means that the map has no rule, so the car that comes from the kerb's side goes first.
    """

    other: int
    kind: Literal["cross", "merge"]
    s: float
    other_s: float
    x: float
    y: float
    gives_way: bool
    reason: Reason


@dataclass(frozen=True, eq=False)
class Movement:
    """A way through a junction: from the lane `entry`, along the junction's `lanes`, to the lane `exit`."""

    index: int
    junction: int
    entry: int | None
    lanes: tuple[int, ...]
    exit: int | None
    length: float
    turn: Manoeuvre
    control: Control | None
    light: int | None
    circulating: bool
    """Whether it comes from a roundabout's ring."""
    conflicts: tuple[Conflict, ...] = ()


@dataclass(frozen=True)
class Junction:
    """`arms` is the number of roads that meet here, and `movements` holds indices."""

    id: int
    kind: JunctionKind
    arms: int
    movements: tuple[int, ...]
    x: float
    y: float

    @property
    def is_intersection(self) -> bool:
        """Files also call it a junction where one road only goes on as another."""
        return self.arms > 2 or self.kind != "uncontrolled"


def ways_through(lanes: Sequence[Lane]) -> Iterator[tuple[int | None, tuple[int, ...], int | None]]:
    """Each way through a junction: the lane before, the junction's lanes, and the lane after."""
    for first in lanes:
        if first.junction is None or first.kind != "driving":
            continue
        entries: list[int | None] = [i for i in first.predecessors if lanes[i].junction != first.junction]
        if not entries and first.predecessors:
            continue
        ways: list[tuple[int, ...]] = [(first.index,)]
        for count, way in enumerate(ways):
            onward = lanes[way[-1]].successors
            if count < _MAX_WAYS * len(way):
                ways += [(*way, i) for i in onward if lanes[i].junction == first.junction and i not in way]
            exits: list[int | None] = [i for i in onward if lanes[i].junction != first.junction]
            if exits or not onward:
                yield from ((entry, way, after) for entry in entries or [None] for after in exits or [None])


def roundabout_lanes(lanes: Sequence[Lane], declared: frozenset[int]) -> set[int]:
    """The lanes of one-way rings that are short and round, or whose junctions are `declared` a roundabout."""
    one_way = {lane.index for lane in lanes if lane.kind == "driving" and lane.twin is None}
    one_way -= {lane.index for lane in lanes if lane.junction is None and lane.oncoming is not None}
    one_way -= {
        i for lane in lanes if lane.index not in one_way for i in lane.predecessors if lanes[i].junction is None
    }
    ring: set[int] = set()
    for start in sorted(one_way):
        if start not in ring and lanes[start].junction is not None and len(lanes[start].predecessors) > 0:
            ring.update(_ring_from(start, lanes, one_way, declared))
    for index in list(ring):
        lane = lanes[index]
        if lane.junction is None:
            ring.update(i for i in (lane.left, lane.right) if i is not None)
    return ring


def _ring_from(start: int, lanes: Sequence[Lane], one_way: set[int], declared: frozenset[int]) -> tuple[int, ...]:
    inwards = -1 if lanes[start].left_hand else 1
    pending: list[tuple[tuple[int, ...], float, float]] = [((start,), 0.0, 0.0)]
    for _ in range(_MAX_RING_SEARCH):
        if not pending:
            break
        path, length, turned = pending.pop()
        last = lanes[path[-1]]
        turn = inwards * (last.yaws.item(-1) - last.yaws.item(0))
        length, turned = length + last.length, turned + turn
        if turn < -0.2 or length > _MAX_RING_LENGTH or turned > 1.2 * math.tau:
            continue
        if start in last.successors:
            ring = [lanes[index] for index in path]
            if {lane.junction for lane in ring} - {None} <= declared or _is_round(ring, length):
                return path
        pending += [((*path, i), length, turned) for i in last.successors if i in one_way and i not in path]
    return ()


def _is_round(ring: Sequence[Lane], length: float) -> bool:
    points = [complex(x, y) for lane in ring for x, y, _ in (lane.centre - ring[0].centre[0]).tolist()]
    area = abs(sum((a.conjugate() * b).imag for a, b in zip(points, points[1:] + points[:1], strict=True))) / 2
    straight = sum(lane.length for lane in ring if abs(lane.yaws[-1] - lane.yaws[0]) < _STRAIGHT * lane.length)
    return 4 * math.pi * area > _MIN_ROUNDNESS * length**2 and straight < _MAX_STRAIGHT_SHARE * length
