"""From a wanted acceleration and the route to pedals and steering."""

import math

import numpy as np

from anticarla_ros.model import Control, Ego
from anticarla_ros.roads import Course

_LOOK_AHEAD = 3.0  # m from the rear axle, when standing
_LOOK_AHEAD_TIME = 0.4  # s
_FULL_THROTTLE = 4.5  # m/s²
_POWER = 90.0  # W/kg
_FULL_BRAKE = 10.0  # m/s²
_COASTING = 0.4  # m/s²
_GRAVITY = 9.81  # m/s²


def follow(course: Course, progress: float, ego: Ego, acceleration: float) -> Control:
    push = acceleration + _COASTING - _GRAVITY * math.sin(ego.pitch)
    throttle = push / min(_FULL_THROTTLE, _POWER / max(ego.speed, 1.0))
    steer = -_wheel_angle(course, progress, ego) / ego.body.max_steer
    # The command's fields are float32 on the wire.
    commands = (min(max(throttle, 0), 1), min(max(steer, -1), 1), min(max(-push / _FULL_BRAKE, 0), 1))
    return Control(*np.array(commands, np.float32).tolist())


def _wheel_angle(course: Course, progress: float, ego: Ego) -> float:
    """Pure pursuit: the arc from the rear axle through a point ahead on the route."""
    half_base = ego.body.wheelbase / 2
    target = course.pose_at(progress - half_base + _LOOK_AHEAD + _LOOK_AHEAD_TIME * abs(ego.speed))
    heading = complex(math.cos(ego.yaw), math.sin(ego.yaw))
    seen_from_axle = complex(target.x - ego.x, target.y - ego.y) / heading + half_base
    return math.atan2(2 * ego.body.wheelbase * seen_from_axle.imag, abs(seen_from_axle) ** 2)
