"""How near the ego came to a collision with each actor, from 0 at contact to 1."""

import numpy as np

from anticarla_ros.model import ACTOR
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.encounter import boxes_of_ego
from anticarla_ros.scoring.situation import STEEPEST_SLOPE, Situation
from anticarla_ros.signals.boxes import Boxes, Complexes, Floats, distance

_TIME_SCALE = 1.0  # s; a gentle stop behind a queue never gets below a time to collision of about 1.5 s
_CLEARANCE_SCALE = 0.6  # m; a car in the next lane clears the ego by about 1.6 m
_LEADER_SLOWS_BY = 1 / 3
"""The share of the ego's speed at which it is taken to close along the road at least, so that tailgating counts."""
_HARMLESS_SPEED = 0.5  # m/s
_PLENTY = 8.0
"""A scaled gap that leaves a room of over 0.999."""
_SAME_WAY = 0.9  # as a cosine
_ON_ROUTE = 0.9  # m
_BATCH = 500


class NearMisses:
    """It works on many frames at once, which costs far less than each on its own."""

    def __init__(self, context: ScoringContext) -> None:
        self._context = context
        self._waiting: list[Situation] = []
        self._least: dict[tuple[int, int], float] = {}
        self.times: dict[tuple[int, int], float] = {}
        """When each of `rooms` was least."""

    def observe(self, now: Situation) -> None:
        if now.speed > _HARMLESS_SPEED and len(now.frame.actors):
            self._waiting.append(now)
            if len(self._waiting) == _BATCH:
                self._work_out()

    def rooms(self) -> dict[tuple[int, int], float]:
        """By the actor's id and `ActorKind`."""
        self._work_out()
        return {actor: gap / (1 + gap**3) ** (1 / 3) for actor, gap in self._least.items()}

    def _work_out(self) -> None:
        moments, self._waiting = self._waiting, []
        if not moments:
            return
        rows = np.frombuffer(b"".join(now.frame.actors.tobytes() for now in moments), ACTOR)
        at = np.repeat(np.arange(len(moments)), [len(now.frame.actors) for now in moments])
        egos = boxes_of_ego(moments)
        s, offset, pitch = np.array([(now.s, now.offset, now.ego.pitch) for now in moments]).T
        away = np.hypot(rows["x"] - egos.centre.real[at], rows["y"] - egos.centre.imag[at])
        is_near = away < 20 + 3 * _TIME_SCALE * (abs(egos.velocity)[at] + np.hypot(rows["vx"], rows["vy"]))
        rows, at, away = rows.compress(is_near), at[is_near], away[is_near]
        ego, other = egos.take(at), Boxes.of(rows)
        local = (other.centre - ego.centre) * ego.direction.conj()
        level = ego.z - np.tan(pitch[at]) * local.real
        is_level = abs(other.z - level) < moments[0].ego.body.height + STEEPEST_SLOPE * away
        keeps_lane = (abs(offset) < _ON_ROUTE) & [not self._context.changes_lane(now.s, now.s) for now in moments]
        gaps = _scaled_gaps(ego, other, local, ego.direction, ego.direction, keeps_lane[at])
        close = np.flatnonzero(is_level & (gaps < _PLENTY))
        rows, at, ego, other = rows.take(close), at[close], ego.take(close), other.take(close)
        # Seen straight ahead alone, an oncoming car on a bend looks dangerous. Seen along the route alone, so does
        # one that the ego waits for before it turns.
        its_s, its_offset, its_axis = self._context.project_many(other.centre, s[at] + local.real[close])
        along = its_s - s[at] + 1j * (its_offset - offset[at])
        on_route = _scaled_gaps(ego, other, along, self._context.frames_at(s)[1][at], its_axis, keeps_lane[at])
        gaps = np.maximum(gaps[close], on_route)
        # Boxes that meet at an angle are further apart than their extents along and across the road say.
        tight = np.flatnonzero(gaps < 1)
        widest = _CLEARANCE_SCALE + _TIME_SCALE * (abs(ego.velocity[tight]) + abs(other.velocity[tight]))
        gaps[tight] = np.maximum(gaps[tight], distance(ego.take(tight), other.take(tight)) / widest)
        order = gaps.argsort(kind="stable")
        for row in order[np.unique(rows["id"][order], return_index=True)[1]].tolist():
            key = int(rows["id"][row]), int(rows["kind"][row])
            if key not in self._least or gaps[row] < self._least[key]:
                self._least[key], self.times[key] = min(float(gaps[row]), _PLENTY), moments[at[row]].time


def _scaled_gaps(
    ego: Boxes, other: Boxes, apart: Complexes, own_axis: Complexes, its_axis: Complexes, keeps_lane: Floats
) -> Floats:
    """The gaps along and across the road, each over a scale that grows with the speed at which it closes."""
    along = np.maximum(abs(apart.real) - ego.reach(own_axis) - other.reach(its_axis), 0.0)
    across = np.maximum(abs(apart.imag) - ego.reach(1j * own_axis) - other.reach(1j * its_axis), 0.0)
    rate = other.velocity * its_axis.conj() - ego.velocity * own_axis.conj()
    closing_along = np.maximum(-np.sign(apart.real) * rate.real, _LEADER_SLOWS_BY * abs(ego.velocity))
    closing_across = np.maximum(-np.sign(apart.imag) * rate.imag, 0.0)
    scales = (_CLEARANCE_SCALE + _TIME_SCALE * closing for closing in (closing_along, closing_across))
    gaps = np.hypot(along / next(scales), across / next(scales))
    # The gap to a follower is that follower's choice.
    follows = (apart.real < 0) & (along > 0) & (across == 0) & ((other.direction * its_axis.conj()).real > _SAME_WAY)
    return np.where(follows * keeps_lane, np.inf, gaps)
