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

from anticarla_ros.model import EnvironmentFailure, InputError
from anticarla_ros.processes import GRACE, uncollected
from anticarla_ros.processes.spares import NodeCommand, fork_spares
from anticarla_ros.ros.domain import claim, configure_middleware, domain_in_use, user_domain

NODES = {
    "campaign": "anticarla_ros.nodes.campaign",
    "fault_injector": "anticarla_ros.nodes.fault_injector",
    "pilot": "anticarla_ros.nodes.pilot",
    "plot_topics": "anticarla_ros.nodes.plot_topics",
    "rule_verifier": "anticarla_ros.nodes.rule_verifier",
    "sampler": "anticarla_ros.nodes.sampler",
    "scenario_generator": "anticarla_ros.nodes.scenario_generator",
    "scorer": "anticarla_ros.nodes.scorer",
    "simulator": "anticarla_ros.nodes.simulator",
}
CLEARING_UP = 3 * GRACE
"""Seconds that an interrupted node may take to end its own children."""
CAMPAIGN_GRACE = 60.0
"""The same for the campaign node, which also writes the report."""
_NODE_PROGRAM = (sys.executable, "-m", "anticarla_ros.nodes")
_SPARES = {"campaign": 2, "simulator": 1}
"""For the simulator and the scorer, and for the pilot."""
_SHARED_IMPORTS = ("anticarla_ros.driving", "scipy.sparse.csgraph", "scipy.spatial")
"""What most spares would import. ROS's own libraries start threads, and so must come after the fork."""
_INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PARENT_POLL = 0.25  # s


def node_command(name: str, *arguments: str) -> list[str]:
    return NodeCommand([*_NODE_PROGRAM, name, *arguments])


def run_as_spare(count: int) -> int | None:
    """Forks so many spares for the nodes that this process will start. In those it gives the node's exit status."""
    with uncollected():
        for module in _SHARED_IMPORTS:
            import_module(module)
    if (command := fork_spares(count)) is None:
        return None
    name, *arguments = sys.argv[1:] = command[len(_NODE_PROGRAM) :]
    return run_node(name, arguments)


def run_node(name: str, arguments: Sequence[str]) -> int:
    """Runs one of `NODES` in this process, and gives the exit status."""
    is_campaign = name == "campaign"
    if name in _SPARES:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        if (status := run_as_spare(_SPARES[name])) is not None:
            return status
    interrupted = interrupt_once()
    grace = CAMPAIGN_GRACE if is_campaign else CLEARING_UP
    threading.Thread(target=_end_with_parent, args=[os.getppid(), grace], daemon=True).start()
    try:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
        if is_campaign:
            from anticarla_ros.campaign import run_to_exit

            return run_to_exit(lambda: _run(name, arguments))
        # These outwait the campaign node, so that a domain in use is reported once.
        if (role := claim(name, user_domain(), patience=2 * CLEARING_UP)) is None:
            raise domain_in_use(name, user_domain())
        with role:
            return _run(name, arguments)
    except (EnvironmentFailure, InputError) as error:
        sys.stderr.write(f"{error}\n")
        return 3
    except BaseException:
        # In an import, or in a call to C++, Ctrl-C may come out as another exception.
        if not interrupted.is_set():
            raise
        return 128 + signal.SIGINT if is_campaign else 0
    finally:
        interrupted.set()


def interrupt_once() -> threading.Event:
    """Makes the first request to end a `KeyboardInterrupt`, and ignores the rest. Gives a flag that is then set.

    A terminal and a launcher may both pass Ctrl-C on, and the second must not cut the clearing up short.
    """
    interrupted = threading.Event()

    def interrupt(_number: int, _frame: FrameType | None) -> None:
        if not interrupted.is_set():
            interrupted.set()
            raise KeyboardInterrupt

    for number in _INTERRUPTS:
        # nohup has asked for the hang-up to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)
    return interrupted


def _run(name: str, arguments: Sequence[str]) -> int:
    user_domain()  # rclpy's own message for a bad one is a traceback.
    configure_middleware()
    import rclpy
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import remove_ros_args

    # Nodes log to standard error and /rosout; a file for each process would pile up in ~/.ros.
    ros_arguments = [*arguments, "--ros-args", "--disable-external-lib-logs"]
    rclpy.init(args=ros_arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        with uncollected():
            node = import_module(NODES[name])
        return node.main(remove_ros_args(ros_arguments)) or 0
    finally:
        rclpy.try_shutdown()


def _end_with_parent(parent: int, grace: float) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL)
    _thread.interrupt_main()
    time.sleep(grace)
    os.kill(os.getpid(), signal.SIGKILL)
