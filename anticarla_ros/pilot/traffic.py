"""Keeping clear of what is on the path, and giving way to what is about to cross it or join it."""

from collections.abc import Iterator, Sequence

from anticarla_ros.model import ActorKind, Body
from anticarla_ros.pilot.belief import Belief
from anticarla_ros.pilot.limit import COMFORTABLE_BRAKING, Limit, short_of
from anticarla_ros.pilot.path import Path, axle_to_nose, shortest_shift
from anticarla_ros.pilot.prediction import MOVING, RoadUser
from anticarla_ros.pilot.style import Style

_OTHERS_BRAKING = 5.0  # m/s²
_LONGEST_HEADWAY = 2.2  # s
_PEDESTRIAN_BERTH = 0.7  # m more beside somebody who walks towards the route
_CYCLIST_BERTH = 0.5  # m more
_PEDESTRIAN_FORESIGHT = 4.0  # s
_CYCLIST_FORESIGHT = 3.0  # s
_VEHICLE_FORESIGHT = 1.5  # s, and more for one that is too fast to stop
_MERGING_FORESIGHT = 2.0  # s
_ONCOMING_FORESIGHT = 6.0  # s
_GENTLE_BRAKING = 3.2  # m/s²
_CREEPING, _NOSING_IN = 0.15, 1.5  # m/s and m, of a slow vehicle that pulls out
_RUNNING = 5.0  # m/s
_NEXT_LANE = 2.2  # m between two bodies
_PULLING_AWAY = 3.0  # m/s, with which a car that stands reckons its arrival
_TIME_GAP = 1.0  # s
_LANE_WIDTH = 3.5  # m
_ROOM_OF_A_CAR = 5.0  # m that a car's path to the next lane takes beyond its nose


def traffic_limits(users: Sequence[RoadUser], path: Path, belief: Belief, style: Style) -> Iterator[Limit]:
    body, pace = belief.ego.body, max(belief.ego.speed, _PULLING_AWAY)
    for user in (user for user in users if user.s > belief.progress):
        aside, closing = beside(user, path, body)
        approaches = closing > MOVING
        berth = berth_for(user, style) + _PEDESTRIAN_BERTH * (
            user.kind == ActorKind.PEDESTRIAN and approaches and -user.speed < _RUNNING
        )
        gap = user.s - user.half_length - belief.nose
        if aside >= berth and not approaches:
            is_nosing_in = closing > _CREEPING and aside < _NOSING_IN and MOVING < user.speed < pace / 3
            if is_nosing_in and user.kind == ActorKind.VEHICLE and gap > 0:
                yield _gently(gap - style.follow_dist, belief)
            continue
        if aside < berth:
            is_gone_in_time = closing < -MOVING and (aside - berth) / closing + _TIME_GAP < gap / (
                pace + max(-user.speed, 0)
            )
            if user.is_vulnerable or not is_gone_in_time:
                yield from _behind(user, gap, belief, style)
        elif user.kind == ActorKind.VEHICLE and user.speed > 3 * closing:
            if aside < _NEXT_LANE and (aside - berth) / closing < _MERGING_FORESIGHT:
                yield from _behind(user, max(gap, 0.0), belief, style)
        elif (room := _room_to_crossing(user, gap, aside - berth, closing, berth, belief)) is not None:
            yield _before_crossing(user, room, belief, style)


def _before_crossing(user: RoadUser, room: float, belief: Belief, style: Style) -> Limit:
    if -user.speed > max(5 * abs(user.lateral_speed), _RUNNING):
        # An oncoming vehicle often seems to drift, above all to a lidar that sees only part of it.
        return _gently(room - style.yield_dist, belief)
    return Limit(room - style.yield_dist) if user.is_vulnerable else short_of(room, style.yield_dist, belief.ego.speed)


def _gently(room: float, belief: Belief) -> Limit:
    """For what may yet stay out of our way, and is not worth hard braking."""
    return Limit(max(room, belief.ego.speed**2 / (2 * _GENTLE_BRAKING)))


def beside(user: RoadUser, path: Path, body: Body) -> tuple[float, float]:
    """The room between a road user and our side as we pass, and the speed at which it closes that room."""
    right = left = path.after
    if user.s - user.half_length - body.length < path.start + path.length:
        right, left = path.span(user.s - user.half_length, user.s + user.half_length, body)
    room = max(user.offset - left, right - user.offset) - user.half_width - body.width / 2
    return room, -user.lateral_speed if 2 * user.offset > left + right else user.lateral_speed


def berth_for(user: RoadUser, style: Style) -> float:
    """What is nearer than this to our side is in our way."""
    is_riding = user.is_vulnerable and user.kind == ActorKind.VEHICLE and user.speed > MOVING
    return style.lat_buffer_dist + _CYCLIST_BERTH * is_riding


def _behind(user: RoadUser, gap: float, belief: Belief, style: Style) -> Iterator[Limit]:
    """Keeps room to stop even if the other brakes."""
    body, speed = belief.ego.body, user.speed
    if speed <= -MOVING:
        # It is oncoming or reversing: stop before the place where we would meet.
        pace = max(belief.ego.speed, _PULLING_AWAY)
        if (meeting := gap / (pace - speed)) < _ONCOMING_FORESIGHT:
            room = max(pace * meeting, gap - user.stopping_distance)
            yield short_of(room, style.dynamic_obstacle_stop_dist, belief.ego.speed)
    elif speed < MOVING:
        # A long vehicle stays further back, so that it can still pull out.
        pulling_out = max(shortest_shift(_LANE_WIDTH, body) - axle_to_nose(body) - _ROOM_OF_A_CAR, 0.0)
        room = gap - style.dynamic_obstacle_stop_dist
        yield short_of(room, pulling_out, belief.ego.speed)
    else:
        moves_on = speed * max(speed / (2 * _OTHERS_BRAKING), speed / (2 * COMFORTABLE_BRAKING) - _LONGEST_HEADWAY)
        yield Limit(gap - style.follow_dist + moves_on, receding=speed)
        if user.braking > COMFORTABLE_BRAKING:
            yield Limit(gap - style.follow_dist + user.stopping_distance)


def _room_to_crossing(
    user: RoadUser, gap: float, aside: float, closing: float, berth: float, belief: Belief
) -> float | None:
    """To where the other will be on the path when we are there too, if it keeps its velocity."""
    body = belief.ego.body
    enters = aside / closing
    leaves = (aside + 2 * (user.half_width + berth) + body.width) / closing
    if user.kind == ActorKind.PEDESTRIAN:
        foresight = max(_PEDESTRIAN_FORESIGHT, belief.ego.speed / _OTHERS_BRAKING)
    elif user.stopping_distance * closing / abs(user.velocity) < aside:
        return None
    else:
        foresight = max(_CYCLIST_FORESIGHT if user.is_vulnerable else _VEHICLE_FORESIGHT, closing / _OTHERS_BRAKING)
    gap += user.speed * enters
    pace = max(belief.ego.speed, _PULLING_AWAY)
    we_pass_first = (gap + 2 * user.half_length + body.length) / pace < enters - _TIME_GAP
    it_passes_first = gap / pace > leaves + _TIME_GAP
    if enters > foresight or we_pass_first or it_passes_first or gap < 0:
        return None
    return gap + max(user.speed, 0.0) ** 2 / (2 * _OTHERS_BRAKING)
