"""Keeps the topics of the rqt perspective on the graph. rqt_plot drops a topic that does not exist when it starts."""

import re
from collections.abc import Sequence

from rclpy.node import Node
from std_msgs.msg import Float64

from anticarla_ros.files import data_path
from anticarla_ros.ros import qos
from anticarla_ros.ros.spinning import NAMESPACE, spin


def main(_arguments: Sequence[str]) -> None:
    node = Node("plot_topics", namespace=NAMESPACE)
    for topic in re.findall(r"/anticarla/plot/\w+", data_path("config/anticarla.perspective").read_text()):
        node.create_publisher(Float64, topic, qos.STREAM)
    spin(node)
