"""How far one actor is from another, and the action that keeps it so."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from anticarla_ros.model import STEP, Pose
from anticarla_ros.model.story import KeepDistance, Limits
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.stage import Activity, Running, Stage

_REACHED = {"along": 0.1, "across": 0.01}  # m
_STIFFNESS = 0.4  # 1/s2 for each m/s2 of the limit


class Box(NamedTuple):
    """A body seen from above. A point has no size."""

    centre: complex
    direction: complex = 1.0
    half_length: float = 0.0
    half_width: float = 0.0

    def reach(self, axis: complex) -> float:
        turned = self.direction / axis
        return self.half_length * abs(turned.real) + self.half_width * abs(turned.imag)

    def corners(self) -> list[complex]:
        signs = ((1, 1), (1, -1), (-1, 1), (-1, -1))
        return [self.centre + self.direction * complex(a * self.half_length, b * self.half_width) for a, b in signs]


class Apart(NamedTuple):
    """How far ahead and to the left the other's middle is, and those distances when the two touch."""

    ahead: float
    aside: float
    lengths: float
    widths: float

    def gap(self, axis: str) -> float:
        """It is negative for what is behind, or to the right."""
        apart, reach = (self.ahead, self.lengths) if axis == "along" else (self.aside, self.widths)
        return math.copysign(max(abs(apart) - reach, 0.0), apart)


def box_of(target: Mover | Pose, *, whole: bool) -> Box:
    """An actor's body, or else its reference point."""
    if isinstance(target, Pose):
        return Box(complex(target.x, target.y))
    pose, size = (target.pose, 0.5) if whole else (target.reference, 0.0)
    direction = cmath.rect(1.0, pose.yaw)
    return Box(complex(pose.x, pose.y), direction, size * target.model.length, size * target.model.width)


def shortest(first: Box, second: Box) -> float:
    axes = [box.direction * turn for box in (first, second) for turn in (1, 1j)]
    if all(
        abs(((second.centre - first.centre) / axis).real) <= first.reach(axis) + second.reach(axis) for axis in axes
    ):
        return 0.0
    pairs = ((first, second), (second, first))
    local = [((corner - box.centre) / box.direction, box) for other, box in pairs for corner in other.corners()]
    return min(
        math.hypot(max(abs(point.real) - box.half_length, 0.0), max(abs(point.imag) - box.half_width, 0.0))
        for point, box in local
    )


def apart(mover: Mover, own: Box, other: Box, *, on_road: bool) -> Apart:
    """In the mover's own frame or, `on_road`, along the reference line of its road, the way that it faces."""
    if not on_road:
        local, axis = (other.centre - own.centre) / own.direction, own.direction
        lengths, widths = (own.reach(way) + other.reach(way) for way in (axis, 1j * axis))
        return Apart(local.real, local.imag, lengths, widths)
    path = mover.path
    own_s, own_offset = path.project(own.centre.real, own.centre.imag, mover.s)
    s, offset = path.project(other.centre.real, other.centre.imag, mover.s)
    own_yaw, yaw = np.interp([own_s, s], path.s, path.yaw).tolist()
    way = s - own_s + (mover.roadway.t * (yaw - own_yaw) if mover.roadway else 0.0)
    own_axis, axis = cmath.rect(1.0, own_yaw), cmath.rect(1.0, yaw)
    lengths, widths = (own.reach(own_axis * turn) + other.reach(axis * turn) for turn in (1, 1j))
    return Apart(mover.facing * way, mover.facing * (offset - own_offset), lengths, widths)


def keep_distance(action: KeepDistance, stage: Stage, mover: Mover) -> Running:
    return stage.begin((mover.actor, action.axis), _keeping(action, stage, mover, stage.find(action.to)))


def _keeping(action: KeepDistance, stage: Stage, mover: Mover, other: Mover) -> Activity:
    side, sideways_speed, whole = action.side, 0.0, action.between_boxes
    while stage.is_there(other):
        way = apart(mover, box_of(mover, whole=whole), box_of(other, whole=whole), on_road=action.on_road)
        now, reach = (way.ahead, way.lengths) if action.axis == "along" else (way.aside, way.widths)
        side = side or (-1 if now > 0.0 else 1)
        error = now + side * (action.distance + action.time_gap * abs(other.speed) + reach)
        is_reached = abs(error) < _REACHED[action.axis]
        if action.axis == "along" and action.limits:
            model, speed = mover.model, _pulled(error, mover.speed, other.speed, action.limits)
            least, most = mover.speed - model.max_deceleration * STEP, mover.speed + model.max_acceleration * STEP
            mover.change_speed(min(max(speed, least), most, model.max_speed))
        elif action.axis == "along":
            mover.s += error * mover.facing
            mover.change_speed(other.speed)
        elif action.limits:
            sideways_speed = _pulled(error, sideways_speed, 0.0, action.limits)
            mover.offset += sideways_speed * STEP * mover.facing
        else:
            mover.offset += error * mover.facing
        if is_reached and not action.continuous:
            return
        yield


def _pulled(error: float, speed: float, goal: float, limits: Limits) -> float:
    """The speed after a step on a critically damped spring."""
    stiffness = min(_STIFFNESS * (limits.acceleration if error < 0.0 else limits.deceleration), 1 / STEP)
    pull = stiffness * error - 2 * math.sqrt(stiffness) * (speed - goal)
    speed += STEP * min(max(pull, -limits.deceleration), limits.acceleration)
    return min(max(speed, -limits.speed), limits.speed)
