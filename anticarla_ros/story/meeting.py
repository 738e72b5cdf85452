"""`meet`: where an actor's way crosses the ego's front, and when the actor must set off to be there."""

import math
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import STEP
from anticarla_ros.signals.boxes import Complexes
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.stage import Stage, Task, Unfit

_SEARCH = 300.0  # m along the actor's way
_SPACING = 1.0  # m
_STANDSTILL = 0.1  # m/s
_DRIFT = 0.05  # m that the ego may move sideways before the place is worked out again
_SOON = 1.0  # s before setting off, from which the place is kept up to date


class Meeting(NamedTuple):
    """The actor has `way` to go, and the ego's middle is then `s` along the route."""

    way: float
    s: float


def find_meeting(stage: Stage, mover: Mover, speed: float, share: float) -> Meeting:
    """At the meeting the ego's front touches the actor, whose middle is at that share of the ego's width."""
    ways = np.arange(0.0, _SEARCH, _SPACING)
    along, across = (math.copysign(1.0, speed) * part(mover.heading) for part in (math.cos, math.sin))
    poses = [mover.path.pose_at(mover.s + way * along, mover.offset + way * across) for way in ways.tolist()]
    track = np.array([complex(pose.x, pose.y) for pose in poses])
    ways = np.r_[0.0, np.cumsum(abs(np.diff(track)))]
    course, body = stage.course, stage.frame.ego.body
    rows = np.flatnonzero(course.s >= stage.s - _SPACING)
    points, directions = course.xy[rows, 0] + 1j * course.xy[rows, 1], np.exp(1j * course.yaw[rows])

    def crossing(ahead: float, aside: float) -> tuple[float, float, complex]:
        found = _first_crossing(points + directions * complex(ahead, stage.offset + aside), track)
        if found is None:
            raise Unfit("the actor's way does not cross the ego's route ahead, so there is no place to meet")
        return found

    def shifted(found: tuple[float, float, complex]) -> tuple[float, float]:
        turn = found[2]
        depth = (mover.model.length * abs(turn.real) + mover.model.width * abs(turn.imag)) / 2
        # It comes from the left if it moves to the right.
        side = -math.copysign(1.0, turn.imag)
        ahead = body.length / 2 + min(depth, mover.model.width / 2 / max(abs(turn.imag), 1e-3))
        return crossing(ahead, side * body.width * (0.5 - share))[:2]

    row, way = shifted(crossing(body.length / 2, 0.0))
    return Meeting(
        float(np.interp(way, np.arange(len(ways)), ways)), float(np.interp(row, np.arange(len(rows)), course.s[rows]))
    )


def wait_to_meet(stage: Stage, mover: Mover, speed: float, rate: float | None, share: float) -> Task:
    """Waits until the last step in which the actor can set off in time, and then sets it off."""
    meeting, offset = find_meeting(stage, mover, speed, share), stage.offset
    way = meeting.way
    while True:
        ego_speed, own = stage.frame.ego.speed, abs(mover.speed)
        if ego_speed > _STANDSTILL:
            spare = (meeting.s - stage.s) / ego_speed - travel_time(way, own, abs(speed), rate)
            # Each second of waiting makes it later by this much. It is negative if the actor is to slow down.
            cost = 1.0 - own / abs(speed)
            wait = spare / cost if cost else 0.0
            if wait < _SOON and abs(stage.offset - offset) > _DRIFT and way > _SPACING:
                meeting, offset = find_meeting(stage, mover, speed, share), stage.offset
                way = meeting.way
                continue
            if wait < STEP:
                mover.change_speed(speed, rate, wait=max(wait, 0.0))
                return
        way -= own * STEP
        yield


def travel_time(way: float, start: float, speed: float, rate: float | None) -> float:
    """For a way on which the speed goes from `start` to `speed` at `rate`, or else at once."""
    if not rate or way <= 0.0:
        return way / speed
    changing = abs(speed**2 - start**2) / (2 * rate)
    if way >= changing:
        return abs(speed - start) / rate + (way - changing) / speed
    return abs(math.sqrt(start**2 + math.copysign(2 * rate * way, speed - start)) - start) / rate


def _first_crossing(first: Complexes, second: Complexes) -> tuple[float, float, complex] | None:
    """The first place along `second` where two polylines cross: its row in each, and the turn from one to the other."""
    ours, theirs = np.diff(first)[None, :], np.diff(second)[:, None]
    apart = second[:-1, None] - first[None, :-1]
    turn = ours.conj() * theirs
    with np.errstate(divide="ignore", invalid="ignore"):
        on_first, on_second = (apart.conj() * theirs).imag / turn.imag, (apart.conj() * ours).imag / turn.imag
        is_across = abs(turn.imag) > 0.05 * abs(turn)
    hits = np.argwhere(is_across & (abs(on_first - 0.5) <= 0.5 + 1e-9) & (abs(on_second - 0.5) <= 0.5 + 1e-9))
    if len(hits) == 0:
        return None
    at = tuple(hits[0])
    return at[1] + on_first[at], at[0] + on_second[at], turn[at] / abs(turn[at])
