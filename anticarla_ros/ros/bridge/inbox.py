"""What an outside stack sends: its commands, and the other topics that each step waits for."""

from importlib import import_module
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge.commands import stamp_of
from anticarla_ros.ros.bridge.pacing import Beat


class Inbox:
    def __init__(self, node: Node, command_topic: str, command_type: Any, wait_for: tuple[str, ...]) -> None:
        self._node = node
        self.command: Any = None
        self.commands = Beat(command_topic)
        self._undiscovered = [Beat(topic) for topic in dict.fromkeys(wait_for) if topic != command_topic]
        self.beats = [self.commands, *self._undiscovered]
        node.create_subscription(command_type, command_topic, self._note_command, qos.STREAM)

    def discover(self) -> None:
        """Subscribes to each awaited topic that has appeared, with whatever type and reliability it has."""
        for beat in list(self._undiscovered):
            if publishers := self._node.get_publishers_info_by_topic(beat.topic):
                message_type = _message_type(publishers[0].topic_type, beat.topic)
                profile = QoSProfile(depth=qos.STREAM.depth, reliability=publishers[0].qos_profile.reliability)
                self._node.create_subscription(
                    message_type, beat.topic, lambda _, heard=beat: heard.hear(), profile, raw=True
                )
                self._undiscovered.remove(beat)

    def _note_command(self, command: Any) -> None:
        self.command = command
        self.commands.hear(stamp_of(command))


def _message_type(name: str, topic: str) -> Any:
    module, _, type_name = name.replace("/", ".").rpartition(".")
    try:
        return getattr(import_module(module), type_name)
    except (ImportError, AttributeError):
        raise EnvironmentFailure(
            f"cannot wait for {topic}, as its type {name} is not installed for anticarla; source the stack's workspace"
            " first, or list a topic of a standard type in pacing.wait_for"
        ) from None
