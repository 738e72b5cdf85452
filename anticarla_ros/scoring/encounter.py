"""The seconds before a collision as arrays: how both bodies moved, and what could be seen and foreseen.

Points are complex numbers. Index 0 is the first recorded frame, and `contact` is the last.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anticarla_ros.model import ACTOR, RATE, STEP, ActorKind
from anticarla_ros.scoring.sight import can_see
from anticarla_ros.scoring.situation import Actor, Situation
from anticarla_ros.signals.boxes import Boxes, Complexes, Floats, distance

FUTURE = 12 * RATE
"""The steps for which both motions are carried on past the contact."""
_ALONG_THE_ROAD = math.cos(math.radians(30))
_ROAD_HALF_WIDTH = 10.0  # m
_IN_LANE = 1.5  # m
_HARDEST_BRAKING = 12.0  # m/s2
_LEAST_FORESIGHT = 4.0  # s
_FORESIGHT_SPARE = 1.5  # s more than a stop takes
_BERTH = 0.2  # m; a foreseen miss by less is a conflict
_DELAYS = -0.5, 0.5, 1.0  # s
_TRUST_TIME = 2.0  # s; until a vehicle is this close to the ego's path, it is expected to keep out of it
_TRUST_DECELERATION = 2.5  # m/s2; and also until it would have to brake harder than this
_SAME_CONFLICT = RATE // 2  # steps
_PATH_SPACING = 0.5  # m


class Encounter:
    """The ego and one other actor, from when that actor appeared, or the history begins, to the contact."""

    def __init__(self, history: Sequence[Situation], actor: int) -> None:
        self.moments: list[Situation] = []
        self.actors: list[Actor] = []
        for moment in reversed(history):
            if (other := moment.actor(actor)) is not None:
                self.moments.insert(0, moment)
                self.actors.insert(0, other)
            elif self.moments:
                break
        self.context = history[-1].context
        self.body = history[-1].ego.body
        self.contact = len(self.moments) - 1
        self.before = max(self.contact - 1, 0)
        """The last frame whose speeds the impact has not changed."""
        unchanged = np.minimum(np.arange(self.contact + 1), self.before)
        other_boxes = Boxes.of(np.array(self.actors, ACTOR))
        self.other = other_boxes._replace(velocity=other_boxes.velocity[unchanged])
        ego_boxes = boxes_of_ego(self.moments)
        self.ego = ego_boxes._replace(velocity=ego_boxes.velocity[unchanged])
        self.speed: Floats = np.abs(self.ego.velocity)
        self.travelled: Floats = np.r_[0.0, np.cumsum(abs(np.diff(self.ego.centre)))]

    def ego_at(self, travelled: Floats) -> Boxes:
        """The ego's box at those distances along its own path."""
        distances, points, yaws = self._path
        centre, ones = np.interp(travelled, distances, points), np.ones(len(travelled))
        direction = np.exp(1j * np.interp(travelled, distances, yaws))
        return Boxes(
            centre,
            direction,
            np.zeros(len(ones), complex),
            ones * self.body.length / 2,
            ones * self.body.width / 2,
            0 * ones,
        )

    @cached_property
    def other_carried_on(self) -> Boxes:
        """As it was recorded, and then as it would have gone on had the ego not been there."""
        future = self._predict(np.full(FUTURE, self.contact), np.linspace(STEP, FUTURE * STEP, FUTURE))
        return Boxes._make(map(np.concatenate, zip(self.other, future, strict=True)))

    @cached_property
    def on_route(self) -> tuple[Floats, Floats, Complexes]:
        """The other's distance along the route, its offset to the left, and the route's direction there."""
        ahead = ((self.other.centre - self.ego.centre) * self.ego.direction.conj()).real
        return self.context.project_many(self.other.centre, np.array([moment.s for moment in self.moments]) + ahead)

    @cached_property
    def on_path(self) -> tuple[Floats, Floats, Complexes]:
        """The other's gap ahead of the ego along the ego's own path, its gap beside that path, and its velocity.

        The velocity's real part is along the path, and its imaginary part is towards it.
        """
        samples = np.arange(0.0, self._path[0][-1], _PATH_SPACING)
        points = self.ego_at(samples).centre
        nearest = abs(self.other.centre[:, None] - points[:-1]).argmin(axis=1)
        axis = np.exp(1j * np.angle(np.diff(points)[nearest]))
        local, velocity = (self.other.centre - points[nearest]) * axis.conj(), self.other.velocity * axis.conj()
        ahead = samples[nearest] + local.real - self.travelled - self.other.reach(axis) - self.body.length / 2
        beside = abs(local.imag) - self.other.reach(1j * axis) - self.body.width / 2
        return ahead, beside, velocity.real - 1j * np.sign(local.imag) * velocity.imag

    @cached_property
    def foreseen(self) -> int:
        """The first frame in which the other was in sight, and on its way to this collision."""
        conflicts = np.flatnonzero(np.r_[self._is_on_collision_course()[:-1], True])
        breaks = np.flatnonzero(np.diff(conflicts) > _SAME_CONFLICT)
        first = int(conflicts[breaks[-1] + 1] if len(breaks) else conflicts[0])
        return next((index for index in range(first, self.contact) if self.is_seen(index)), self.contact)

    def is_seen(self, index: int) -> bool:
        # A driver must be able to stop within the road that a bend leaves in view, so no building hides that road.
        return can_see(self.moments[index], self.actors[index], past_scenery=bool(self.on_path[1][index] < 0))

    def _is_on_collision_course(self) -> NDArray[np.bool_]:
        """For each frame: whether the other's predicted motion meets the ego, at a steady speed or as it drove."""
        stop_time = float(self.speed.max()) / self.moments[-1].full_braking
        horizon = min(max(_LEAST_FORESIGHT, stop_time + _FORESIGHT_SPARE), FUTURE * STEP)
        grid = np.meshgrid(np.arange(self.contact + 1), np.arange(0, round(horizon * RATE), 2), indexing="ij")
        starts, steps = (each.ravel() for each in grid)
        as_driven = np.r_[self.travelled, self.travelled[-1] + self.speed[-1] * STEP * np.arange(1, FUTURE + 1)]
        steady = self.travelled[starts] + self.speed[starts] * steps * STEP
        egos = self.ego_at(as_driven[starts + steps]), self.ego_at(steady)
        _, beside, velocity = self.on_path
        is_crossing = abs(velocity.imag) > abs(velocity.real)
        meets = np.zeros(self.contact + 1, bool)
        # One who crosses may falter or hurry, so a miss by a short time is a conflict too.
        for delay in (0.0, *_DELAYS):
            rows = np.flatnonzero(~meets[starts] & (is_crossing[starts] | (delay == 0)))
            other = self._predict(starts[rows], np.maximum(steps[rows] * STEP - delay, 0.0))
            for ego in egos:
                near = np.flatnonzero(abs(ego.centre[rows] - other.centre) < ego.radius[rows] + other.radius)
                meets[starts[rows[near]][distance(ego.take(rows[near]), other.take(near)) < _BERTH]] = True
        if self.actors[-1].kind != ActorKind.VEHICLE:
            return meets
        closing = np.maximum(velocity.imag, 0.0)
        return meets & (beside < _BERTH + np.maximum(closing * _TRUST_TIME, closing**2 / (2 * _TRUST_DECELERATION)))

    def _predict(self, starts: NDArray[Any], times: Floats) -> Boxes:
        """The other, `times` after the frames `starts`. It goes on braking, and follows the road if it did."""
        boxes, speeds = self.other.take(starts), abs(self.other.velocity)
        latest = np.minimum(starts, self.before)
        slowing = np.clip((speeds[np.maximum(latest - 2, 0)] - speeds[latest]) / (2 * STEP), 1e-9, _HARDEST_BRAKING)
        speed = np.maximum(speeds[starts], 1e-9)
        moving = np.minimum(times, speed / slowing)
        # The time that the same way would take at the present speed.
        spent = moving - slowing * moving**2 / (2 * speed)
        s, offset, axis = (each[starts] for each in self.on_route)
        rate = boxes.velocity * axis.conj()
        drifted = offset + rate.imag * spent
        # One that changes into the ego's lane stays in it.
        drifted = np.where(drifted * offset < 0, 0.0, drifted)
        point, later_axis = self.context.frames_at(s + rate.real * spent)
        follows = self._follows_road[starts]
        return boxes._replace(
            centre=np.where(follows, point + 1j * later_axis * drifted, boxes.centre + boxes.velocity * spent),
            direction=np.where(follows, boxes.direction * later_axis * axis.conj(), boxes.direction),
            velocity=boxes.velocity * (1 - slowing * moving / speed) * np.where(follows, later_axis * axis.conj(), 1),
        )

    @cached_property
    def _follows_road(self) -> NDArray[np.bool_]:
        """Where the route turns off, a vehicle in another lane may well go straight on."""
        s, offset, axis = self.on_route
        alignment = (self.other.direction * axis.conj()).real
        reach = (self.moments[0].s, self.moments[-1].s + _ROAD_HALF_WIDTH, s.min(), s.max())
        if self.context.turns(min(reach), max(reach)):
            follows = (alignment > _ALONG_THE_ROAD) & (abs(offset) < _IN_LANE)
        else:
            follows = (abs(alignment) > _ALONG_THE_ROAD) & (abs(offset) < _ROAD_HALF_WIDTH)
        return follows & (self.actors[-1].kind == ActorKind.VEHICLE)

    @cached_property
    def _path(self) -> tuple[Floats, Complexes, Floats]:
        """Distances, points and headings. Past the contact it follows the route, if the ego did."""
        last, onward = self.moments[-1], np.arange(1.0, _ROAD_HALF_WIDTH + self.speed.max() * FUTURE * STEP)
        heading = self.ego.direction[-1]
        travel = self.ego.velocity[-1] / self.speed[-1] if self.speed[-1] else heading
        points, axes = self.context.frames_at(last.s + np.r_[0.0, onward])
        if (travel * axes[0].conj()).real > _ALONG_THE_ROAD:
            beside = points + 1j * axes * last.offset
            shift, headings = beside[1:] - beside[0], heading * axes[1:] * axes[0].conj()
        else:
            shift, headings = travel * onward, np.full(len(onward), heading)
        centres = np.r_[self.ego.centre, self.ego.centre[-1] + shift]
        yaws = np.unwrap(np.angle(np.r_[self.ego.direction, headings]))
        return np.r_[0.0, np.cumsum(abs(np.diff(centres)))], centres, yaws


def boxes_of_ego(moments: Sequence[Situation]) -> Boxes:
    egos, body = (moment.ego for moment in moments), moments[0].ego.body
    x, y, z, yaw, speed, sideways = np.array([(e.x, e.y, e.z, e.yaw, e.speed, e.lateral_speed) for e in egos]).T
    direction, ones = np.exp(1j * yaw), np.ones(len(moments))
    velocity = (speed + 1j * sideways) * direction
    return Boxes(x + 1j * y, direction, velocity, ones * body.length / 2, ones * body.width / 2, z)
