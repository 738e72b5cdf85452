"""Which line to drive: passing what blocks the lane, and waiting for a gap before any lane change."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ActorKind, LightState, Manoeuvre, Pose, Route
from anticarla_ros.pilot.belief import PLANNING_PERIOD, Belief
from anticarla_ros.pilot.limit import Limit
from anticarla_ros.pilot.path import Path, axle_to_nose, shortest_shift
from anticarla_ros.pilot.prediction import MOVING, RoadUser
from anticarla_ros.pilot.style import Style
from anticarla_ros.pilot.traffic import berth_for, beside
from anticarla_ros.roads import Course, LanePosition, RoadMap, distances_along

_CLEARANCE = 0.45  # m, on top of the berth
_SLOW = 7.0  # m/s; it overtakes cyclists and pedestrians who are slower
_WORTHWHILE = 2.0  # m/s
_FAST_ROAD = 20.5  # m/s
_PATIENCE = 3.0  # s behind a vehicle or a person that stands
_PATIENCE_AT_A_SOLID_LINE = 15.0  # s
_PATIENCE_IN_A_QUEUE = 45.0  # s, not counting red lights
_QUEUE_LENGTH = 40.0  # m before a junction or a stop line
_CROSSING_BACK = 12.0  # m more of broken line, for the way back
_NOTICE, _NOTICE_TIME = 12.0, 5.0  # m and s
_SAME_BLOCK = 15.0  # m between two obstacles that are passed in one go
_CHANGE_TIME = 3.5  # s for the width of a lane
_LANE_WIDTH = 3.5  # m
_PAST_THE_CORNER = 2.5  # m beyond an obstacle's rear by which the rear axle is all the way across
_ACCELERATION, _BRAKING = 1.5, 2.5  # m/s²
_HEADWAY, _LEAST_GAP = 0.7, 2.0  # s and m
_ONCOMING_MARGIN = 2.0  # s
_DRIFT_TIME = 1.5  # s
_BRAKING_TO_WAIT = 3.5  # m/s²
_ON_A_LINE = 0.8  # m from one of its points, which are a metre apart
_SIDES = {Manoeuvre.CHANGE_LEFT: 1, Manoeuvre.CHANGE_RIGHT: -1}


class _Line(NamedTuple):
    """An offset at which the road has room, and that of the lane's edge that is crossed to get there, if any."""

    offset: float
    edge: float | None = None
    is_oncoming: bool = False


