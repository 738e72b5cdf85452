"""Reads the conditions of triggers: their checks, their edges and their delays."""

import math
import operator
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from anticarla_ros.model import RATE, Operator, Value
from anticarla_ros.model.triggers import (
    Check,
    Clear,
    Condition,
    Facing,
    Holds,
    InState,
    Remains,
    Separation,
    Touching,
    Travelled,
    Trigger,
    VariableIs,
)
from anticarla_ros.signals import Signals
from anticarla_ros.story.distances import apart, box_of, shortest
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.positions import lane_from, lane_id_at, pose_of, resolve, sign_along
from anticarla_ros.story.roadway import is_at_dead_end, road_position_of
from anticarla_ros.story.stage import Stage, Unfit

_ON_A_STEP = 1e-9
_EQUAL = 1e-6
_STANDING = 1e-3  # m/s
_EGO_STANDING = 0.05  # m/s; a car with real brakes creeps
_ORDERS: Mapping[Operator, Callable[[Any, Any], bool]] = {
    Operator.LESS: operator.lt,
    Operator.AT_MOST: operator.le,
    Operator.EQUAL: operator.eq,
    Operator.UNEQUAL: operator.ne,
    Operator.AT_LEAST: operator.ge,
    Operator.GREATER: operator.gt,
}


def compare(value: Value, sign: Operator, bound: Value) -> bool:
    """Numbers that differ by rounding only are equal. No comparison with NaN holds."""
    if isinstance(value, str) or isinstance(bound, str):
        return _ORDERS[sign](str(value), str(bound))
    return not math.isnan(value) and _ORDERS[sign](bound if abs(value - bound) < _EQUAL else value, bound)


class States(Protocol):
    """What triggers know of the story's elements. A tick is a transition's number."""

    tick: int

    def is_in(self, check: InState, since: int) -> bool: ...


