"""Finds the topics that `record.topics` asks for, as they appear on the graph."""

from collections.abc import Iterator
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from anticarla_ros.model import Agent, EnvironmentFailure
from anticarla_ros.model.topics import Names, absolute, sensor_topics, topic_pattern
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge.discovery import is_ours
from anticarla_ros.ros.endpoints import message_type_named
from anticarla_ros.ros.spinning import NAMESPACE
from anticarla_ros.ros.watch.bag import describe_type
from anticarla_ros.ros.watch.channels import Channel, period_of

_OURS = f"/{NAMESPACE}/"


class TopicFinder:
    def __init__(self, node: Node, agent: Agent) -> None:
        self._node = node
        self._role = agent.role_name
        self._patterns = {text: topic_pattern(text) for text in agent.record.topics}
        names = Names(agent)
        sensors = (names.topic(topic) for sensor in agent.sensors for topic in sensor_topics(sensor))
        self._periods = dict.fromkeys(sensors, period_of(agent))
        self._matched: set[str] = set()
        self._unreadable: dict[str, str] = {}

    def find(self, known: dict[str, Channel]) -> Iterator[Channel]:
        """Channels for the topics that are not yet known, and for those whose publishers ask for another QoS."""
        for topic, _ in self._node.get_topic_names_and_types() if self._patterns else ():
            patterns = [text for text in self._patterns if self._matches(text, topic)]
            if not patterns or not (publishers := self._node.get_publishers_info_by_topic(topic)):
                continue
            self._matched.update(patterns)
            channel, profile = known.get(topic), _profile_for(publishers)
            is_new = channel is None or (channel.is_found and channel.qos != profile)
            if is_new and topic not in self._unreadable and (kind := self._type_of(topic, publishers[0].topic_type)):
                is_scorers = is_ours(publishers[0]) and publishers[0].node_name == "scorer"
                yield Channel(topic, kind, profile, self._periods.get(topic), is_scorers=is_scorers, is_found=True)

    def problems(self) -> list[str]:
        unmatched = [text for text in self._patterns if text not in self._matched]
        fix = "write a whole name, or a pattern such as /planning/*"
        return [*self._unreadable.values(), *(f"record.topics: no topic matches '{text}'; {fix}" for text in unmatched)]

    def _matches(self, text: str, topic: str) -> bool:
        """Our own topics, some of which are large, match only a pattern that names them."""
        if topic.startswith(_OURS) and NAMESPACE not in text:
            return False
        forms = (topic, topic.removeprefix("/"), topic.removeprefix(absolute("", self._role)))
        return any(map(self._patterns[text].fullmatch, forms))

    def _type_of(self, topic: str, name: str) -> Any:
        try:
            kind = message_type_named(name)
            describe_type(kind)
        except EnvironmentFailure as failure:
            self._unreadable[topic] = f"record.topics: {topic} is not recorded, as {failure}"
            return None
        return kind


def _profile_for(publishers: list[Any]) -> QoSProfile:
    """The most that all of them offer, as `ros2 bag record` chooses it."""
    offers = [publisher.qos_profile for publisher in publishers]
    is_reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
    is_latched = all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
    return QoSProfile(
        depth=qos.UNHURRIED.depth,
        reliability=ReliabilityPolicy.RELIABLE if is_reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if is_latched else DurabilityPolicy.VOLATILE,
    )
