"""From a plan to pedals and steering."""

import math
from array import array

from anticarla_ros.model import STEP, Control, Ego
from anticarla_ros.pilot.path import axle_to_nose
from anticarla_ros.pilot.planner import Plan
from anticarla_ros.roads import Course

_LOOK_AHEAD = 3.0  # m from the rear axle when standing, or the wheelbase if that is longer
_LOOK_AHEAD_TIME = 0.4  # s
_LEAD = 1.0  # m
_CAR_NOSE = 4.0  # m from the rear axle
_DEEPEST_CUT = 0.8  # m
_FULL_THROTTLE = 4.5  # m/s²
_POWER = 90.0  # W/kg
_FULL_BRAKE = 10.0  # m/s²
_COASTING = 0.4  # m/s²
_ENGINE_BRAKE, _TOWN_SPEED = 0.07, 12.0  # m/s² more for each m/s above that speed, with the throttle closed
_GRAVITY = 9.81  # m/s²
_FULL_STOP, _STEPS_TO_JUDGE = 8.0, 10  # m/s² for so many steps show what the brakes can do


class Controller:
    """`hardest_braking` is what the car achieved when it last tried a full stop. It tells of the road's grip."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self.hardest_braking = math.inf
        self._speeds: list[float] = []

    def follow(self, plan: Plan, progress: float, ego: Ego) -> Control:
        self._feel_the_brakes(plan.acceleration, ego.speed)
        engine = _ENGINE_BRAKE * max(ego.speed - _TOWN_SPEED, 0.0)
        push = plan.acceleration + _COASTING + engine - _GRAVITY * math.sin(ego.pitch)
        throttle = push / (min(_FULL_THROTTLE, _POWER / max(ego.speed, 1.0)) + engine)
        steer = -self._wheel_angle(plan, progress, ego) / ego.body.max_steer
        # A full stop is no time to rely on the engine.
        brake = -(push - engine * (plan.acceleration < -_FULL_STOP)) / _FULL_BRAKE
        # The command's fields are float32 on the wire.
        rounded = array("f", (min(max(throttle, 0), 1), min(max(steer, -1), 1), min(max(brake, 0), 1)))
        return Control(throttle=rounded[0], steer=rounded[1], brake=rounded[2])

    def _feel_the_brakes(self, acceleration: float, speed: float) -> None:
        if acceleration > -_FULL_STOP or speed < 1.0:
            self._speeds.clear()
            return
        self._speeds.append(speed)
        if len(self._speeds) >= _STEPS_TO_JUDGE:
            self.hardest_braking = max((self._speeds[-3] - speed) / (2 * STEP), 0.0)

    def _wheel_angle(self, plan: Plan, progress: float, ego: Ego) -> float:
        """Pure pursuit: the arc from the rear axle through a point ahead on the path."""
        body, course = ego.body, self._course
        s = progress - body.wheelbase / 2 + max(_LOOK_AHEAD, body.wheelbase) + _LOOK_AHEAD_TIME * abs(ego.speed)
        # Pure pursuit rounds off a sharp move to the side, so that move begins earlier.
        offset = plan.path.offset_at(s + _LEAD)
        if (nose := axle_to_nose(body)) > _CAR_NOSE:
            # A long nose swings out in a bend, so the rear axle cuts the corner by half of that.
            turn = math.remainder(course.pose_at(s + nose / 2).yaw - course.pose_at(s - nose / 2).yaw, math.tau)
            offset += min(max(turn / nose * (nose**2 - _CAR_NOSE**2) / 4, -_DEEPEST_CUT), _DEEPEST_CUT)
        target = course.pose_at(s, offset)
        heading = complex(math.cos(ego.yaw), math.sin(ego.yaw))
        seen_from_axle = complex(target.x - ego.x, target.y - ego.y) / heading + body.wheelbase / 2
        return math.atan2(2 * body.wheelbase * seen_from_axle.imag, abs(seen_from_axle) ** 2)
