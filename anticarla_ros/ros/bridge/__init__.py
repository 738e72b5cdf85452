"""The interface of carla-ros-bridge, which is all that a stack on the ROS graph sees of anticarla."""

from anticarla_ros.model.topics import Names
from anticarla_ros.ros.bridge.lights import LightTopics
from anticarla_ros.ros.bridge.stack import BridgeStack, Feed

__all__ = ["BridgeStack", "Feed", "LightTopics", "Names"]
