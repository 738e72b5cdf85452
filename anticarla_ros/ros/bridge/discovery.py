"""Whose a publisher or a subscriber on the ROS graph is."""

from collections.abc import Iterable
from typing import Any

from anticarla_ros.ros.spinning import NAMESPACE

_BRIDGE = "carla_ros_bridge"
_NOT_YET_KNOWN = "_NODE_NAME_UNKNOWN_"
_TOOLS = ("_ros2cli", "rviz", "rqt", "rosbag2", "foxglove")


def is_ours(endpoint: Any) -> bool:
    return endpoint.node_namespace.split("/")[1:2] == [NAMESPACE] or endpoint.node_name == _BRIDGE


def is_the_stacks(endpoint: Any) -> bool:
    return not (is_ours(endpoint) or endpoint.node_name.startswith((_NOT_YET_KNOWN, *_TOOLS)))


def includes(endpoints: Iterable[Any], node_name: str) -> bool:
    """Whether one of them belongs to that node of anticarla's."""
    return any(is_ours(endpoint) and endpoint.node_name == node_name for endpoint in endpoints)
