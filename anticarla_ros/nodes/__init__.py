"""The ROS nodes, one file each, and the ways to start them.

Importing this package loads neither rclpy nor the pip dependencies, which `ros2 launch` may not see.
"""

from anticarla_ros.model import Runner, Setup
from anticarla_ros.ros.launcher import resume_graph, run_graph

__all__ = ["open_rig", "resume_graph", "run_graph"]


def open_rig(setup: Setup, worker: int) -> Runner:
    """Starts a simulator, a scorer and the stack on the ROS graph. Worker 0 uses the user's ROS domain."""
    from anticarla_ros.ros.rig.runner import Rig

    return Rig(setup, worker)
