"""Reads off the ROS graph why a stack does not drive, and what to change."""

import re
from collections.abc import Iterator
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSCompatibility, ReliabilityPolicy, qos_check_compatible

from anticarla_ros.model import COMMAND_TOPICS, OutsideStack, suggest
from anticarla_ros.model.topics import Names
from anticarla_ros.ros.bridge.commands import COMMAND_TYPES
from anticarla_ros.ros.bridge.discovery import is_ours, is_the_stacks
from anticarla_ros.ros.domain import user_domain

_EGO_TOPIC = re.compile(r"/carla/(?P<role>\w+)/(?P<name>.+)")
_ROLE_TOPICS = {"odometry", "speedometer", "vehicle_info", "vehicle_status", "waypoints", *COMMAND_TOPICS.values()}
_COMMAND_TYPE_NAMES = {
    f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}": key for key, kind in COMMAND_TYPES.items()
}


class Diagnosis:
    def __init__(self, node: Node, names: Names, stack: OutsideStack) -> None:
        self._node = node
        self._names = names
        self._stack = stack

    def mismatch(self) -> str | None:
        """An input that the stack asks for and can never get, because of its type or QoS."""
        for topic in self._topics():
            ours = list(filter(is_ours, self._node.get_publishers_info_by_topic(topic)))
            clashes = [_input_clash(topic, ours[0], reader) for reader in self._readers(topic)] if ours else []
            if problem := _first_unless_one_fits(clashes):
                return problem
        return None

    def missing_input(self) -> str | None:
        """A topic that the stack subscribes to and nobody publishes, though it looks like one of the bridge's."""
        if problem := self._other_role():
            return problem
        published = [topic for topic in self._topics() if self._node.count_publishers(topic)]
        for topic in self._topics():
            if topic in published or not (readers := self._readers(topic)):
                continue
            problem = f"the stack subscribes to {topic}, which nobody publishes"
            if topic.startswith("/carla/"):
                fix = "add that sensor to the agent file, or remap a topic to it in stack.topics"
                return f"{problem}; {fix}: {suggest(topic, published)}"
            if unread := self._unread(readers[0].topic_type):
                return f"{problem}; if that is its name for ours, set 'topics: {{{unread}: {topic}}}' under 'stack'"
        return None

    def silence(self, topic: str, seconds: float) -> str:
        """Why nothing has come on a topic."""
        is_command = topic == self._names.command_topic
        causes = self._causes_of_no_command() if is_command else self._causes_of_no_message(topic)
        return f"the stack sent nothing on {topic} within {seconds:g} s: {next(filter(None, causes))}"

    def _causes_of_no_command(self) -> Iterator[str | None]:
        topic = self._names.command_topic
        writers = self._writers(topic)
        yield _first_unless_one_fits([self._command_clash(writer) for writer in writers])
        yield self.mismatch()
        yield self._other_role()
        yield None if writers else self._command_elsewhere()
        yield self.missing_input()
        if writers:
            yield "it has a publisher there, but waits or is slow; see its log, or raise pacing.start_timeout"
        elif any(self._writers(other) or self._readers(other) for other in self._topics()):
            yield "no node publishes there; name its command topic in stack.topics, or raise pacing.start_timeout"
        yield (
            f"it has no node on ROS domain {user_domain()}; see its log, check its ROS_DOMAIN_ID, RMW_IMPLEMENTATION"
            " and discovery range, or raise pacing.start_timeout"
        )

    def _causes_of_no_message(self, topic: str) -> Iterator[str | None]:
        yield self.mismatch()
        if not self._writers(topic):
            published = [other for other in self._topics() if self._writers(other)]
            yield f"pacing.wait_for lists it, but nobody publishes it; {suggest(topic, published)}"
        yield self.missing_input()
        yield "see its log, raise pacing.start_timeout, or take the topic out of pacing.wait_for"

    def _command_clash(self, writer: Any) -> str | None:
        key = _COMMAND_TYPE_NAMES.get(writer.topic_type)
        if key != self._stack.command_type:
            fix = f"set stack.command_type to {key}" if key else f"publish one of {', '.join(_COMMAND_TYPE_NAMES)}"
            return f"node {writer.node_name} publishes {writer.topic_type} there, which is the wrong type; {fix}"
        if writer.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
            return (
                f"the QoS of node {writer.node_name} is best effort, which the bridge does not accept; make it reliable"
            )
        return None

    def _other_role(self) -> str | None:
        for topic in self._topics():
            found = _EGO_TOPIC.fullmatch(topic)
            if not found or found["role"] == self._names.role or found["name"] not in _ROLE_TOPICS:
                continue
            if bool(self._readers(topic)) != bool(self._writers(topic)) and topic not in self._stack.topics.values():
                return (
                    f"the stack uses {topic}, but the role name is '{self._names.role}'; set 'role_name:"
                    f" {found['role']}' in the agent file, or give all of the stack's nodes the same role name"
                )
        return None

    def _command_elsewhere(self) -> str | None:
        for topic in self._topics():
            for writer in self._writers(topic):
                if key := _COMMAND_TYPE_NAMES.get(writer.topic_type):
                    return (
                        f"it publishes {writer.topic_type} on {topic}; if that is its command, set"
                        f" 'command_type: {key}' and 'topics: {{{COMMAND_TOPICS[key]}: {topic}}}' under 'stack'"
                    )
        return None

    def _unread(self, message_type: str) -> str | None:
        """One of our topics of this type, if the stack reads none of them. A plain number could be anything."""
        ours = [
            topic
            for topic, types in sorted(self._node.get_topic_names_and_types())
            if topic.startswith("/carla/") and message_type in types and self._node.count_publishers(topic)
        ]
        is_telling = ours and not message_type.startswith("std_msgs/") and not any(map(self._readers, ours))
        return ours[0] if is_telling else None

    def _topics(self) -> list[str]:
        return sorted(topic for topic, _ in self._node.get_topic_names_and_types())

    def _readers(self, topic: str) -> list[Any]:
        return list(filter(is_the_stacks, self._node.get_subscriptions_info_by_topic(topic)))

    def _writers(self, topic: str) -> list[Any]:
        return list(filter(is_the_stacks, self._node.get_publishers_info_by_topic(topic)))


def _first_unless_one_fits(clashes: list[str | None]) -> str | None:
    """Beside an endpoint that fits, one that does not is more likely somebody's tool than the stack."""
    return clashes[0] if clashes and all(clashes) else None


def _input_clash(topic: str, writer: Any, reader: Any) -> str | None:
    subscribes = f"node {reader.node_name} subscribes to {topic}"
    if reader.topic_type != writer.topic_type:
        return f"{subscribes} as {reader.topic_type}, which is the wrong type; subscribe to {writer.topic_type}"
    verdict, reason = qos_check_compatible(writer.qos_profile, reader.qos_profile)
    if verdict != QoSCompatibility.ERROR:
        return None
    if reader.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL != writer.qos_profile.durability:
        return f"{subscribes} with a transient local QoS, but the bridge's topic is volatile; make it volatile"
    return f"{subscribes} with a QoS that the bridge's does not meet ({reason.strip(';')}); use the default QoS"
