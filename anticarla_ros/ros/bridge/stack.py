"""A stack on the ROS graph, as the step loop sees it."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from rosgraph_msgs.msg import Clock

from anticarla_ros.model import (
    STEP_NANOSECONDS,
    Answer,
    BuiltinStack,
    EnvironmentFailure,
    Event,
    Frame,
    Job,
    Mission,
    Observation,
    OutsideStack,
    StackCrash,
)
from anticarla_ros.model.topics import Names
from anticarla_ros.ros.bridge.embedded_feed import EmbeddedFeed
from anticarla_ros.ros.bridge.hosted_link import HostedLink
from anticarla_ros.ros.bridge.messages import stamp_message
from anticarla_ros.ros.bridge.mission import MissionTopics
from anticarla_ros.ros.bridge.outlets import LazyPublisher
from anticarla_ros.ros.bridge.outside_link import OutsideLink
from anticarla_ros.ros.bridge.pilot_link import PilotLink
from anticarla_ros.ros.convert import to_message
from anticarla_ros.ros.interfaces import RAIN
from anticarla_ros.ros.rig.host import Host

_START = 10**9  # ns; a stamp of zero means none
_RESERVE = 60 * 10**9  # ns


class Feed(Protocol):
    """Puts a simulator's topics on the graph. It raises `EnvironmentFailure` when it cannot."""

    def begin(self, job: Job, mission: Mission, folder: Path) -> None:
        """A file left in `folder` goes to the same relative path in the campaign's folder."""

    def reads(self) -> Collection[str]:
        """The sensors whose readings `publish` needs."""

    def publish(self, stamp: int, observation: Observation, truth: Frame, held: bool) -> tuple[Event, ...]:
        """Sends all that is due at `observation.step`, stamped in nanoseconds. `held` is before the test begins."""

    def end(self) -> None: ...

    def close(self) -> None: ...


class Link(Protocol):
    """It raises `EnvironmentFailure` when the stack never drives, and `StackCrash` when it dies or hangs after that."""

    def prepare(self, mission: Mission, /) -> bool:
        """Says whether the stack's nodes will be started anew, and so have seen no `/clock`."""

    def begin(
        self,
        mission: Mission,
        slowdown: float,
        show_held_scene: Callable[[], int],
        hold: Callable[[], tuple[Observation, Frame]],
        /,
    ) -> None:
        """Returns once the stack is ready. `show_held_scene` publishes what `hold` gives, and gives the stamp."""

    def reads(self) -> Collection[str]:
        """The sensors whose readings `answer` needs."""

    def answer(self, stamp: int, truth: Frame, observation: Observation, /) -> Answer:
        """Waits for the command of the step that has just been published."""

    def end(self, logs: Path, *, has_failed: bool) -> None:
        """A stack that has failed is stopped, even if it would otherwise keep running."""


class SimulatedClock:
    """Until it is reset, it only moves forward: from test to test, and even when the simulator is started again."""

    def __init__(self, host: Host, names: Names) -> None:
        self._publisher = LazyPublisher(host.node, Clock, names.topic("/clock"))
        self._mark = host.plan.scratch / "clock"
        self.stamp = self._reserved = int(self._mark.read_text()) if self._mark.exists() else _START

    def reset(self) -> None:
        self.stamp = _START

    def advance(self) -> int:
        self.stamp += STEP_NANOSECONDS
        if self.stamp > self._reserved:
            self._reserved += _RESERVE
            draft = self._mark.with_suffix(".new")
            draft.write_text(str(self._reserved))
            draft.replace(self._mark)
        return self.stamp

    def publish(self) -> None:
        self._publisher.offer(lambda: Clock(clock=stamp_message(self.stamp)))


class BridgeStack:
    """A `Stack`. It keeps the clock and gives the mission; a `Feed` shows the world, and a `Link` gets the answer."""

    def __init__(self, host: Host, feed: Feed | None = None) -> None:
        agent = host.plan.setup.agent
        names = Names(agent)
        self._link: Link
        if isinstance(agent.stack, OutsideStack):
            self._link = OutsideLink(host, agent.stack, names)
        elif isinstance(agent.stack, BuiltinStack):
            self._link = PilotLink(host, names)
        else:
            self._link = HostedLink(host, names, from_topics=feed is not None)
        self._feed = feed or EmbeddedFeed(host.node, agent)
        self._clock = SimulatedClock(host, names)
        self._mission = MissionTopics(host.node, names)
        self._rain = LazyPublisher(host.node, RAIN.message_type, names.topic(RAIN.path), RAIN.qos)
        self._has_failed = False

    def prepare(self, job: Job, folder: Path, before_clock: Callable[[], None] = lambda: None) -> None:
        """Comes before each drive. The stack's logs are left in the folder.

        `before_clock` is called in each step, when all but `/clock` has been published.
        """
        self._job, self._folder, self._has_failed = job, folder, False
        self._before_clock = before_clock

    def begin(self, mission: Mission, hold: Callable[[], tuple[Observation, Frame]]) -> None:
        held = 0

        def show_held_scene() -> int:
            nonlocal held
            observation, truth = hold()
            self._mission.repeat_for_newcomers()
            stamp = self._clock.advance()
            self._feed.publish(stamp, replace(observation, step=held), truth, True)
            self._clock.publish()
            held += 1
            return stamp

        if self._link.prepare(mission):
            self._clock.reset()
        self._feed.begin(self._job, mission, self._folder)
        self._mission.publish(mission, self._clock.stamp)
        try:
            self._link.begin(mission, self._job.slowdown, show_held_scene, hold)
        except EnvironmentFailure:
            self._has_failed = True
            raise

    def reads(self) -> Collection[str]:
        return list(dict.fromkeys([*self._feed.reads(), *self._link.reads()]))

    def act(self, observation: Observation, truth: Frame) -> Answer:
        stamp = self._clock.advance()
        self._rain.offer(to_message, observation.rain, RAIN.message_type)
        events = self._feed.publish(stamp, observation, truth, False)
        self._before_clock()
        self._clock.publish()
        try:
            answer = self._link.answer(stamp, truth, observation)
        except (EnvironmentFailure, StackCrash):
            self._has_failed = True
            raise
        return replace(answer, events=(*events, *answer.events))

    def end(self) -> None:
        self._link.end(self._folder / "logs" / f"{self._job.test:04d}", has_failed=self._has_failed)
        self._feed.end()

    def close(self) -> None:
        """The stack's processes end with the host's supervisor."""
        if isinstance(self._link, OutsideLink):
            self._link.close()
        self._feed.close()