class Checker:
    """Says whether checks hold in the latest frame. None holds for an actor that is absent."""

    def __init__(self, stage: Stage, signals: Signals, states: States) -> None:
        self.stage = stage
        self.states = states
        self._signals = signals
        self._since: dict[tuple[str, str], float] = {}
        """When each watched actor was last not in a state."""

    def watch(self, check: Check) -> None:
        """How long an actor has stood counts from before the condition is first read."""
        if isinstance(check, Remains):
            self._since[check.actor, check.state] = math.inf

    def observe(self) -> None:
        now = self.stage.frame.time
        for (name, state), since in self._since.items():
            mover = self.stage.mover_of(name)
            is_in = self.stage.is_there(mover) and self._is_in(mover, state)
            self._since[name, state] = min(since, now) if is_in else math.inf

    def holds(self, check: Check, since: int) -> bool:
        """A transition counts if it came after the tick `since`."""
        match check:
            case Holds(formula):
                return self._signals.holds(formula)
            case InState():
                return self.states.is_in(check, since)
            case VariableIs(name, sign, value):
                return compare(self.stage.variables[name], sign, value)
        try:
            return self._holds_for(check, self.stage.find(check.actor))
        except Unfit:
            return False

    def _holds_for(self, check: Separation | Travelled | Facing | Touching | Remains | Clear, mover: Mover) -> bool:
        match check:
            case Separation():
                return compare(self._separation(check, mover), check.operator, check.value)
            case Travelled(_, distance):
                return mover.travelled >= distance - _EQUAL
            case Facing(_, heading, tolerance):
                return abs(math.remainder(mover.reference.yaw - heading, math.tau)) <= tolerance
            case Touching(_, others):
                return any(self._touch(mover, self.stage.mover_of(other)) for other in others)
            case Remains(name, state, duration):
                return self.stage.frame.time - self._since[name, state] >= duration - _EQUAL
            case Clear():
                return self._is_clear(check, mover)

    def _is_clear(self, check: Clear, mover: Mover) -> bool:
        here, whole = road_position_of(self.stage.road_map, mover), check.between_boxes
        road, s = here.road, here.s
        own, left = lane_id_at(road, s, here.t), sign_along(road, s, mover.reference.yaw)
        section = road.sections[road.section_at(s)].lanes
        lanes = {
            lane
            for first, last in check.lanes
            for count in range(max(first, -len(section)), min(last, len(section)) + 1)
            if (lane := lane_from(own, left * count)) in section
            and (check.with_oncoming or road.runs_forward(lane, s) == road.runs_forward(own, s))
        }
        for other in filter(self.stage.is_there, map(self.stage.mover_of, check.others)):
            way = apart(mover, box_of(mover, whole=whole), box_of(other, whole=whole), on_road=True)
            if -check.behind <= way.gap("along") <= check.ahead and road.lane_at(s, here.t + left * way.aside) in lanes:
                return False
        return any(section[lane].kind == "driving" for lane in lanes)

    def _is_in(self, mover: Mover, state: str) -> bool:
        if state == "standing":
            is_driven = mover is self.stage.ego and not self.stage.ego_is_scripted
            return abs(mover.speed) < (_EGO_STANDING if is_driven else _STANDING)
        if state == "end_of_road":
            return is_at_dead_end(mover)
        pose = mover.reference
        found = self.stage.road_map.locate(pose.x, pose.y, pose.z, pose.yaw)
        return abs(found.offset) > found.width / 2

    def _touch(self, first: Mover, second: Mover) -> bool:
        stage = self.stage
        if stage.ego in {first, second}:
            return any(collision.actor in {first.actor, second.actor} for collision in stage.frame.collisions)
        return stage.is_there(second) and not shortest(box_of(first, whole=True), box_of(second, whole=True))

    def _separation(self, check: Separation, mover: Mover) -> float:
        stage, whole = self.stage, check.between_boxes
        target = stage.find(check.target) if isinstance(check.target, str) else pose_of(resolve(stage, check.target))
        own, other = box_of(mover, whole=whole), box_of(target, whole=whole)
        way = apart(mover, own, other, on_road=check.on_road)
        distance = shortest(own, other) if check.axis == "shortest" else abs(way.gap(check.axis))
        if check.measure == "distance":
            return distance
        if check.measure == "headway":
            return distance / abs(mover.speed) if way.ahead >= 0.0 and abs(mover.speed) > _STANDING else math.nan
        turn = other.direction / own.direction
        along = math.copysign(1.0, turn.real) if check.on_road and abs(turn.real) > math.sqrt(0.5) else turn
        velocity = (target.speed if isinstance(target, Mover) else 0.0) * along - mover.speed
        line = {"along": way.ahead, "across": 1j * way.aside, "shortest": complex(way.ahead, way.aside)}[check.axis]
        closing = -(velocity * line.conjugate()).real / (abs(line) or 1.0)
        return distance / closing if closing > _STANDING else math.nan


class ArmedTrigger:
    """Read it in each step while its element can start or stop. It samples every condition, whatever the others say."""

    def __init__(self, trigger: Trigger, checker: Checker) -> None:
        self._groups = [[_ArmedCondition(condition, checker) for condition in group] for group in trigger]

    def fires(self) -> bool:
        samples = [[condition.sample() for condition in group] for group in self._groups]
        return any(map(all, samples))

    def arm(self, since: int) -> None:
        for group in self._groups:
            for condition in group:
                condition.arm(since)


class _ArmedCondition:
    def __init__(self, condition: Condition, checker: Checker) -> None:
        self._condition, self._checker = condition, checker
        self._delay = math.ceil(condition.delay * RATE - _ON_A_STEP)
        for check in condition.checks:
            checker.watch(check)
        self.arm(0)

    def arm(self, since: int) -> None:
        self._since = since
        self._last: bool | None = None
        self._due: deque[int] = deque()
        """The steps in which it is going to hold."""

    def sample(self) -> bool:
        condition, checker, last = self._condition, self._checker, self._last
        holding = (checker.holds(check, self._since) for check in condition.checks)
        now = bool(last and condition.edge == "once") or (all if condition.needs_all else any)(holding)
        self._last, self._since = now, checker.states.tick
        if condition.edge not in {"none", "once"}:
            now = last is not None and now != last and condition.edge in {"either", "rising" if now else "falling"}
        if not self._delay:
            return now
        step = checker.stage.frame.step
        if now:
            self._due.append(step + self._delay)
        while self._due and self._due[0] < step:
            self._due.popleft()
        return bool(self._due) and self._due[0] == step
