"""Whose a publisher or a subscriber on the ROS graph is."""

import time
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any

from rclpy.context import Context
from rclpy.node import Node

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.processes import GRACE
from anticarla_ros.processes.stack import TOOLS
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.domain import user_domain
from anticarla_ros.ros.spinning import NAMESPACE, destroy_when_quiet

_BRIDGE = "carla_ros_bridge"
_NOT_YET_KNOWN = "_NODE_NAME_UNKNOWN_"
_DISCOVERY_TIME = 4.0
"""Seconds within which a new participant has found every running one."""
_LEASE = 30.0
"""Seconds after which the graph no longer shows a process that was killed."""


def is_ours(endpoint: Any) -> bool:
    return endpoint.node_namespace.split("/")[1:2] == [NAMESPACE] or endpoint.node_name == _BRIDGE


def is_the_stacks(endpoint: Any) -> bool:
    return not (is_ours(endpoint) or endpoint.node_name.startswith((_NOT_YET_KNOWN, *TOOLS)))


def stack_nodes(node: Node) -> Counter[str]:
    """How many nodes of each full name there are, without ours and the tools."""
    return Counter(
        f"{namespace.rstrip('/')}/{name}"
        for name, namespace in node.get_node_names_and_namespaces()
        if is_the_stacks(SimpleNamespace(node_name=name, node_namespace=namespace))
    )


def includes(endpoints: Iterable[Any], node_name: str) -> bool:
    """Whether one of them belongs to that node of anticarla's."""
    return any(is_ours(endpoint) and endpoint.node_name == node_name for endpoint in endpoints)


class CommandPublishers:
    """Makes sure that only the stack under test publishes the command.

    Publishers are told apart by their GID, as two copies of a stack have the same node names. The graph goes on showing
    one whose process was killed. A new DDS participant does not find such a one, and that tells the two cases apart.
    """

    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._topic = topic
        self._own: set[bytes] = set()
        self._ended: dict[bytes, float] = {}
        self._patience = GRACE + 1

    def check_before_start(self) -> None:
        """The stack of a simulator that was killed may still be ending, so the first check waits for that."""
        deadline, self._patience = time.monotonic() + self._patience, 0.0
        while self._listed() and time.monotonic() < deadline:
            time.sleep(POLL)
        self._check(allowed=0)

    def check_at_start(self) -> None:
        self._check(allowed=1)

    def check_in_drive(self) -> None:
        """One that has come since the start is running, or was so long enough to steer."""
        if self._node.count_publishers(self._topic) > 1:
            self._check(allowed=1, certain=self._listed().keys() - self._own if self._own else ())

    def has_any(self) -> bool:
        return bool(self._listed())

    def forget_own(self) -> None:
        """The stack has been stopped."""
        self._forget(self._own)
        self._own = set()

    def _check(self, allowed: int, certain: Collection[bytes] = ()) -> None:
        if len(listed := self._listed()) > allowed:
            running = self._running(allowed, {gid: listed[gid] for gid in certain if gid in listed})
            if len(running) > allowed:
                raise EnvironmentFailure(self._conflict(running))
            self._forget(listed.keys() - running.keys())
            listed = running
        self._own = set(listed)

    def _running(self, allowed: int, certain: dict[bytes, str]) -> dict[bytes, str]:
        with ExitStack() as resources:
            context = Context()
            context.init(args=[], initialize_logging=False, domain_id=user_domain())
            resources.callback(context.try_shutdown)
            probe = Node(
                "_probe", namespace=NAMESPACE, context=context, enable_rosout=False, start_parameter_services=False
            )
            resources.callback(destroy_when_quiet, probe)
            deadline = time.monotonic() + _DISCOVERY_TIME
            while True:
                running = certain | _publishers(probe, self._topic)
                is_named = not any(_NOT_YET_KNOWN in name for name in running.values())
                if (len(running) > allowed and is_named) or time.monotonic() > deadline:
                    return running
                time.sleep(POLL / 5)

    def _conflict(self, running: dict[bytes, str]) -> str:
        names = sorted(name for gid, name in running.items() if gid not in self._own)
        who = f"nodes {' and '.join(names)} publish" if len(names) > 1 else f"node {names[0]} publishes"
        return (
            f"{who} on {self._topic}, which must have no publisher but the stack's one. Stop the other program, which"
            " may be a forgotten copy of the stack, or set another ROS_DOMAIN_ID"
        )

    def _forget(self, gids: Iterable[bytes]) -> None:
        now = time.monotonic()
        self._ended = {gid: until for gid, until in self._ended.items() if until > now}
        self._ended |= dict.fromkeys(gids, now + _LEASE)

    def _listed(self) -> dict[bytes, str]:
        now, listed = time.monotonic(), _publishers(self._node, self._topic)
        return {gid: name for gid, name in listed.items() if self._ended.get(gid, 0.0) < now}


def _publishers(node: Node, topic: str) -> dict[bytes, str]:
    """The full names of their nodes, by GID."""
    return {
        bytes(found.endpoint_gid): f"{found.node_namespace.rstrip('/')}/{found.node_name}"
        for found in node.get_publishers_info_by_topic(topic)
    }
