"""Which steps wait for a topic of an outside stack, and what counts as its answer."""

from collections import deque
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from anticarla_ros.model import RATE, STEP_NANOSECONDS, EnvironmentFailure
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge.commands import stamp_of
from anticarla_ros.ros.endpoints import message_type_named, plain_subscription

_TOLERANCE = 10**6  # ns; a stamp that went through a float of seconds is a little off
_STALE = 30 * 10**9  # ns
_REMEMBERED_GAPS = 8


class TopicMonitor:
    """The rhythm of one topic.

    Many stacks answer only every second step or so. Steps between their usual answers do not wait for a deadline.
    """

    def __init__(self, topic: str) -> None:
        self.topic = topic
        self.messages = 0
        self.silence = 0.0
        """Seconds that were spent waiting since its latest message."""
        self.is_stamped = False
        """Whether its latest message had a stamp of the simulated clock."""
        self._gaps: deque[int] = deque(maxlen=_REMEMBERED_GAPS)
        self._unanswered = 0
        self._now = self._stamp = 0
        self._is_fresh = self._stamps_lag = self._skipped_a_step = False

    def reset(self) -> None:
        """For a new test. The rhythm is kept."""
        self.messages, self.silence, self._unanswered = 0, 0.0, 0
        self._stamps_lag = self._skipped_a_step = False

    def expect(self, stamp: int) -> None:
        """The step with this stamp has been published."""
        self._now, self._is_fresh = stamp, False

    def hear(self, stamp: int = 0) -> None:
        self.messages += 1
        self.silence = 0.0
        self.is_stamped = stamp > 0 and abs(stamp - self._now) < _STALE
        self._stamp, self._is_fresh = stamp, True

    @property
    def has_answered(self) -> bool:
        return self._is_fresh and (not self.is_stamped or self._stamp >= self._now - _TOLERANCE)

    @property
    def has_nearly_answered(self) -> bool:
        """A node that stamps from its own clock may not have seen this step's `/clock` yet."""
        return self._is_fresh and (not self.is_stamped or self._stamp >= self._now - STEP_NANOSECONDS - _TOLERANCE)

    @property
    def may_be_behind(self) -> bool:
        """A slow node's answer to the step before looks like a lagging stamp. Only waiting for another tells."""
        return self.has_nearly_answered and not self.has_answered and not self._stamps_lag

    @property
    def is_due(self) -> bool:
        """Whether it has been quiet for as long as it usually is. One long gap alone is an accident."""
        usual = sorted(self._gaps)[-2] if len(self._gaps) > 1 else 1
        return self._unanswered + 1 >= usual

    @property
    def is_prompt(self) -> bool:
        """Whether it has lately answered every step, with that step's stamp."""
        return self.is_stamped and not self._stamps_lag and not self._unanswered and max(self._gaps, default=0) == 1

    def assume_gap(self, steps: int) -> None:
        self._gaps.extend([steps] * _REMEMBERED_GAPS)

    def conclude(self) -> bool:
        """Ends the step, and says whether its deadline was missed."""
        if not self.has_nearly_answered:
            self._skipped_a_step = not self.is_due
            self._unanswered += 1
            return not self._skipped_a_step
        if self.may_be_behind and self._skipped_a_step:
            # It answered a step that did not wait for it, so its rhythm is a step earlier than was thought.
            self._unanswered = 1
        else:
            self._stamps_lag |= self.may_be_behind
            self._gaps.append(min(self._unanswered + 1, RATE))
            self._unanswered = 0
        self._skipped_a_step = False
        return False


class StackOutputs:
    def __init__(self, node: Node, command_topic: str, command_type: Any, wait_for: tuple[str, ...]) -> None:
        self._node = node
        self.command: Any = None
        self.commands = TopicMonitor(command_topic)
        self._undiscovered = [TopicMonitor(topic) for topic in dict.fromkeys(wait_for) if topic != command_topic]
        self.monitors = [self.commands, *self._undiscovered]
        plain_subscription(node, command_type, command_topic, self._note_command, qos.STREAM)

    def discover(self) -> None:
        """Subscribes to each awaited topic that has appeared, with whatever type and reliability it has."""
        for monitor in list(self._undiscovered):
            if publishers := self._node.get_publishers_info_by_topic(monitor.topic):
                message_type = _message_type(publishers[0].topic_type, monitor.topic)
                profile = QoSProfile(depth=qos.STREAM.depth, reliability=publishers[0].qos_profile.reliability)
                self._node.create_subscription(
                    message_type, monitor.topic, lambda _, heard=monitor: heard.hear(), profile, raw=True
                )
                self._undiscovered.remove(monitor)

    def _note_command(self, command: Any) -> None:
        self.command = command
        self.commands.hear(stamp_of(command))


def _message_type(name: str, topic: str) -> Any:
    try:
        return message_type_named(name)
    except EnvironmentFailure as failure:
        fix = "or list a topic of a standard type in pacing.wait_for"
        raise EnvironmentFailure(f"cannot wait for {topic}, as {failure}, {fix}") from None


Beat = TopicMonitor  # The released name.