class Passing:
    """`busy` holds the stretches of the route that are junctions or stop lines."""

    def __init__(self, road_map: RoadMap, route: Route, course: Course, busy: Sequence[tuple[float, float]]) -> None:
        self._road_map, self._course, self._busy = road_map, course, busy
        self._changes = deque(_lane_changes(route))
        self._waited = 0.0
        self.path = Path()

    def update(self, users: Sequence[RoadUser], belief: Belief, style: Style) -> None:
        """Chooses the `path`. Once it has begun to move across, it finishes that first."""
        path = self.path
        if belief.rear_axle < path.end:
            return
        if path.after and self._return(users, belief, style):
            return
        block = _block(users, path, belief, style)
        is_waiting = belief.ego.speed < MOVING and belief.light not in {LightState.RED, LightState.YELLOW}
        self._waited = self._waited + PLANNING_PERIOD * is_waiting if block and block[0].is_standing else 0.0
        # A cyclist who follows a car is not worth overtaking.
        if block and (block[0].speed < MOVING or all(user.is_vulnerable for user in block)):
            self._pass(block, users, belief, style)

    def limits(self, users: Sequence[RoadUser], belief: Belief) -> Iterator[Limit]:
        """Where the route itself changes lane, the pilot holds back until the other lane is free."""
        while self._changes and self._changes[0][0] + _LEAST_GAP < belief.progress:
            self._changes.popleft()
        if self._changes:
            start, side = self._changes[0]
            limit, near = Limit(start - belief.progress), [user for user in users if user.s < start + 2 * _LEAST_GAP]
            # The route may come from a slip road, and the lane that it joins from straight behind.
            near += [_along(self._course.pose_at(start), start, user) for user in near]
            can_wait = limit.braking_needed(belief.ego.speed) < _BRAKING_TO_WAIT
            if can_wait and not _is_free(side * _LANE_WIDTH, near, belief, belief.nose, 0.0):
                yield limit

    def _return(self, users: Sequence[RoadUser], belief: Belief, style: Style) -> bool:
        speed = max(belief.ego.speed, 0.0)
        length = _comfortable(self.path.after, belief)
        if _block(users, Path(), belief, style, _SAME_BLOCK) or not _is_free(0.0, users, belief, belief.nose, 0.0):
            return False
        ahead = (user for user in users if user.s > belief.progress and beside(user, self.path, belief.ego.body)[0] < 0)
        if (first := next(ahead, None)) and first.speed < speed:
            length = max(
                min(length, _available(first, belief)), shortest_shift(self.path.after, belief.ego.body, speed)
            )
        self.path = Path(belief.rear_axle, length, self.path.after, 0.0)
        return True

    def _pass(self, block: Sequence[RoadUser], users: Sequence[RoadUser], belief: Belief, style: Style) -> None:
        body, first, speed = belief.ego.body, block[0], max(belief.ego.speed, 0.0)
        top = max(style.top_speed, speed)
        beyond = block[-1].s + block[-1].half_length + body.length + _LEAST_GAP - belief.nose
        seconds = _time_to_gain(beyond + _HEADWAY * max(first.speed, 0.0), speed, first.speed, top)
        until = belief.nose + beyond + first.speed * (seconds + _HEADWAY) + top * _CHANGE_TIME / 2
        to_junction = min((start - until for start, end in self._busy if end > belief.rear_axle), default=math.inf)
        if to_junction < 0 and self._waited < (_PATIENCE_IN_A_QUEUE if _may_move_on(first) else _PATIENCE):
            return
        pose = self._course.pose_at(first.s)
        at = self._road_map.locate(pose.x, pose.y, pose.z, pose.yaw)
        others = [user for user in users if user not in block and not _is_following(user, self.path, belief)]
        for line in self._lines_past(block, at, body.width / 2, style):
            path = self._path_past(first, line.offset, belief, style)
            if (
                path is not None
                and not (line.is_oncoming and first.speed < -MOVING)
                and _is_free(line.offset, others, belief, until, seconds)
                and self._waited >= self._patience(first, line, at, (belief.rear_axle, until), to_junction)
            ):
                self.path = path
                return

    def _path_past(self, first: RoadUser, offset: float, belief: Belief, style: Style) -> Path | None:
        """The gentlest way over to that offset which clears an obstacle."""
        body, shift = belief.ego.body, offset - self.path.after
        length = min(_comfortable(shift, belief), _available(first, belief))
        while length >= shortest_shift(shift, body, belief.ego.speed):
            path = Path(belief.rear_axle, length, self.path.after, offset)
            if not first.is_standing or beside(first, path, body)[0] > berth_for(first, style) + _CLEARANCE / 2:
                return path
            length *= 0.93
        return None

    def _patience(
        self, first: RoadUser, line: _Line, at: LanePosition, stretch: tuple[float, float], to_junction: float
    ) -> float:
        """How long the pilot has to have stood behind an obstacle before it takes this line."""
        if line.edge is None:
            return 0.0
        if _may_move_on(first) and to_junction < _QUEUE_LENGTH:
            return _PATIENCE_IN_A_QUEUE
        stations = np.arange(stretch[0], stretch[1] + _CROSSING_BACK, 2.0).tolist()
        poses = [self._course.pose_at(s, line.edge) for s in stations]
        if _touches(np.array([(pose.x, pose.y, pose.z) for pose in poses]), _solid_lines(self._road_map)):
            return _PATIENCE_AT_A_SOLID_LINE
        # On a fast road it would be dangerous to stop and wait.
        return _PATIENCE * (_may_move_on(first) and (line.is_oncoming or at.lane.speed_limit < _FAST_ROAD))

    def _lines_past(self, block: Sequence[RoadUser], at: LanePosition, half: float, style: Style) -> list[_Line]:
        """Best first: within the lane, in another lane of this direction, and in the oncoming lane."""
        lane, lines = at.lane, []
        for side in (-self._road_map.kerb_side, self._road_map.kerb_side):
            edge = at.width / 2 - side * at.offset
            needed = half + _CLEARANCE + max(side * it.offset + it.half_width + berth_for(it, style) for it in block)
            same_way, adjacent = (lane.left, lane.beside_left) if side > 0 else (lane.right, lane.beside_right)
            if needed + half - _CLEARANCE / 2 <= edge:
                lines.append(_Line(side * min(needed, edge - half)))
            elif adjacent is not None and adjacent in {same_way, lane.oncoming}:
                widths = self._road_map.lanes[adjacent].widths
                width = float(np.interp(at.s, lane.s, widths if adjacent == same_way else widths[::-1]))
                is_whole_lane = adjacent == same_way or needed > edge
                offset = max(needed, edge + width / 2) if is_whole_lane else needed
                if needed + half <= edge + width:
                    lines.append(_Line(side * offset, side * edge, adjacent != same_way))
        return sorted(lines, key=lambda line: (line.edge is not None, line.is_oncoming))


@lru_cache(1)
def _solid_lines(road_map: RoadMap) -> NDArray[np.float64]:
    lines = [line.points for line in road_map.markings if not (line.marking.is_crossable or line.in_junction)]
    return np.vstack([np.empty((0, 3)), *lines])


