"""Follows the route, and slows down for what is on it. It predicts nothing, and knows no lights or signs."""

import math

import numpy as np
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import PolygonStamped
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Float64

from ros_stack import spin

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
HORIZON = 60
"""Points of the route, which are a metre apart."""


class Planner(Node):
    """Points in the plane are complex numbers. It plans once it has odometry and obstacles with the same stamp."""

    def __init__(self) -> None:
        super().__init__("planner")
        self.front = self.declare_parameter("front", 2.45).value
        self.wheelbase = self.declare_parameter("wheelbase", 2.86).value
        self.corridor = self.declare_parameter("corridor", 1.2).value
        self.stop_distance = self.declare_parameter("stop_distance", 4.0).value
        self.deceleration = self.declare_parameter("deceleration", 3.0).value
        self.look_ahead = self.declare_parameter("look_ahead", 5.0).value
        self.route, self.speed_limit = np.empty(0, complex), None
        self.odometry, self.obstacles = Odometry(), PolygonStamped()
        self.targets = self.create_publisher(AckermannDriveStamped, "/planning/target", 10)
        self.create_subscription(Path, "/planning/route", self.on_route, LATCHED)
        self.create_subscription(Float64, "/planning/speed_limit", self.on_speed_limit, LATCHED)
        self.create_subscription(Odometry, "/localization/odometry", self.on_odometry, 10)
        self.create_subscription(PolygonStamped, "/perception/obstacles", self.on_obstacles, 10)

    def on_route(self, path: Path) -> None:
        self.route = np.array([complex(point.pose.position.x, point.pose.position.y) for point in path.poses])

    def on_speed_limit(self, limit: Float64) -> None:
        self.speed_limit = limit.data

    def on_odometry(self, odometry: Odometry) -> None:
        self.odometry = odometry
        self.plan()

    def on_obstacles(self, obstacles: PolygonStamped) -> None:
        self.obstacles = obstacles
        self.plan()

    def plan(self) -> None:
        if self.odometry.header.stamp != self.obstacles.header.stamp or not len(self.route) or self.speed_limit is None:
            return
        pose = self.odometry.pose.pose
        here, heading = complex(pose.position.x, pose.position.y), complex(pose.orientation.w, pose.orientation.z) ** 2
        self.route = self.route[abs(self.route[:HORIZON] - here).argmin() :]
        ahead = (self.route[:HORIZON] - here) / heading
        aim = complex(ahead[min(round(self.look_ahead), len(ahead) - 1)])
        target = AckermannDriveStamped()
        target.header.stamp = self.odometry.header.stamp
        target.drive.steering_angle = math.atan2(2 * self.wheelbase * aim.imag, abs(aim) ** 2)
        target.drive.speed = min(self.speed_limit, math.sqrt(2 * self.deceleration * self.room(ahead)))
        self.targets.publish(target)

    def room(self, ahead: np.ndarray) -> float:
        """How far the car may still go along the route, which is given in base_link."""
        points = np.array([complex(point.x, point.y) for point in self.obstacles.polygon.points])
        blocked = np.flatnonzero((abs(ahead[:, None] - points) < self.corridor).any(axis=1))
        return max(float(blocked[0]) - self.front - self.stop_distance, 0.0) if len(blocked) else math.inf


def main() -> None:
    spin(Planner)


if __name__ == "__main__":
    main()
