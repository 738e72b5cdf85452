import math

import pytest
from ackermann_msgs.msg import AckermannDrive
from carla_msgs.msg import CarlaEgoVehicleControl
from geometry_msgs.msg import Twist, TwistStamped, Vector3

from anticarla_ros.model import RATE, Agent, Control, Ego
from anticarla_ros.ros.bridge.commands import VehicleController
from anticarla_ros.simulators.embedded import EmbeddedSimulator


def twist(speed, yaw_rate):
    return Twist(linear=Vector3(x=speed), angular=Vector3(z=yaw_rate))


@pytest.fixture
def follow(job_of):
    """The ego after it has followed one command for some seconds."""
    simulator = EmbeddedSimulator(Agent())

    def drive(command, seconds, initial_speed=0):
        actuators, frame = (
            VehicleController(),
            simulator.reset(job_of(60, f"ego {{ initial_speed: {initial_speed} m/s }}").scene),
        )
        for _ in range(seconds * RATE):
            frame = simulator.step(actuators.control(command, frame.ego))
        return frame.ego

    yield drive
    simulator.close()


@pytest.mark.parametrize(
    ("command", "speed", "yaw_rate"),
    [
        (AckermannDrive(speed=3.0, steering_angle=0.03), 3.0, 3 * math.tan(0.03) / 2.86),
        (AckermannDrive(speed=-2.0, steering_angle=0.05), -2.0, -2 * math.tan(0.05) / 2.86),
        (twist(3.0, -0.03), 3.0, -0.03),
        (TwistStamped(twist=twist(-2.0, 0.03)), -2.0, 0.03),
    ],
)
def test_the_car_takes_up_the_speed_and_the_turn_that_are_asked_for(follow, command, speed, yaw_rate):
    ego = follow(command, 5)
    assert (ego.speed, ego.yaw_rate) == pytest.approx((speed, yaw_rate), rel=0.05)


def test_a_speed_of_zero_stops_the_car(follow):
    assert follow(Twist(), 3, initial_speed=10).speed == 0


def test_an_ackermann_acceleration_is_a_limit(follow):
    assert follow(AckermannDrive(speed=20.0, acceleration=1.0), 4).speed == pytest.approx(4, rel=0.35)


@pytest.mark.parametrize(
    ("fields", "control"),
    [
        ({"throttle": 7.0, "steer": -3.0, "brake": -1.0}, Control(throttle=1.0, steer=-1.0)),
        ({"throttle": math.nan, "steer": math.nan, "brake": math.inf}, Control(brake=1.0)),
        ({"manual_gear_shift": True, "gear": -1, "hand_brake": True}, Control(hand_brake=True, reverse=True)),
    ],
)
def test_carlas_command_is_brought_within_its_ranges(fields, control):
    assert VehicleController().control(CarlaEgoVehicleControl(**fields), Ego(0.0, 0.0)) == control
