"""How a node's process starts, runs and ends.

Each node is a module with `main(arguments)`, which is called once ROS is up and ends by `KeyboardInterrupt`.
"""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from importlib import import_module
from types import FrameType

from anticarla_ros.model import EnvironmentFailure, InputError
from anticarla_ros.nodes.domain import claim, configure_middleware, user_domain
from anticarla_ros.nodes.warden import GRACE

NODES = {
    "campaign": "anticarla_ros.nodes.control.campaign",
    "fault_injector": "anticarla_ros.nodes.fault_injector",
    "pilot": "anticarla_ros.nodes.pilot",
    "rule_verifier": "anticarla_ros.nodes.control.rule_verifier",
    "sampler": "anticarla_ros.nodes.control.sampler",
    "scenario_generator": "anticarla_ros.nodes.control.scenario_generator",
    "scorer": "anticarla_ros.nodes.rig.scorer",
    "simulator": "anticarla_ros.nodes.rig.simulator",
}
INTERRUPTED = 130
_PARENT_POLL = 0.25


def node_command(name: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "anticarla_ros.nodes", name, *arguments]


def run_node(name: str, arguments: Sequence[str]) -> int:
    """Runs one of `NODES` in this process, and gives the exit status."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupt_once)
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    try:
        _run(name, arguments)
    except KeyboardInterrupt:
        return INTERRUPTED if name == "campaign" else 0
    except (InputError, EnvironmentFailure) as error:
        sys.stderr.write(f"{error}\n")
        return 2 if isinstance(error, InputError) else 3
    return 0


def _run(name: str, arguments: Sequence[str]) -> None:
    domain = user_domain()
    role = claim(name, domain)
    if role is None:
        raise EnvironmentFailure(f"another {name} is running on ROS domain {domain}; set another ROS_DOMAIN_ID")
    configure_middleware()
    import rclpy
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import remove_ros_args

    # Nodes log to standard error and /rosout; a file for each process would pile up in ~/.ros.
    ros_arguments = [*arguments, "--ros-args", "--disable-external-lib-logs"]
    with role:
        rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
        try:
            import_module(NODES[name]).main(remove_ros_args(ros_arguments))
        finally:
            rclpy.try_shutdown()


def _interrupt_once(_number: int, _frame: FrameType | None) -> None:
    """A terminal and a launcher may both pass Ctrl-C on, and the second must not cut the clearing up short."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL)
    _thread.interrupt_main()
    time.sleep(2 * GRACE)
    os._exit(INTERRUPTED)
