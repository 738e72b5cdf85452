"""The real carla_ros_bridge as the source of a stack's topics, with the fault injector between the two.

Importing this package loads no ROS, so that `anticarla doctor` can say what is missing.
"""

from anticarla_ros.ros.carla.installation import bridge_problems, bridge_version

__all__ = ["bridge_problems", "bridge_version"]
