"""Turns the planner's speed and wheel angle into pedals and steering."""

from ackermann_msgs.msg import AckermannDriveStamped
from carla_msgs.msg import CarlaEgoVehicleControl
from nav_msgs.msg import Odometry
from rclpy.node import Node

from ros_stack import spin


class Controller(Node):
    """It acts once it has a target and odometry with the same stamp."""

    def __init__(self) -> None:
        super().__init__("controller")
        self.gain = self.declare_parameter("gain", 0.6).value
        self.max_steer = self.declare_parameter("max_steer", 1.22).value
        self.odometry, self.target = Odometry(), AckermannDriveStamped()
        self.commands = self.create_publisher(CarlaEgoVehicleControl, "/vehicle/command", 10)
        self.create_subscription(Odometry, "/localization/odometry", self.on_odometry, 10)
        self.create_subscription(AckermannDriveStamped, "/planning/target", self.on_target, 10)

    def on_odometry(self, odometry: Odometry) -> None:
        self.odometry = odometry
        self.control()

    def on_target(self, target: AckermannDriveStamped) -> None:
        self.target = target
        self.control()

    def control(self) -> None:
        if self.odometry.header.stamp != self.target.header.stamp:
            return
        pedal = self.gain * (self.target.drive.speed - self.odometry.twist.twist.linear.x)
        command = CarlaEgoVehicleControl(throttle=min(max(pedal, 0.0), 1.0), brake=min(max(-pedal, 0.0), 1.0))
        # CARLA's steering is positive to the right.
        command.steer = min(max(-self.target.drive.steering_angle / self.max_steer, -1.0), 1.0)
        command.header.stamp = self.odometry.header.stamp
        self.commands.publish(command)


def main() -> None:
    spin(Controller)


if __name__ == "__main__":
    main()
