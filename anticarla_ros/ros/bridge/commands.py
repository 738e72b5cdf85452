"""From a stack's command, of whichever type, to pedals and steering."""

import math
from dataclasses import dataclass
from typing import Any

from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
from carla_msgs.msg import CarlaEgoVehicleControl
from geometry_msgs.msg import Twist, TwistStamped

from anticarla_ros.model import STEP, CommandType, Control, Ego
from anticarla_ros.ros.bridge.messages import nanoseconds

COMMAND_TYPES: dict[CommandType, Any] = {
    "carla": CarlaEgoVehicleControl,
    "ackermann": AckermannDrive,
    "ackermann_stamped": AckermannDriveStamped,
    "twist": Twist,
    "twist_stamped": TwistStamped,
}

_PEDAL_PER_SPEED = 0.5  # for each m/s that is lacking
_PEDAL_PER_DISTANCE = 0.2  # for each metre that has been lost, which makes up for drag and slopes
_STEADY = 1.0  # m/s of error, within which the loss is counted
_RESPONSE_TIME = 0.5  # s
_STANDING = 0.5  # m/s


def stamp_of(command: Any) -> int:
    """In nanoseconds; 0 if it has none."""
    return nanoseconds(command.header.stamp) if hasattr(command, "header") else 0


def has_nan(command: Any) -> bool:
    """In a field that drives the car."""
    if isinstance(command, CarlaEgoVehicleControl):
        numbers = [command.throttle, command.steer, command.brake]
    elif isinstance(command, AckermannDrive | AckermannDriveStamped):
        drive = getattr(command, "drive", command)
        numbers = [drive.speed, drive.steering_angle, drive.acceleration]
    else:
        twist = getattr(command, "twist", command)
        numbers = [twist.linear.x, twist.angular.z]
    return any(map(math.isnan, numbers))


def control_of(command: Any) -> Control:
    """CARLA's command, within its ranges."""
    throttle, steer, brake = _limit(command.throttle, 0, 1), _limit(command.steer, -1, 1), _limit(command.brake, 0, 1)
    reverse = command.gear < 0 if command.manual_gear_shift else command.reverse
    return Control(throttle, steer, brake, command.hand_brake, reverse)


@dataclass(frozen=True)
class _Motion:
    speed: float
    wheel_angle: float
    """Positive to the left, as everywhere in ROS."""
    acceleration: float = 0.0
    """The most that may be used to reach the speed; 0 is no limit."""


class VehicleController:
    """Follows the commands of one test. For one that names a speed it works the pedals, as a car's own controller."""

    def __init__(self) -> None:
        self._lost = 0.0

    def control(self, command: Any, ego: Ego) -> Control:
        if isinstance(command, CarlaEgoVehicleControl):
            return control_of(command)
        motion = _motion_of(command, ego)
        # CARLA's steering is positive to the right.
        steer = _limit(-motion.wheel_angle / ego.body.max_steer, -1, 1)
        reverse = motion.speed < 0 or (motion.speed == 0 and ego.speed < 0)
        pedal = self._pedal(motion, -ego.speed if reverse else ego.speed)
        return Control(_limit(pedal, 0, 1), steer, _limit(-pedal, 0, 1), reverse=reverse)

    def _pedal(self, motion: _Motion, speed: float) -> float:
        """Positive for the throttle. `speed` is the car's, in the direction that is asked for."""
        if speed < -_STANDING or (motion.speed == 0 and speed < _STANDING):
            self._lost = 0.0
            return -1.0
        error = abs(motion.speed) - speed
        if abs(error) < _STEADY:
            self._lost += error * STEP
        if reach := abs(motion.acceleration) * _RESPONSE_TIME:
            error = _limit(error, -reach, reach)
        return error * _PEDAL_PER_SPEED + self._lost * _PEDAL_PER_DISTANCE


def _motion_of(command: Any, ego: Ego) -> _Motion:
    if isinstance(command, AckermannDrive | AckermannDriveStamped):
        drive = getattr(command, "drive", command)
        return _Motion(_number(drive.speed), _number(drive.steering_angle), _number(drive.acceleration))
    twist = getattr(command, "twist", command)
    speed, yaw_rate = _number(twist.linear.x), _number(twist.angular.z)
    return _Motion(speed, math.atan(ego.body.wheelbase * yaw_rate / speed) if speed else 0.0)


def _limit(number: float, low: float, high: float) -> float:
    return float(min(max(_number(number), low), high))


def _number(number: float) -> float:
    """NaN would spread through the simulation, and asks for nothing."""
    return 0.0 if math.isnan(number) else number


Actuators = VehicleController  # The released name.
