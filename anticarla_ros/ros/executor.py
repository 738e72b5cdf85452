"""An executor for nodes that wake several times in each step."""

import os
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from anticarla_ros.processes.watchdog import POLL

_HOUSEKEEPING_TIME = 0.005  # s


class StepExecutor(SingleThreadedExecutor):
    """rclpy's executor, with less to do in each wait.

    rclpy builds a wait set twice for each message, and a timer for each timeout. So one standing timer takes the place
    of timeouts, and a node's own services (parameters, type descriptions) and QoS events are waited for only briefly
    after that timer. They are answered within about `POLL` seconds.
    """

    def __init__(self, *, context: Context | None = None) -> None:
        super().__init__(context=context)
        self._housekeeping: set[Any] = set()
        self._housekeeping_ends = 0.0

    def add_node(self, node: Node) -> bool:
        own = (service for service in node.services if service.srv_name.startswith(("~/", f"{node.get_name()}/")))
        self._housekeeping |= {*own, *node.waitables}
        node.create_timer(POLL, self._begin_housekeeping)
        _batch_middleware_threads()
        return super().add_node(node)

    def can_execute(self, entity: Any) -> bool:
        if entity in self._housekeeping and monotonic() > self._housekeeping_ends:
            return False
        return super().can_execute(entity)

    def spin_once(self, timeout_sec: float | None = None) -> None:
        """Returns after `POLL` seconds at the latest."""
        super().spin_once(None if timeout_sec is None or timeout_sec >= POLL else timeout_sec)

    def _begin_housekeeping(self) -> None:
        self._housekeeping_ends = monotonic() + _HOUSEKEEPING_TIME


def _batch_middleware_threads() -> None:
    """Fast DDS's threads wake for each message. As batch threads, they no longer interrupt the step that sent it."""
    for thread in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            if (thread / "comm").read_bytes().startswith(b"dds."):
                os.sched_setscheduler(int(thread.name), os.SCHED_BATCH, os.sched_param(0))
