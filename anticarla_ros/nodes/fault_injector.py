"""The `fault_injector` node, which stands between the real bridge and the stack."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Float32

from anticarla_ros.model import Agent, BuiltinStack
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import Names
from anticarla_ros.ros.bridge.discovery import includes, is_the_stacks
from anticarla_ros.ros.bridge.outlets import LazyPublisher
from anticarla_ros.ros.bridge.pilot_link import MISSION
from anticarla_ros.ros.carla import topics
from anticarla_ros.ros.carla.relay import Relay
from anticarla_ros.ros.endpoints import show_parameters
from anticarla_ros.ros.rig.plan import RigPlan
from anticarla_ros.ros.spinning import NAMESPACE, spin

_REPORT_PERIOD = 0.5  # s


class FaultInjectorNode(Node):
    """Reports each tick that it has passed on and, now and then, what it is waiting for."""

    def __init__(self, agent: Agent) -> None:
        super().__init__("fault_injector", namespace=NAMESPACE)
        show_parameters(self, {"role_name": agent.role_name})
        names = Names(agent)
        self._serves_pilot = isinstance(agent.stack, BuiltinStack)
        self._relay = Relay(agent, self._publish, self._is_read)
        self._outlets = {topics.SPEEDOMETER: LazyPublisher(self, Float32, names.topic(topics.SPEEDOMETER))}
        for topic, message_type in (topics.periodic(agent) | topics.INCIDENTAL).items():
            profile = qos.TRANSFORMS if topic == topics.TRANSFORMS else qos.STREAM
            self._outlets[topic] = LazyPublisher(self, message_type, names.topic(topic), profile)
            self.create_subscription(
                message_type, topics.upstream(agent, topic), partial(self._receive, topic), profile
            )
        self._reported = self._at_last_look = self._relay.advance()
        self._publish_report = topics.RELAY_REPORT.publisher(self)
        self.create_timer(_REPORT_PERIOD, self._look_again)
        topics.CUE.subscribe(self, self._note_cue)

    def _publish(self, topic: str, message: Any) -> None:
        self._outlets[topic].offer(lambda: message)

    def _is_read(self, topic: str) -> bool:
        readers = self.get_subscriptions_info_by_topic(self._outlets[topic].publisher.topic_name)
        # A stack that is a Python object runs in the simulator node.
        return includes(readers, "pilot") or includes(readers, "simulator") or any(map(is_the_stacks, readers))

    def _note_cue(self, cue: topics.Cue) -> None:
        # The pilot is shown each step only once, and a publisher sends nothing to a subscriber that it has not found.
        is_first = self._serves_pilot and cue.step == 0 and cue != topics.NEW_TEST
        if not is_first or includes(self.get_subscriptions_info_by_topic(MISSION.path), "pilot"):
            self._relay.cue(cue)
            self._advance()

    def _receive(self, topic: str, message: Any) -> None:
        self._relay.receive(topic, message)
        self._advance()

    def _look_again(self) -> None:
        """A tick is overdue once the same parts have been missing for a whole period."""
        self._reported = self._at_last_look = self._relay.advance(is_overdue=self._reported == self._at_last_look)
        self._publish_report(self._reported)

    def _advance(self) -> None:
        previous, self._reported = self._reported, self._relay.advance()
        if self._reported is not previous and not self._reported.missing:
            self._publish_report(self._reported)


def main(arguments: Sequence[str]) -> None:
    spin(FaultInjectorNode(RigPlan.load(arguments[0]).setup.agent))
