"""The speed limit at each place of each lane, from speed records and signs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from anticarla_ros.model import Manoeuvre
from anticarla_ros.roads.lane_tracing import TracedLane
from anticarla_ros.roads.lanes import Lane, bend_of
from anticarla_ros.roads.road import Limits
from anticarla_ros.roads.signs import Sign
from anticarla_ros.roads.waypoints import turn_of

_SHORTEST = 0.05  # m for which a limit holds


class _State(NamedTuple):
    """What a driver has met last: a speed record, and after it perhaps a sign."""

    record: float | None = None
    sign: float | None = None


class _Event(NamedTuple):
    s: float
    is_sign: bool
    limit: float | None


def with_speed_limits(traced: Sequence[TracedLane], signs: Sequence[Sign], default: float) -> tuple[Lane, ...]:
    """A sign holds until the next sign, a record with another limit, or a turn.

    Files seldom give limits inside junctions, so a lane without a record keeps that of the lane before it.
    """
    lanes = [each.lane for each in traced]
    events: dict[int, list[_Event]] = defaultdict(list, {i: list(_records(each)) for i, each in enumerate(traced)})
    for sign in signs:
        if sign.meaning in ("limit", "end_of_limit"):
            for each, station in sign.places:
                events[each.lane.index].append(_Event(each.s_at(station), True, sign.limit))
    for on_lane in events.values():
        on_lane.sort(key=lambda event: event[:2])
    entering = [_State()] * len(lanes)

    def leaving(index: int) -> _State:
        return _states(entering[index], events[index])[-1][1]

    pending = sorted((i for i in range(len(lanes)) if events[i]), key=lambda i: leaving(i).record or 0.0, reverse=True)
    while pending:
        lane = lanes[pending.pop()]
        state = leaving(lane.index)
        for successor in (lanes[index] for index in lane.successors):
            carried = state.sign if _carries_signs(lane, successor, lanes) else None
            beside = [i for i in (successor.left, successor.right) if i is not None and not lanes[i].predecessors]
            for index in (successor.index, *beside):
                merged = _State(entering[index].record or state.record, entering[index].sign or carried)
                if merged != entering[index]:
                    entering[index] = merged
                    pending.append(index)
    return tuple(_limited(lane, _states(entering[lane.index], events[lane.index]), default) for lane in lanes)


def _records(each: TracedLane) -> Iterator[_Event]:
    """In the driving direction. A lane's own record counts before that of its road."""
    own, road = each.record.limits, each.road.limits
    low, high = sorted(each.stations[[0, -1]].tolist())
    starts = sorted({low, *(s for s, _ in own + road if low < s < high)})
    for start, end in zip(starts, [*starts[1:], high], strict=True):
        if limit := _at(own, start) or _at(road, start):
            yield _Event(each.s_at(start if each.forward else end), False, limit)


def _at(limits: Limits, s: float) -> float | None:
    return next((limit for start, limit in reversed(limits) if start <= s), None)


def _states(state: _State, events: Sequence[_Event]) -> list[tuple[float, _State]]:
    states = [(0.0, state)]
    for s, is_sign, limit in events:
        if is_sign:
            state = _State(state.record, limit)
        elif limit != state.record:
            state = _State(limit, None)
        states.append((s, state))
    return states


def _carries_signs(lane: Lane, successor: Lane, lanes: Sequence[Lane]) -> bool:
    """A sign does not hold after a turn, nor on the road into which its lane merges."""
    if lane.junction is not None and turn_of(bend_of(lane)) != Manoeuvre.STRAIGHT:
        return False
    return lane is min((lanes[index] for index in successor.predecessors), key=bend_of)


def _limited(lane: Lane, states: Sequence[tuple[float, _State]], default: float) -> Lane:
    limits: list[tuple[float, float]] = []
    lengths: dict[float, float] = defaultdict(float)
    ends = [*(s for s, _ in states[1:]), lane.length]
    spans = [(s, end, state) for (s, state), end in zip(states, ends, strict=True)]
    lasting = [span for span in spans if span[1] - span[0] >= _SHORTEST] or spans[-1:]
    for s, end, state in lasting:
        limit = state.sign or state.record or default
        lengths[limit] += end - s
        if not limits or limits[-1][1] != limit:
            limits.append((s if limits else 0.0, limit))
    return replace(
        lane,
        speed_limit=max(lengths, key=lengths.__getitem__),
        limits=tuple(limits) if len(limits) > 1 else (),
        limit_stated=any(state != _State() for _, _, state in lasting),
    )
