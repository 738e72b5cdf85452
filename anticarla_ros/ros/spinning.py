"""Two ways to serve a node's callbacks: as all that a process does, or beside other work."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.executor import StepExecutor

NAMESPACE = "anticarla"


def spin(node: Node) -> None:
    """Serves the node until the process is interrupted, and then destroys it."""
    _spin(node, StepExecutor(context=node.context), threading.Event())


@contextmanager
def spinning(node: Node) -> Iterator[None]:
    """Serves the node on a thread of its own for the length of the block, and then destroys it."""
    done = threading.Event()
    thread = threading.Thread(
        target=_spin, args=[node, SingleThreadedExecutor(context=node.context), done], daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _spin(node: Node, executor: SingleThreadedExecutor, done: threading.Event) -> None:
    executor.add_node(node)
    try:
        while not done.is_set():
            executor.spin_once(timeout_sec=POLL)
    finally:
        executor.remove_node(node)
        node.destroy_node()
