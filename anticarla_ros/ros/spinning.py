"""Ways to serve a node's callbacks: as all that a process does, or beside other work."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rclpy.exceptions import InvalidHandle
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.executor import StepExecutor

NAMESPACE = "anticarla"
_SETTLING_POLLS = 20


def spin(node: Node) -> None:
    """Serves the node until the process is interrupted, and then destroys it."""
    _spin(node, StepExecutor(context=node.context), threading.Event(), Node.destroy_node)


def serve(node: Node) -> None:
    """The same for a node that is mostly idle. It sleeps until a call or a signal comes."""
    executor = SingleThreadedExecutor(context=node.context)
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing)

    def wake_for_signals() -> None:
        while os.read(reading, 1):
            with suppress(InvalidHandle):
                executor.wake()

    threading.Thread(target=wake_for_signals, daemon=True).start()
    _spin(node, executor, threading.Event(), Node.destroy_node)


@contextmanager
def spinning(node: Node) -> Iterator[None]:
    """Serves the node on a thread of its own for the length of the block, and then destroys it."""
    done, executor = threading.Event(), SingleThreadedExecutor(context=node.context)
    thread = threading.Thread(target=_spin, args=[node, executor, done, destroy_when_quiet], daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        while thread.is_alive():
            # A wake alone does not end `spin_once`, but a task does.
            executor.create_task(done.set)
            thread.join(POLL)


def destroy_when_quiet(node: Node) -> None:
    """Waits until the graph has stopped changing, for two seconds at most.

    In the wheels' Fast DDS 3.2, destroying a context's last node never returns if another node is just being discovered
    or removed. That freezes the whole process, so a process that no supervisor would kill must use this.
    """
    graph = None
    try:
        for _ in range(_SETTLING_POLLS if node.context.ok() else 0):
            names = node.get_node_names(), node.get_topic_names_and_types(), node.get_service_names_and_types()
            if names == graph:
                break
            graph = names
            time.sleep(POLL)
    finally:
        node.destroy_node()


def _spin(node: Node, executor: SingleThreadedExecutor, done: threading.Event, destroy: Callable[[Node], None]) -> None:
    executor.add_node(node)
    try:
        while not done.is_set():
            executor.spin_once()
    finally:
        executor.remove_node(node)
        destroy(node)
