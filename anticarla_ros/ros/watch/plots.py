"""Plain numbers under /anticarla/plot/, which rqt_plot draws without knowing our messages."""

from collections.abc import Iterable

from rclpy.node import Node
from std_msgs.msg import Float64

from anticarla_ros.ros import qos
from anticarla_ros.ros.endpoints import plain_publisher
from anticarla_ros.ros.spinning import NAMESPACE


class Plots:
    def __init__(self, node: Node, names: Iterable[str]) -> None:
        self._publishers = {
            name: plain_publisher(node, Float64, f"/{NAMESPACE}/plot/{name}", qos.STREAM) for name in names
        }

    def draw(self, **values: float | None) -> None:
        for name, value in values.items():
            publisher = self._publishers[name]
            if value is not None and publisher.get_subscription_count():
                publisher.publish(Float64(data=float(value)))
