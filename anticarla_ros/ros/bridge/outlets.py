"""Publishers that know whether anybody listens."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from anticarla_ros.ros import qos
from anticarla_ros.ros.endpoints import plain_publisher


class LazyPublisher:
    """A topic whose messages are built only for a subscriber."""

    def __init__(self, node: Node, message_type: Any, topic: str, profile: QoSProfile = qos.STREAM) -> None:
        self.publisher = plain_publisher(node, message_type, topic, profile)

    @property
    def is_read(self) -> bool:
        return self.publisher.get_subscription_count() > 0

    def offer(self, build: Callable[..., Any], *arguments: Any) -> None:
        if self.is_read:
            self.publisher.publish(build(*arguments))


class LatchedPublisher(LazyPublisher):
    """A topic that states something. Only its latest message is kept, as an older one belongs to another test."""

    def __init__(self, node: Node, message_type: Any, topic: str) -> None:
        super().__init__(node, message_type, topic, qos.LATCHED)
        self._node = node
        self._topic = topic
        self._message: Any = None
        self._audience: object = None

    def state(self, message: Any) -> None:
        self._message = message
        self.publisher.publish(message)

    def repeat_for_newcomers(self) -> None:
        """A volatile subscriber gets nothing that was sent before it came."""
        subscribers = self._node.get_subscriptions_info_by_topic(self._topic)
        volatile = {
            bytes(found.endpoint_gid)
            for found in subscribers
            if found.qos_profile.durability == DurabilityPolicy.VOLATILE
        }
        # The graph may show a subscriber a moment before it is matched.
        audience = (volatile, self.publisher.get_subscription_count())
        if volatile and audience != self._audience and self._message is not None:
            self.publisher.publish(self._message)
        self._audience = audience


Outlet, Latch = LazyPublisher, LatchedPublisher  # The released names.
