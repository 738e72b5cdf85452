"""Records what the stack was told and what it answered, one bag for each test."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy
from rosgraph_msgs.msg import Clock

from anticarla_ros.model import STEP_NANOSECONDS, Agent
from anticarla_ros.ros.endpoints import Inbox, show_parameters
from anticarla_ros.ros.interfaces import BAGS, GROUND_TRUTH, RECORDER_WARNINGS
from anticarla_ros.ros.spinning import NAMESPACE
from anticarla_ros.ros.watch.bag import Bag
from anticarla_ros.ros.watch.channels import Channel, channels_of
from anticarla_ros.ros.watch.patterns import TopicFinder
from anticarla_ros.ros.watch.timeline import Timeline

_STAMP = struct.Struct("<4xiI")
"""A clock, or the start of a header, after CDR's own four bytes."""
_STEP = struct.Struct("<8xI")
"""The step of ground truth, after the drive."""
_AHEAD = 60 * 10**9  # ns that a stamp of simulated time may be ahead of the latest clock


class _Message(NamedTuple):
    sent: int
    channel: Channel
    data: bytes


class Recorder:
    """Messages stay serialised, and are filed under simulated time.

    Messages wait in their subscriptions' queues until `collect` takes them all. An executor's wake-up for each would
    cost more than scoring does, and on Humble it would not tell when the message was sent.
    """

    def __init__(self, agent: Agent, context: Context | None = None) -> None:
        self._node = Node("recorder", namespace=NAMESPACE, context=context)
        show_parameters(self._node, vars(agent.record))
        self._executor = SingleThreadedExecutor(context=self._node.context)
        self._executor.add_node(self._node)
        self._finder = TopicFinder(self._node, agent)
        self._folder = Path()
        self.timeline = Timeline()
        self._bag: Bag | None = None
        self._room = 0
        self._keeps_passed = agent.record.tests == "all"
        self._clock: int | None = None
        self._first_clock = 0
        self._spans: dict[Channel, int] = {}
        self._standing: dict[Channel, _Message] = {}
        self._unfiled: list[_Message] = []
        self._subscriptions: dict[Channel, Inbox] = {}
        for channel in channels_of(agent) if agent.record.tests != "none" else ():
            self._subscribe(channel)

    def begin(self, folder: Path, test: int, room: int) -> None:
        """`room` is the size at which the bag ends."""
        self.finish()
        self._folder, self._room, self._clock, self._spans, self.timeline = folder, room, None, {}, Timeline()
        self._unfiled = list(self._standing.values())
        for channel in list(self._subscriptions):
            # Nobody builds a message that has no subscriber. A latched topic tells a new one its state again.
            if not room or (channel.is_found and channel.qos.durability == DurabilityPolicy.TRANSIENT_LOCAL):
                self._unsubscribe(channel)
        if self._subscriptions:
            with suppress(OSError):
                self._bag = Bag(folder / BAGS / f"{test:04d}")

    def collect(self) -> None:
        """To be called several times a second."""
        self._executor.spin_once(timeout_sec=0.0)
        queued = (message for channel in self._subscriptions for message in self._take(channel))
        messages = sorted(queued, key=attrgetter("sent"))
        self._standing |= {message.channel: message for message in messages if message.channel.is_standing}
        if self._bag:
            self._unfiled += messages
            self._note_times(messages)
            self._follow_patterns()
            try:
                self._file(self._bag)
            except OSError:
                self._end_bag()

    def finish(self, *, has_passed: bool = False) -> None:
        self.collect()
        if self._bag and self.timeline.start is not None and (problems := self._finder.problems()):
            with suppress(OSError):
                (self._folder / RECORDER_WARNINGS).write_text("\n".join(problems))
        if self._bag and has_passed and not self._keeps_passed:
            self._bag.abandon()
            self._bag = None
        self._end_bag()

    def close(self) -> None:
        self._end_bag()
        self._executor.shutdown()
        self._node.destroy_node()

    def _subscribe(self, channel: Channel) -> None:
        self._subscriptions[channel] = Inbox(self._node, channel.message_type, channel.topic, channel.qos)

    def _unsubscribe(self, channel: Channel) -> None:
        self._node.destroy_subscription(self._subscriptions.pop(channel).subscription)

    def _follow_patterns(self) -> None:
        known = {channel.topic: channel for channel in self._subscriptions}
        for channel in self._finder.find(known):
            if channel.topic in known:
                self._unsubscribe(known[channel.topic])
            self._subscribe(channel)

    def _note_times(self, messages: list[_Message]) -> None:
        for sent, channel, data in messages:
            if channel.message_type is Clock:
                self.timeline.note_clock(sent, _stamp(data))
            elif channel.topic == GROUND_TRUTH.path:
                self.timeline.note_truth(sent, *_STEP.unpack_from(data))

    def _take(self, channel: Channel) -> Iterator[_Message]:
        for data, info in self._subscriptions[channel].take(raw=True):
            yield _Message(info["source_timestamp"], channel, data)

    def _file(self, bag: Bag) -> None:
        """What comes before a test's first clock waits for it. What belongs to a step waits for the test's start."""
        if self._clock is None:
            clocks = (_stamp(message.data) for message in self._unfiled if message.channel.message_type is Clock)
            if (first := next(clocks, None)) is None:
                return
            self._clock = self._first_clock = first
        messages, self._unfiled = self._unfiled, []
        for message in messages:
            _, channel, data = message
            if channel.message_type is Clock:
                self._clock = _stamp(data)
            if (time := self._time_of(message, self._clock)) is None:
                self._unfiled.append(message)
            elif self._is_due(channel, time):
                bag.write(channel.topic, channel.message_type, channel.qos, time, data)
            if bag.size >= self._room:
                self._end_bag()
                return

    def _time_of(self, message: _Message, clock: int) -> int | None:
        sent, channel, data = message
        step = self.timeline.scored_step(sent) if channel.is_scorers else None
        if channel.topic == GROUND_TRUTH.path:
            (step,) = _STEP.unpack_from(data)
        if step is not None:
            start = self.timeline.start
            return None if start is None else start + step * STEP_NANOSECONDS
        # Many stacks leave their commands' stamps at zero, or take them from the wall clock.
        stamp = _stamp(data) if channel.has_header else 0
        return max(stamp, self._first_clock) if 0 < stamp < clock + _AHEAD else clock

    def _is_due(self, channel: Channel, time: int) -> bool:
        if channel.period is None:
            return True
        span, previous = time // channel.period, self._spans.get(channel)
        self._spans[channel] = span
        return span != previous

    def _end_bag(self) -> None:
        """A bag that a full disk has cut short has no metadata, and is not kept."""
        bag, self._bag = self._bag, None
        if bag:
            with suppress(OSError):
                bag.close(self.timeline.start)


def _stamp(data: bytes) -> int:
    seconds, nanoseconds = _STAMP.unpack_from(data)
    return seconds * 10**9 + nanoseconds
