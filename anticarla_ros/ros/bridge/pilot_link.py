"""The `Link` to the builtin pilot, whose results must not depend on how busy the machine is."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

import psutil
from anticarla import msg
from carla_msgs.msg import CarlaEgoVehicleControl
from std_msgs.msg import Bool

from anticarla_ros.model import Answer, Control, EnvironmentFailure, Mission, StackCrash
from anticarla_ros.model.topics import Names
from anticarla_ros.pilot import Pilot
from anticarla_ros.processes.stack import Processes
from anticarla_ros.processes.watchdog import POLL, Watchdog
from anticarla_ros.ros import qos
from anticarla_ros.ros.bridge.commands import control_of, stamp_of
from anticarla_ros.ros.bridge.discovery import CommandPublishers, includes
from anticarla_ros.ros.endpoints import Topic, plain_subscription
from anticarla_ros.ros.entry import node_command
from anticarla_ros.ros.rig.host import Host

MISSION = Topic("mission", Mission, msg.Mission, qos.LATCHED)
"""The bridge's own topics do not tell the car's size, and round the route's headings."""
_PATIENCE_TO_BEGIN, _PATIENCE = 300.0, 60.0  # s


class PilotLink:
    """There are no deadlines, and no held steps: the pilot is shown each step of a test once, and answers it."""

    def __init__(self, host: Host, names: Names) -> None:
        self._host = host
        self._names = names
        self._processes = Processes(host.supervisor, {"the pilot node": node_command("pilot", host.plan.path)})
        self._processes.start()
        self._ignored = Pilot(host.plan.setup.agent).ignored
        self._publishers = CommandPublishers(host.node, names.command_topic)
        self._is_ready = False
        self._answered, self._control = 0, Control()
        self._publish_mission = MISSION.publisher(host.node)
        plain_subscription(host.node, Bool, names.topic("status"), self._note_ready, qos.LATCHED)
        plain_subscription(host.node, CarlaEgoVehicleControl, names.command_topic, self._note_command, qos.STREAM)

    def prepare(self, _mission: Mission, /) -> bool:
        return False

    def begin(self, mission: Mission, *_: object) -> None:
        self._is_ready = False
        self._publish_mission(mission)
        self._processes.start()
        self._watchdog = Watchdog(self._processes.children[0].process.pid)
        if failure := self._wait(lambda: self._is_ready and self._is_found(), "the pilot to start", _PATIENCE_TO_BEGIN):
            raise EnvironmentFailure(failure)
        self._publishers.check_at_start()

    def reads(self) -> Collection[str]:
        return ()

    def answer(self, stamp: int, *_: object) -> Answer:
        failure = self._wait(lambda: self._answered == stamp, self._names.command_topic, _PATIENCE)
        self._publishers.check_in_drive()
        if failure:
            raise StackCrash(failure)
        return Answer(self._control, ignored=self._ignored)

    def end(self, logs: Path, *, has_failed: bool) -> None:
        if has_failed:
            self._processes.stop()
            self._publishers.forget_own()
        self._processes.hand_over_logs(logs, even_empty=False)

    def _is_found(self) -> bool:
        """The pilot makes this subscription last. What is published before a subscriber is found never reaches it."""
        return includes(self._host.node.get_subscriptions_info_by_topic(MISSION.path), "pilot")

    def _wait(self, done: Callable[[], bool], what: str, patience: float) -> str | None:
        """Gives what became of the pilot, if it died or hung first."""
        self._host.waiting_for = what
        self._watchdog.heard()
        next_check = monotonic() + POLL
        while not done():
            self._host.executor.spin_once(timeout_sec=POLL)
            if monotonic() >= next_check:
                next_check = monotonic() + POLL
                if ending := self._processes.children[0].ending():
                    return ending
                with suppress(psutil.NoSuchProcess):
                    if self._watchdog.hangs(patience):
                        return "the pilot node hung"
        self._host.waiting_for = ""
        return None

    def _note_ready(self, _status: Any) -> None:
        self._is_ready = True

    def _note_command(self, command: Any) -> None:
        self._answered, self._control = stamp_of(command), control_of(command)
