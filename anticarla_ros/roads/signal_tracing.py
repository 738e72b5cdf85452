"""Gives lights, stop signs and yield signs their stop lines, their groups, and a place for each head."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from anticarla_ros.model import Pose
from anticarla_ros.roads.ground import Ground
from anticarla_ros.roads.lanes import Lane
from anticarla_ros.roads.opendrive import Document
from anticarla_ros.roads.signals import Signal, StopLine
from anticarla_ros.roads.signs import Meaning, Sign

_MAX_SHIFT = 20.0  # m; a signal this near a junction's entry has its stop line there, as in the Leaderboard
_MAX_SHIFT_LANES = 200
_SAME_PLACE = 20.0  # m along a lane
_SAME_APPROACH = 0.5  # the cosine of the angle between two stop lines
_SAME_AXIS = 0.8
# From the stop line, a head 16 m away has its top lamp 17 degrees above a roof camera's axis: inside a 16:9 view.
_HEAD_DISTANCES = (16.0, 22.0)  # m
_HEAD_HEIGHT = 5.8  # m
_PLATE_HEIGHT = 2.3  # m
_LIGHTS: tuple[Meaning, ...] = ("light", "extra_light")

Signals = tuple[Signal, ...]


@dataclass(eq=False)
class _Claim:
    """The stop lines that a sign governs on one approach."""

    sign: Sign
    lines: list[StopLine] = field(default_factory=list)
    repeaters: list[str] = field(default_factory=list)


def trace_signals(
    document: Document, signs: Sequence[Sign], lanes: Sequence[Lane], ground: Ground
) -> tuple[Signals, Signals, Signals]:
    """The lights, the stop signs and the yield signs. Where several are for one place, that is their rank."""
    claims = _Claims(document, lanes)
    lights = [claim for meaning in _LIGHTS for claim in claims.of(signs, meaning)]
    stops, yields = claims.of(signs, "stop_sign"), claims.of(signs, "yield_sign")
    return (
        tuple(_lights(document, lights, claims.controllers, lanes, ground)),
        tuple(_plate(index, claim, lanes, ground) for index, claim in enumerate(stops)),
        tuple(_plate(index, claim, lanes, ground) for index, claim in enumerate(yields)),
    )


def priority_lanes(signs: Sequence[Sign], lanes: Sequence[Lane]) -> frozenset[int]:
    """The last lanes before the junctions that priority signs announce."""
    found = set()
    for each, station in (place for sign in signs if sign.meaning == "priority" for place in sign.places):
        for lane, _ in _stopping_places(lanes[each.lane.index], each.point_at(station), lanes):
            last = lane
            while last.index not in found:
                found.add(last.index)
                last = next((lanes[i] for i in last.successors if lanes[i].junction is None), last)
    return frozenset(found)


def stray_stops(signs: Sequence[Sign], lanes: Sequence[Lane]) -> frozenset[int]:
    """The lanes whose only lights or stop signs stand past the end of their road."""
    found: dict[bool, set[int]] = {True: set(), False: set()}
    for each, s in (place for sign in signs if sign.meaning in ("light", "stop_sign") for place in sign.places):
        stops = _stopping_places(lanes[each.lane.index], each.point_at(s), lanes)
        found[s - 0.01 >= each.road.length].update(lane.index for lane, _ in stops)
    return frozenset(found[True] - found[False])


class _Claims:
    """Gives each place on a lane to the first sign that asks for it."""

    def __init__(self, document: Document, lanes: Sequence[Lane]) -> None:
        self._document, self._lanes = document, lanes
        self._taken: dict[int, list[tuple[float, _Claim]]] = defaultdict(list)
        self.controllers = {
            control.get("signalId", "").strip(): controller.get("id", "")
            for controller in document.root.findall("controller")
            for control in controller.findall("control")
        }

    def of(self, signs: Sequence[Sign], meaning: Meaning) -> list[_Claim]:
        chosen = sorted((sign for sign in signs if sign.meaning == meaning), key=lambda sign: (len(sign.id), sign.id))
        return [claim for sign in chosen for claim in self._claim(sign)]

    def _claim(self, sign: Sign) -> list[_Claim]:
        own: list[_Claim] = []
        rivals: list[_Claim] = []
        for each, station in sorted(sign.places, key=lambda place: place[0].lane.index):
            for lane, at in _stopping_places(self._lanes[each.lane.index], each.point_at(station), self._lanes):
                x, y, z = lane.centre[at].tolist()
                yaw = math.remainder(lane.yaws[at], math.tau)
                line = StopLine(lane.index, x, y, z, yaw, lane.widths.item(at), lane.s.item(at))
                if rival := next(
                    (claim for s, claim in self._taken[lane.index] if abs(s - line.s) < _SAME_PLACE), None
                ):
                    rivals += [rival] if rival.sign is not sign and rival not in rivals else []
                    continue
                claim = next((each for each in own if math.cos(each.lines[0].yaw - yaw) > _SAME_APPROACH), None)
                if claim is None:
                    own.append(claim := _Claim(sign))
                claim.lines.append(line)
                self._taken[lane.index].append((line.s, claim))
        for rival in rivals[:1] if not own else ():
            self._give_up(sign, rival)
        return own

    def _give_up(self, sign: Sign, rival: _Claim) -> None:
        subject = f"signal {sign.id}, at the stop line of signal {rival.sign.id}"
        if sign.meaning not in _LIGHTS and sign.meaning != rival.sign.meaning:
            self._document.omit(sign.line, subject, "left out, because the other signal counts first", minor=True)
            return
        rival.repeaters.append(sign.id)
        if sign.meaning in _LIGHTS and self.controllers.get(sign.id) != self.controllers.get(rival.sign.id):
            problem = "it shows the other light's state and not its controller's, because a lane has one light"
            self._document.omit(sign.line, subject, problem)
        else:
            self._document.omit(sign.line, subject, "read as a repeat of the other signal", minor=True)


def _lights(
    document: Document, claims: Sequence[_Claim], controllers: dict[str, str], lanes: Sequence[Lane], ground: Ground
) -> Iterator[Signal]:
    groups: dict[object, int] = {}
    axes: dict[object, list[float]] = defaultdict(list)
    for index, claim in enumerate(claims):
        name, line = claim.sign.id, claim.lines[0]
        junction, lane = _junction_after(line, lanes), lanes[line.lane]
        # Without a controller, the lights of one approach change together.
        switch = (junction, controllers.get(name, (lane.road_id, lane.lane_id > 0)))
        axis = next((yaw for yaw in axes[switch] if abs(math.cos(yaw - line.yaw)) > _SAME_AXIS), None)
        if axis is None:
            axes[switch].append(axis := line.yaw)
            if len(axes[switch]) > 1:
                problem = "it takes turns with the other lights of its controller, because their roads cross"
                document.omit(claim.sign.line, f"signal {name}", problem, minor=True)
        group = groups.setdefault((switch, axis), len(groups))
        head = _hanging_head(claim.lines, lanes)
        post = ground.post_near(head.x, head.y, head.z - _HEAD_HEIGHT, left_hand=lane.left_hand)
        yield Signal(index, name, junction, group, head, tuple(claim.lines), post, tuple(claim.repeaters))


def _stopping_places(claimed: Lane, at: int, lanes: Sequence[Lane]) -> list[tuple[Lane, int]]:
    """The junction's entry, or else the signal's own place, as lanes and the index of a point on each."""
    if claimed.junction is not None:
        inside = _junction_lanes(claimed, lanes, attrgetter("predecessors"))
        before = [lanes[index] for lane in inside for index in lane.predecessors]
        return [(entry, -1) for entry in before if entry.junction is None] or [(claimed, at)]
    lane, distance = claimed, claimed.length - claimed.s[at]
    for _ in range(_MAX_SHIFT_LANES):
        if distance >= _MAX_SHIFT or not lane.successors:
            break
        if lanes[lane.successors[0]].junction is not None:
            return [(lane, -1)]
        lane = lanes[lane.successors[0]]
        distance += lane.length
    return [(claimed, at)]


def _junction_after(line: StopLine, lanes: Sequence[Lane]) -> int | None:
    lane = lanes[line.lane]
    if line.s < lane.length:
        return lane.junction
    junctions = [lane.junction, *(lanes[index].junction for index in lane.successors)]
    return next((junction for junction in junctions if junction is not None), None)


def _hanging_head(lines: Sequence[StopLine], lanes: Sequence[Lane]) -> Pose:
    """Over the far side of the junction, in line with the approach. Files give only the foot of a pole, if that."""
    yaw = lines[0].yaw
    ahead = np.array([math.cos(yaw), math.sin(yaw)])
    middle = np.mean([(line.x, line.y) for line in lines], axis=0)
    ways = [lane for line in lines for lane in _junction_lanes(lanes[line.lane], lanes, attrgetter("successors"))]
    crossing = np.vstack([lane.centre for lane in ways])
    distance = np.clip(((crossing[:, :2] - middle) @ ahead).max(), *_HEAD_DISTANCES)
    x, y = (middle + ahead * distance).tolist()
    road_z = crossing[np.hypot(crossing[:, 0] - x, crossing[:, 1] - y).argmin(), 2]
    return Pose(x, y, float(road_z) + _HEAD_HEIGHT, math.remainder(yaw + math.pi, math.tau))


def _junction_lanes(first: Lane, lanes: Sequence[Lane], links: Callable[[Lane], Sequence[int]]) -> list[Lane]:
    """A lane, and the lanes that its links lead to without leaving a junction."""
    reached = [first]
    for lane in reached:
        reached += [lanes[i] for i in links(lane) if lanes[i].junction is not None and lanes[i] not in reached]
    return reached


def _plate(index: int, claim: _Claim, lanes: Sequence[Lane], ground: Ground) -> Signal:
    line = next((line for line in claim.lines if lanes[line.lane].kerbside is None), claim.lines[0])
    left_hand = lanes[line.lane].left_hand
    reach = -line.width / 2 if left_hand else line.width / 2
    kerb = (line.x + math.sin(line.yaw) * reach, line.y - math.cos(line.yaw) * reach, line.z)
    post = ground.post_near(*kerb, left_hand=left_hand)
    x, y, z = post or kerb
    head = Pose(x, y, z + _PLATE_HEIGHT, math.remainder(line.yaw + math.pi, math.tau))
    junction = _junction_after(line, lanes)
    return Signal(index, claim.sign.id, junction, index, head, tuple(claim.lines), post, tuple(claim.repeaters))
