"""Who gives way to whom in a junction. Traffic, the pilot and the scorer all read this one answer."""

import cmath
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from anticarla_ros.model import Manoeuvre
from anticarla_ros.roads.junctions import (
    Conflict,
    Control,
    Junction,
    JunctionKind,
    Movement,
    Reason,
    roundabout_lanes,
    ways_through,
)
from anticarla_ros.roads.lanes import Lane, distances_along
from anticarla_ros.roads.locator import HEIGHT_TOLERANCE
from anticarla_ros.roads.signals import Signal
from anticarla_ros.roads.survey import Survey
from anticarla_ros.roads.waypoints import turn_of

_CAR_WIDTH = 2.0  # m; cars on paths that come nearer than this would touch
_SAME_ARM = math.radians(25)
_OPPOSITE = math.radians(135)
_ARM_WIDTH = 40.0  # m
_SIGNAL_REACH = 20.0  # m before a junction
_RANKS = {None: 2, "light": 2, "yield_sign": 1, "stop_sign": 0}


class RightOfWay:
    """The movements and junctions of a map."""

    def __init__(self, survey: Survey) -> None:
        self._lanes = survey.lanes
        self._survey = survey
        self.ring = roundabout_lanes(survey.lanes, survey.roundabouts)
        signals: dict[Control, Sequence[Signal]] = {
            "yield_sign": survey.yield_signs,
            "stop_sign": survey.stop_signs,
            "light": survey.lights,
        }
        self._controls = {
            line.lane: (control, signal)
            for control, of_kind in signals.items()
            for signal in of_kind
            for line in signal.stop_lines
            if (lane := self._lanes[line.lane]).junction is not None or lane.length - line.s <= _SIGNAL_REACH
        }
        by_junction: dict[int, list[Movement]] = defaultdict(list)
        for index, way in enumerate(ways_through(self._lanes)):
            movement = self._movement(index, *way)
            by_junction[movement.junction].append(movement)
        settled = {junction: self._settled(members) for junction, members in by_junction.items()}
        self.movements = tuple(sorted(itertools.chain(*settled.values()), key=lambda movement: movement.index))
        self.junctions = {junction: self._junction(members) for junction, members in settled.items()}
        self.by_lane: dict[int, tuple[Movement, ...]] = {}
        for movement in self.movements:
            for lane_index in (movement.entry, *movement.lanes):
                if lane_index is not None:
                    self.by_lane[lane_index] = (*self.by_lane.get(lane_index, ()), movement)

    def _movement(self, index: int, entry: int | None, way: tuple[int, ...], after: int | None) -> Movement:
        lanes = [self._lanes[i] for i in way]
        control, signal = next((self._controls[i] for i in (entry, *way) if i in self._controls), (None, None))
        return Movement(
            index=index,
            junction=lanes[0].junction or 0,
            entry=entry,
            lanes=way,
            exit=after,
            length=sum(lane.length for lane in lanes),
            turn=turn_of(sum(lane.yaws.item(-1) - lane.yaws.item(0) for lane in lanes)),
            control=control,
            light=signal.index if signal and control == "light" else None,
            circulating=entry in self.ring or way[0] in self.ring,
        )

    def _settled(self, members: Sequence[Movement]) -> list[Movement]:
        """The movements of one junction, with their conflicts."""
        paths = {each.index: np.vstack([self._lanes[i].centre for i in each.lanes]) for each in members}
        plans = {index: path[:, 0] + 1j * path[:, 1] for index, path in paths.items()}
        along = {index: distances_along(path) for index, path in paths.items()}
        conflicts: dict[int, list[Conflict]] = defaultdict(list)
        for one, other in itertools.combinations(members, 2):
            if one.lanes[0] == other.lanes[0] or (one.entry == other.entry and one.entry is not None):
                continue
            near = np.abs(plans[one.index][:, None] - plans[other.index]) < _CAR_WIDTH
            near &= np.abs(paths[one.index][:, 2, None] - paths[other.index][:, 2]) < HEIGHT_TOLERANCE
            if not near.any():
                continue
            merge = one.exit == other.exit and one.exit is not None
            first = {one.index: int(near.any(axis=1).argmax()), other.index: int(near.any(axis=0).argmax())}
            yielder, reason = self._yielder(one, other, members, first)
            for this, that in ((one, other), (other, one)):
                x, y, _ = paths[this.index][first[this.index]].tolist()
                s, other_s = (along[each.index].item(first[each.index]) for each in (this, that))
                conflicts[this.index].append(
                    Conflict(that.index, "merge" if merge else "cross", s, other_s, x, y, this is yielder, reason)
                )
        return [replace(each, conflicts=tuple(conflicts[each.index])) for each in members]

    def _yielder(
        self, one: Movement, other: Movement, members: Sequence[Movement], first: dict[int, int]
    ) -> tuple[Movement | None, Reason]:
        """The one that gives way, by the first rule that tells them apart. They meet at their points `first`."""
        lights = [self._survey.lights[each.light] for each in (one, other) if each.light is not None]
        if len(lights) == 2 and lights[0].group != lights[1].group:
            return None, "lights"
        angle = math.remainder(self._heading(other) - self._heading(one), math.tau)
        opposite = abs(angle) > _OPPOSITE
        stopped = one.control == other.control == "stop_sign" and all(m.control == "stop_sign" for m in members)
        ranks: list[tuple[Reason, tuple[float, ...], tuple[float, ...]]] = [
            ("priority", (self._outranks(one, other),), (self._outranks(other, one),)),
            ("sign", (_RANKS[one.control],), (_RANKS[other.control],)),
            ("roundabout", (self._circulates(one, first[one.index]),), (self._circulates(other, first[other.index]),)),
            # A lane without a light at a junction with lights is a slip lane.
            ("sign", (one.light is not None,), (other.light is not None,)),
        ]
        if opposite:
            ranks.append(("oncoming", (not self._turns_across(one),), (not self._turns_across(other),)))
        elif not stopped:
            ranks.append(("major_road", self._importance(one, members), self._importance(other, members)))
        if opposite or abs(angle) < _SAME_ARM:
            ranks.append(("side", (-self._bend(one),), (-self._bend(other),)))
        else:
            from_kerb_side = (angle > 0) != self._lanes[one.lanes[0]].left_hand
            ranks.append(("side", (not from_kerb_side,), (from_kerb_side,)))
        ranks.append(("side", (-one.index,), (-other.index,)))
        reason, own, others = next(rank for rank in ranks if rank[1] != rank[2])
        return one if own < others else other, "all_way_stop" if stopped and reason != "priority" else reason

    def _circulates(self, movement: Movement, point: int) -> bool:
        """Whether it is on a ring at one of its points. Some files make a whole roundabout one junction."""
        lanes = np.repeat(movement.lanes, [len(self._lanes[index].centre) for index in movement.lanes])
        return movement.circulating or lanes[point] in self.ring

    def _heading(self, movement: Movement) -> float:
        return self._lanes[movement.lanes[0]].yaws.item(0)

    def _bend(self, movement: Movement) -> float:
        """How far it turns, in steps of 0.1 rad, so that rounding decides nothing."""
        return round(abs(sum(self._lanes[i].yaws.item(-1) - self._lanes[i].yaws.item(0) for i in movement.lanes)), 1)

    def _turns_across(self, movement: Movement) -> bool:
        return movement.turn == (Manoeuvre.RIGHT if self._lanes[movement.lanes[0]].left_hand else Manoeuvre.LEFT)

    def _outranks(self, one: Movement, other: Movement) -> bool:
        """By the file's records, which name connecting roads. Some files name the incoming roads."""
        roads = [{self._lanes[i].road_name for i in (m.entry, *m.lanes) if i is not None} for m in (one, other)]
        return any(pair in self._survey.priorities for pair in itertools.product(*roads))

    def _importance(self, movement: Movement, members: Sequence[Movement]) -> tuple[float, ...]:
        """A priority sign makes a road the major one. So does going on through the junction, and then its width."""
        heading = self._heading(movement)
        arm = [each for each in members if abs(math.remainder(self._heading(each) - heading, math.tau)) < _SAME_ARM]
        signed = movement.entry in self._survey.priority_lanes
        return signed, any(each.turn == Manoeuvre.STRAIGHT for each in arm), len({each.entry for each in arm})

    def _junction(self, members: Sequence[Movement]) -> Junction:
        controls = {each.control for each in members}
        reasons = {conflict.reason for each in members for conflict in each.conflicts}
        kind: JunctionKind = "uncontrolled"
        if "light" in controls:
            kind = "lights"
        elif any(each.circulating or self.ring.intersection(each.lanes) for each in members):
            kind = "roundabout"
        elif controls == {"stop_sign"}:
            kind = "all_way_stop"
        elif (
            controls != {None} or "priority" in reasons or any(m.entry in self._survey.priority_lanes for m in members)
        ):
            kind = "priority"
        x, y, _ = np.vstack([self._lanes[i].centre for each in members for i in each.lanes]).mean(axis=0).tolist()
        indices = tuple(each.index for each in members)
        return Junction(members[0].junction, kind, _arms(members, self._lanes), indices, x, y)


def _arms(members: Sequence[Movement], lanes: Sequence[Lane]) -> int:
    """A way in and a way out that lie side by side are one arm, even where each is a road of its own."""
    mouths: dict[tuple[object, bool], tuple[complex, complex]] = {}
    for movement in members:
        for outside, inside, at in ((movement.entry, movement.lanes[0], 0), (movement.exit, movement.lanes[-1], -1)):
            lane = lanes[inside]
            outwards = cmath.rect(1.0 if at else -1.0, lane.yaws[at])
            beyond = lanes[inside if outside is None else outside]
            road = beyond.road_id, beyond.lane_id > 0
            mouths.setdefault((road, bool(at)), (complex(*lane.centre[at, :2]), outwards))
    ways_in, ways_out = ([mouth for (_, out), mouth in mouths.items() if out == side] for side in (False, True))
    lone = 0
    for place, outwards in ways_in:
        beside = [
            m for m in ways_out if abs(cmath.phase(m[1] / outwards)) < _SAME_ARM and abs(m[0] - place) < _ARM_WIDTH
        ]
        lone += not beside
    return len(ways_out) + lone
