"""How a node's process starts, runs and ends.

Each node is a module with `main(arguments)`, which is called once ROS is up and ends by `KeyboardInterrupt`.
It may give an exit status.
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

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes.reaper import GRACE
from anticarla_ros.ros.domain import claim, configure_middleware, user_domain

NODES = {
    "campaign": "anticarla_ros.nodes.campaign",
    "fault_injector": "anticarla_ros.nodes.fault_injector",
    "pilot": "anticarla_ros.nodes.pilot",
    "rule_verifier": "anticarla_ros.nodes.rule_verifier",
    "sampler": "anticarla_ros.nodes.sampler",
    "scenario_generator": "anticarla_ros.nodes.scenario_generator",
    "scorer": "anticarla_ros.nodes.scorer",
    "simulator": "anticarla_ros.nodes.simulator",
}
CLEARING_UP = 3 * GRACE
"""Seconds that an interrupted node may take to end its own children."""
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PARENT_POLL = 0.25  # s


def node_command(name: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "anticarla_ros.nodes", name, *arguments]


def run_node(name: str, arguments: Sequence[str]) -> int:
    """Runs one of `NODES` in this process, and gives the exit status."""
    interrupt_once()
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    try:
        if name != "campaign":
            # These outwait the campaign node, so that a domain in use is reported once.
            return _run(name, arguments, patience=2 * CLEARING_UP)
        from anticarla_ros.campaign import run_to_exit

        return run_to_exit(lambda: _run(name, arguments, patience=GRACE))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT if name == "campaign" else 0


def interrupt_once() -> None:
    """Makes the first request to end a `KeyboardInterrupt`, and ignores the rest.

    A terminal and a launcher may both pass Ctrl-C on, and the second must not cut the clearing up short.
    """
    interrupted = False

    def interrupt(_number: int, _frame: FrameType | None) -> None:
        nonlocal interrupted
        if not interrupted:
            interrupted = True
            raise KeyboardInterrupt

    for number in _INTERRUPTS:
        # nohup has asked for the hang-up to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)


def _run(name: str, arguments: Sequence[str], patience: float) -> int:
    """The patience is for the nodes of a run that has just been killed."""
    domain = user_domain()
    role = claim(name, domain, patience)
    if role is None:
        raise EnvironmentFailure(
            f"another {name} is running on ROS domain {domain}; wait, or set another ROS_DOMAIN_ID"
        )
    configure_middleware()
    import rclpy
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import remove_ros_args

    # Nodes log to standard error and /rosout; a file for each process would pile up in ~/.ros.
    ros_arguments = [*arguments, "--ros-args", "--disable-external-lib-logs"]
    with role:
        rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
        try:
            return import_module(NODES[name]).main(remove_ros_args(ros_arguments)) or 0
        finally:
            rclpy.try_shutdown()


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL)
    _thread.interrupt_main()
    time.sleep(CLEARING_UP)
    os.kill(os.getpid(), signal.SIGKILL)
