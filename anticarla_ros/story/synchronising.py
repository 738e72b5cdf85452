"""Brings an actor to its target just as another one, its master, comes to its own. It plans anew in each step."""

import math

import numpy as np

from anticarla_ros.model import STEP
from anticarla_ros.model.positions import InWorld
from anticarla_ros.model.story import Synchronise
from anticarla_ros.roads import Course
from anticarla_ros.story.mover import Mover
from anticarla_ros.story.positions import resolve
from anticarla_ros.story.stage import Activity, Running, Stage

_STANDING = 0.01  # m/s
_ON_THE_RAMP = 0.1  # m/s
_SMALL_CORRECTION = 0.15  # of its speed; an actor that needs no more than this takes the ramp at once
_HARD_BRAKING = 8.0  # m/s2
_ARRIVED = 1e-6  # m


class _Way:
    """The way that an actor has left to a point, along its path."""

    def __init__(self, mover: Mover, target: InWorld) -> None:
        self._mover, self._target = mover, target
        self._path: Course | None = None
        self._s = 0.0

    def left(self) -> float:
        """It is negative for a point that lies behind the actor's tail."""
        mover, target = self._mover, self._target
        if (path := mover.path) is not self._path:
            near = path.s.item(np.hypot(path.xy[:, 0] - target.x, path.xy[:, 1] - target.y).argmin())
            self._path, self._s = path, path.project(target.x, target.y, near)[0]
        if abs(math.sin(mover.heading)) > math.sqrt(0.5):
            pose = mover.reference
            return (target.x - pose.x) * math.cos(pose.yaw) + (target.y - pose.y) * math.sin(pose.yaw)
        return (self._s - mover.s) * mover.facing


def synchronise(action: Synchronise, stage: Stage, mover: Mover) -> Running:
    master = stage.find(action.master)
    ways = _Way(mover, resolve(stage, action.target)), _Way(master, resolve(stage, action.master_target))
    return stage.begin((mover.actor, "along"), _synchronising(action, stage, mover, master, *ways))


def _synchronising(action: Synchronise, stage: Stage, mover: Mover, master: Mover, own: _Way, its: _Way) -> Activity:
    sign, plan, is_steady, final = math.copysign(1.0, its.left()), _Plan(), False, action.speed
    while stage.is_there(master):
        if action.speed is not None and action.relative:
            final = max(action.speed + action.relative.factor * master.speed, 0.0)
        way, master_way = own.left() - action.tolerance, sign * its.left() - action.master_tolerance
        master_speed = sign * master.speed
        time = master_way / master_speed if master_speed > _STANDING else math.inf
        if way < _ARRIVED or master_way < _ARRIVED or time < STEP:
            break
        steady = action.steady_distance + action.steady_time * (final or 0.0)
        if final and steady:
            way, time = way - steady, time - steady / final
            is_steady = is_steady or way < _ARRIVED or time < _ARRIVED
        if final and is_steady:
            mover.change_speed(final)
        elif math.isinf(time):
            mover.change_speed(0.0)
            plan = _Plan()
        else:
            plan.follow(mover, stage.frame.step, way, time, final)
        yield
    mover.change_speed(mover.speed if final is None else final)


class _Plan:
    """Up to two even accelerations. The last one, the ramp, ends at the final speed. With time to spare it waits."""

    def __init__(self) -> None:
        self._ramp_from = math.inf
        """The step after the one in which it came to the ramp."""
        self._side = 0.0
        self._last_speed: float | None = None
        """It plans from the speed of the step before, as esmini does, for which NCAP's files are tuned."""

    def follow(self, mover: Mover, step: int, way: float, time: float, final: float | None) -> None:
        speed, fastest = mover.speed, mover.model.max_speed
        if final is None:
            aim = speed + 2 * (way / time - speed) / time * STEP
            mover.shape_speed(min(max(aim, 0.0), fastest), STEP, "linear")
            return
        ramp = 2 * way / time - final
        side = math.copysign(1.0, ramp - speed)
        is_near = abs(ramp - speed) < (_ON_THE_RAMP if self._side else max(_SMALL_CORRECTION * speed, _ON_THE_RAMP))
        if is_near or side == -self._side:
            self._ramp_from = min(self._ramp_from, step + 1)
        self._side = side
        if step >= self._ramp_from:
            mover.change_speed(min(max(ramp, 0.0), fastest))
        elif math.isinf(self._ramp_from):
            measured, self._last_speed = speed if self._last_speed is None else self._last_speed, speed
            aim = speed + _first_acceleration(measured, final, way, time, side) * STEP
            mover.change_speed(min(max(aim, 0.0), max(ramp, 0.0) if side > 0.0 else speed, fastest))


def _first_acceleration(speed: float, final: float, way: float, time: float, side: float) -> float:
    """Of two that are equal and opposite. If the speed between them would be negative, it brakes to a stop."""
    mean = way / time
    turning = mean + side * math.sqrt(((mean - speed) ** 2 + (mean - final) ** 2) / 2)
    if turning >= 0.0:
        return (2 * turning - speed - final) / time
    return -_HARD_BRAKING if speed > final else -(speed**2 + final**2) / (2 * way)
