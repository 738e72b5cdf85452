"""The `Link` to a stack that is a Python object in the simulator's process: passive, Python or Leaderboard."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from carla_msgs.msg import CarlaEgoVehicleControl

from anticarla_ros.model import STEP, Answer, EnvironmentFailure, Frame, Mission, Observation, Reading
from anticarla_ros.model.topics import Names
from anticarla_ros.processes.output import hand_over_files, offer_output
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge import messages, sensor_messages
from anticarla_ros.ros.bridge.outlets import LazyPublisher
from anticarla_ros.ros.endpoints import plain_subscription
from anticarla_ros.ros.rig.host import Host
from anticarla_ros.stacks import make_stack, take_log

_PATIENCE = 60.0  # s


class HostedLink:
    """The stack is called as it is in process. Its command is published only for those who watch or record."""

    def __init__(self, host: Host, names: Names, *, from_topics: bool) -> None:
        """`from_topics` is for a simulator whose sensor data comes only through the bridge."""
        self._host = host
        self._names = names
        self._stack = make_stack(host.plan.setup.agent, host.plan.setup.rules)
        self._output = offer_output(host.supervisor.scratch)
        self._sensors = {sensor.id: sensor for sensor in host.plan.setup.agent.sensors}
        self._from_topics = from_topics
        self._latest: dict[str, Any] = {}
        self._subscribed: set[str] = set()
        self._commands = LazyPublisher(host.node, CarlaEgoVehicleControl, names.command_topic)

    def prepare(self, _mission: Mission) -> bool:
        return False

    def begin(
        self,
        mission: Mission,
        _slowdown: float,
        show_held_scene: Callable[[], int],
        hold: Callable[[], tuple[Observation, Frame]],
    ) -> None:
        def hold_with_readings() -> tuple[Observation, Frame]:
            observation, truth = hold()
            return replace(observation, readings=self._decode(self._subscribed)), truth

        if self._from_topics:
            self._connect(show_held_scene)
        self._stack.begin(mission, hold_with_readings if self._from_topics else hold)

    def reads(self) -> Collection[str]:
        return () if self._from_topics else self._stack.reads()

    def answer(self, stamp: int, truth: Frame, observation: Observation) -> Answer:
        self._host.executor.spin_once(timeout_sec=0.0)
        readings = self._receive(stamp, observation.step) if self._from_topics else observation.readings
        # What somebody else watches must not change what the stack gets.
        own = {name: readings[name] for name in self._stack.reads() if name in readings}
        answer = self._stack.act(replace(observation, readings=own), truth)
        self._commands.offer(messages.control_message, answer.control, stamp)
        return answer

    def end(self, logs: Path, *, has_failed: bool) -> None:  # noqa: ARG002
        self._stack.end()
        if text := take_log(self._stack):
            logs.mkdir(parents=True, exist_ok=True)
            (logs / "stack.log").write_text(text, encoding="utf-8")
        hand_over_files(self._output, logs)

    def _connect(self, show_held_scene: Callable[[], int]) -> None:
        """Holds the scene until each sensor has been heard: a publisher sends nothing before it has found us."""
        for name in set(self._stack.reads()) - self._subscribed:
            sensor, keep = self._sensors[name], partial(self._keep, name)
            topic = self._names.sensor_topic(sensor)
            plain_subscription(self._host.node, sensor_messages.message_type(sensor), topic, keep, qos.STREAM)
            self._subscribed.add(name)

        self._latest.clear()

        def tick() -> None:
            show_held_scene()
            step_ends = monotonic() + STEP
            while (left := step_ends - monotonic()) > 0:
                self._host.executor.spin_once(timeout_sec=left)

        self._await(lambda: self._subscribed - self._latest.keys(), tick)

    def _keep(self, name: str, message: Any) -> None:
        self._latest[name] = message

    def _receive(self, stamp: int, step: int) -> dict[str, Reading]:
        due = [name for name in self._subscribed if self._sensors[name].is_due(step)]
        self._await(
            lambda: [name for name in due if messages.nanoseconds(self._latest[name].header.stamp) != stamp],
            lambda: self._host.executor.spin_once(timeout_sec=POLL),
        )
        return self._decode(due)

    def _decode(self, names: Collection[str]) -> dict[str, Reading]:
        return {name: sensor_messages.reading_of(self._sensors[name], self._latest[name]) for name in names}

    def _await(self, missing: Callable[[], Collection[str]], wait: Callable[[], None]) -> None:
        deadline = monotonic() + _PATIENCE
        while names := missing():
            topics = ", ".join(self._names.sensor_topic(self._sensors[name]) for name in sorted(names))
            if monotonic() > deadline:
                raise EnvironmentFailure(f"nothing came on {topics} for {_PATIENCE:g} s; see the test's bridge.log")
            self._host.waiting_for = topics
            wait()
        self._host.waiting_for = ""
