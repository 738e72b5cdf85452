"""A stack on the ROS graph, as the step loop sees it."""

from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path

from anticarla_ros.model import Answer, EnvironmentFailure, Frame, Job, Mission, Observation, OutsideStack, StackCrash
from anticarla_ros.ros.bridge.clock import SimulatedClock
from anticarla_ros.ros.bridge.embedded_feed import EmbeddedFeed
from anticarla_ros.ros.bridge.feed import Feed
from anticarla_ros.ros.bridge.link import Link
from anticarla_ros.ros.bridge.mission import MissionTopics
from anticarla_ros.ros.bridge.names import Names
from anticarla_ros.ros.bridge.outside_link import OutsideLink
from anticarla_ros.ros.bridge.pilot_link import PilotLink
from anticarla_ros.ros.rig.host import Host


class BridgeStack:
    """A `Stack`. It keeps the clock and gives the mission; a `Feed` shows the world, and a `Link` gets the answer."""

    def __init__(self, host: Host, feed: Feed | None = None) -> None:
        agent = host.plan.setup.agent
        names = Names(agent)
        self._link: Link = (
            OutsideLink(host, agent.stack, names) if isinstance(agent.stack, OutsideStack) else PilotLink(host, names)
        )
        self._feed = feed or EmbeddedFeed(host.node, agent)
        self._clock = SimulatedClock(host, names)
        self._mission = MissionTopics(host.node, names)
        self._has_failed = False

    def prepare(self, job: Job, folder: Path) -> None:
        """Comes before each drive. The stack's logs are left in the folder."""
        self._job, self._folder, self._has_failed = job, folder, False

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

        self._feed.begin(self._job, mission, self._folder)
        self._mission.publish(mission, self._clock.stamp)
        try:
            self._link.begin(mission, self._job.slowdown, show_held_scene)
        except EnvironmentFailure:
            self._has_failed = True
            raise

    def reads(self) -> Collection[str]:
        return self._feed.reads()

    def act(self, observation: Observation, truth: Frame) -> Answer:
        stamp = self._clock.advance()
        events = self._feed.publish(stamp, observation, truth, False)
        self._clock.publish()
        try:
            answer = self._link.answer(stamp, truth)
        except (EnvironmentFailure, StackCrash):
            self._has_failed = True
            raise
        return replace(answer, events=(*events, *answer.events))

    def end(self) -> None:
        self._link.end(self._folder / "logs" / f"{self._job.test:04d}", has_failed=self._has_failed)
        self._feed.end()

    def close(self) -> None:
        """The stack's processes end with the host's supervisor."""
        self._feed.close()