def _touches(points: NDArray[np.float64], lines: NDArray[np.float64]) -> bool:
    near = lines[np.abs(lines[:, 0] - points[0, 0]) < np.ptp(points[:, 0]) + _ON_A_LINE]
    near = near[np.abs(near[:, 1] - points[0, 1]) < np.ptp(points[:, 1]) + _ON_A_LINE]
    return bool((np.linalg.norm(near[:, None] - points, axis=2) < _ON_A_LINE).any())


def _block(users: Sequence[RoadUser], path: Path, belief: Belief, style: Style, reach: float = 0.0) -> list[RoadUser]:
    """The next road user on a path, if it is near and worth passing, and those that follow it closely."""
    block: list[RoadUser] = []
    for user in users:
        if user.s < belief.progress or beside(user, path, belief.ego.body)[0] >= berth_for(user, style):
            continue
        if block:
            if user.s - user.half_length > block[-1].s + block[-1].half_length + _SAME_BLOCK:
                break
            block.append(user)
            continue
        is_slow = user.speed < (min(_SLOW, style.top_speed - _WORTHWHILE) if user.is_vulnerable else MOVING)
        notice = reach + _NOTICE + _NOTICE_TIME * max(belief.ego.speed - user.speed, 0.0)
        if not is_slow or abs(user.lateral_speed) > MOVING or user.s - user.half_length - belief.nose > notice:
            break
        block.append(user)
    return block


def _along(pose: Pose, s: float, user: RoadUser) -> RoadUser:
    """A road user, were the route a straight line through this pose."""
    heading = complex(math.cos(pose.yaw), math.sin(pose.yaw))
    place, motion = (user.point - complex(pose.x, pose.y)) / heading, user.velocity / heading
    return user._replace(s=s + place.real, offset=place.imag, speed=motion.real, lateral_speed=motion.imag)


def _may_move_on(user: RoadUser) -> bool:
    return abs(user.speed) < MOVING and user.kind != ActorKind.STATIC


def _is_following(user: RoadUser, path: Path, belief: Belief) -> bool:
    return user.s < belief.progress and abs(user.offset - path.after) < belief.ego.body.width / 2


def _is_free(offset: float, users: Sequence[RoadUser], belief: Belief, until: float, seconds: float) -> bool:
    """Whether the pilot can move to that offset, and drive there up to `until`, which takes it `seconds`."""
    body, speed = belief.ego.body, max(belief.ego.speed, 0.0)
    for user in users:
        now, soon = user.offset - offset, user.offset + user.lateral_speed * _DRIFT_TIME - offset
        if now * soon > 0 and min(abs(now), abs(soon)) > user.half_width + body.width / 2 + _CLEARANCE:
            continue
        gap = abs(user.s - belief.progress) - user.half_length - body.length / 2
        if user.s < belief.progress:
            closing = max(user.speed - speed, 0.0)
            needed = (
                _LEAST_GAP + _HEADWAY * user.speed + closing * (1 + closing / _BRAKING) if user.speed > MOVING else 0
            )
        elif user.speed < -MOVING:
            needed = until - belief.nose - user.speed * (seconds + _ONCOMING_MARGIN)
        else:
            needed = _LEAST_GAP + _HEADWAY * speed + max(speed**2 - user.speed**2, 0.0) / (2 * _BRAKING)
            needed = max(needed, until - belief.nose - user.speed * seconds)
        if gap < needed:
            return False
    return True


def _comfortable(shift: float, belief: Belief) -> float:
    """The length of road for an unhurried move to the side."""
    at_speed = belief.ego.speed * _CHANGE_TIME * math.sqrt(abs(shift) / _LANE_WIDTH)
    return max(at_speed, 1.5 * shortest_shift(shift, belief.ego.body))


def _available(user: RoadUser, belief: Belief) -> float:
    """The length of road in which the pilot has to be across, to pass this road user."""
    gap = user.s - user.half_length - belief.nose
    return gap + user.speed * _CHANGE_TIME / 2 + axle_to_nose(belief.ego.body) + _PAST_THE_CORNER


def _time_to_gain(distance: float, speed: float, other: float, top: float) -> float:
    """How long the pilot takes to gain that distance on another, as it speeds up."""
    gain = max(top - other, _WORTHWHILE)
    return distance / gain + (top - speed) ** 2 / (2 * _ACCELERATION * gain) + (speed < MOVING) * _ONCOMING_MARGIN


def _lane_changes(route: Route) -> Iterator[tuple[float, int]]:
    """Where each of a route's lane changes begins, and its side."""
    along = distances_along(np.array([(point.x, point.y) for point in route.waypoints])).tolist()
    for s, before, point in zip(along[1:], route.waypoints, route.waypoints[1:], strict=False):
        if point.manoeuvre != before.manoeuvre and point.manoeuvre in _SIDES:
            yield s, _SIDES[point.manoeuvre]
