"""Finds what stands above the road in a lidar scan."""

import numpy as np
from geometry_msgs.msg import Point32, PolygonStamped
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

from ros_stack import spin

CELL = 0.25  # m
SIDE = 8.0  # m


class Perception(Node):
    """Publishes one point, in base_link, for each occupied cell of a grid. It takes the road to be flat."""

    def __init__(self) -> None:
        super().__init__("perception")
        self.lidar_x = self.declare_parameter("lidar_x", 2.45).value
        self.lidar_z = self.declare_parameter("lidar_z", 1.0).value
        self.min_height = self.declare_parameter("min_height", 0.35).value
        self.obstacles = self.create_publisher(PolygonStamped, "/perception/obstacles", 10)
        self.create_subscription(PointCloud2, "/sensing/lidar/points", self.on_scan, 10)

    def on_scan(self, scan: PointCloud2) -> None:
        x, y, z = np.frombuffer(scan.data, np.float32).reshape(-1, scan.point_step // 4)[:, :3].T
        kept = (z + self.lidar_z > self.min_height) & (abs(y) < SIDE)
        cells = np.unique(np.round((x[kept] + self.lidar_x + 1j * y[kept]) / CELL)) * CELL
        found = PolygonStamped()
        found.header.stamp, found.header.frame_id = scan.header.stamp, "base_link"
        found.polygon.points = [Point32(x=cell.real, y=cell.imag) for cell in cells.tolist()]
        self.obstacles.publish(found)


def main() -> None:
    spin(Perception)


if __name__ == "__main__":
    main()
