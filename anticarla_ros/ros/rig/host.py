"""The simulator's process, as the parts that run inside it see it."""

from dataclasses import dataclass

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from anticarla_ros.processes.supervisor import Supervisor
from anticarla_ros.ros.rig.plan import RigPlan


@dataclass
class Host:
    """There is one thread: callbacks run only while somebody calls `executor.spin_once`."""

    node: Node
    executor: SingleThreadedExecutor
    plan: RigPlan
    supervisor: Supervisor
    """Starts the stack and, on CARLA, the bridge. They end with this process."""
    waiting_for: str = ""
    """Whoever waits says for what, and the campaign's status shows it."""
