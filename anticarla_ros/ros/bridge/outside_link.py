"""The `Link` to a user's stack."""

import math
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from anticarla_ros.model import (
    RATE,
    STEP,
    Answer,
    EnvironmentFailure,
    Event,
    EventKind,
    Frame,
    Mission,
    OutsideStack,
    StackCrash,
)
from anticarla_ros.model.topics import Names
from anticarla_ros.processes.stack import Processes, own_environment
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.bridge.commands import COMMAND_TYPES, VehicleController
from anticarla_ros.ros.bridge.diagnosis import Diagnosis
from anticarla_ros.ros.bridge.pacing import StackOutputs, TopicMonitor
from anticarla_ros.ros.rig.host import Host

_REHEARSED_STEPS = 6
_SLOW_REHEARSAL = 4
"""Real steps that each rehearsed one takes where commands have no stamps."""
_SECOND_LOOK = 2 * RATE
"""The step at which the graph is examined again, for nodes that came late. Standing still is no infraction yet."""
_QUEUE = 20
"""The most messages that are awaited from a node's queue. A node on a timer would never fall quiet."""
_BACKLOG = 50
"""The most callbacks that are served to clear away what came before a step."""


class OutsideLink:
    """A stack that stamps its commands, or has topics to wait for, is in lock step. Any other runs in real time."""

    def __init__(self, host: Host, stack: OutsideStack, names: Names) -> None:
        self._host = host
        self._restart = stack.restart
        self._pacing = host.plan.setup.agent.pacing
        commands = {
            f"the stack's command {number} ({shlex.join(command)})": command
            for number, command in enumerate(stack.commands, 1)
        }
        environment = own_environment(os.environ, stack.environment)
        self._processes = Processes(host.supervisor, commands, stack.folder, environment)
        wait_for = tuple(map(names.topic, self._pacing.wait_for))
        self._outputs = StackOutputs(host.node, names.command_topic, COMMAND_TYPES[stack.command_type], wait_for)
        self._diagnosis = Diagnosis(host.node, names, stack)
        self._slowdown = 1.0
        self._step_ends = 0.0

    def begin(self, mission: Mission, slowdown: float, show_held_scene: Callable[[], int]) -> None:  # noqa: ARG002
        self._slowdown, self._actuators, self._has_set_off = slowdown, VehicleController(), False
        for _ in range(_BACKLOG):
            self._host.executor.spin_once(timeout_sec=0.0)
        for monitor in self._outputs.monitors:
            monitor.reset()
        self._processes.start()
        try:
            began = monotonic()
            held_steps = self._hold_until_heard(show_held_scene)
            quiet = min(monotonic() - began, self._pacing.deadline * slowdown)
            self._examine(is_standing=False)
            self._drain(
                {monitor: min(held_steps, monitor.messages + _QUEUE) for monitor in self._outputs.monitors}, quiet
            )
            commands, heard = self._outputs.commands, self._outputs.commands.messages
            self._rehearse(show_held_scene)
            if self._is_in_real_time:
                self._drain({commands: heard + _REHEARSED_STEPS}, quiet)
        except StackCrash as crash:
            raise EnvironmentFailure(f"before the test began, {crash}") from None

    def answer(self, stamp: int, truth: Frame) -> Answer:
        late = self._await_step(stamp)
        control = self._actuators.control(self._outputs.command, truth.ego)
        self._has_set_off |= control.throttle > 0
        if truth.step == _SECOND_LOOK:
            self._examine(is_standing=not self._has_set_off)
        return Answer(control, tuple(Event(EventKind.DEADLINE_MISSED, monitor.topic) for monitor in late))

    def end(self, logs: Path, *, has_failed: bool) -> None:
        if has_failed or self._restart:
            self._processes.stop()
        self._processes.hand_over_logs(logs, even_empty=True)

    def _hold_until_heard(self, show_held_scene: Callable[[], int]) -> int:
        """Gives the number of steps that it took."""
        patience, steps = self._pacing.start_timeout * self._slowdown, 0
        while silent := [monitor for monitor in self._outputs.monitors if not monitor.messages]:
            if silent[0].silence >= patience:
                raise EnvironmentFailure(self._diagnosis.silence(silent[0].topic, patience))
            self._outputs.discover()
            self._expect(show_held_scene())
            self._wait(lambda: silent, monotonic() + self._real_step)
            steps += 1
        return steps

    def _drain(self, most: dict[TopicMonitor, int], quiet: float) -> None:
        """Lets a slow node work off its queue. Without stamps, each late answer would pass for the present step's.

        The queue is empty once the node has sent its `most` messages, or has been `quiet` for as long as its first
        answer took.
        """
        monitors = [monitor for monitor in most if not monitor.is_stamped]
        self._wait(
            lambda: [monitor for monitor in monitors if monitor.messages < most[monitor] and monitor.silence < quiet],
            math.inf,
        )

    def _rehearse(self, show_held_scene: Callable[[], int]) -> None:
        """Some more held steps, in which the stack catches up and shows its rhythm. No deadline counts yet."""
        commands = self._outputs.commands
        for _ in range(_REHEARSED_STEPS):
            if not self._is_in_real_time:
                self._await_step(show_held_scene())
                continue
            before = commands.messages
            self._expect(show_held_scene())
            self._wait(lambda: [commands], monotonic() + _SLOW_REHEARSAL * self._real_step)
            # More than one command for one step comes from a timer on the wall clock.
            heard = commands.messages - before
            commands.assume_gap(math.ceil(_SLOW_REHEARSAL / heard) if heard > 1 else 1)

    def _await_step(self, stamp: int) -> list[TopicMonitor]:
        """Gives the topics that missed their deadline."""
        monitors, began = self._outputs.monitors, monotonic()
        self._expect(stamp)
        if self._is_in_real_time:
            # The simulator's own work counts towards a step, but leaves the stack half of it.
            self._step_ends = max(self._step_ends + self._real_step, began + self._real_step / 2)
            self._wait(lambda: monitors, self._step_ends)
        else:
            self._wait(lambda: [monitor for monitor in monitors if not monitor.has_answered], began + self._real_step)
        patience = self._pacing.deadline * self._slowdown
        self._wait(
            lambda: [monitor for monitor in monitors if monitor.is_due and not monitor.has_nearly_answered],
            began + patience,
        )
        commands = self._outputs.commands
        if commands.silence >= self._pacing.hang_timeout * self._slowdown:
            raise StackCrash(f"the stack hung: it sent nothing on {commands.topic} for {commands.silence:.0f} s")
        self._wait(lambda: [commands] if commands.may_be_behind else [], monotonic() + patience)
        return [monitor for monitor in monitors if monitor.conclude()]

    def _expect(self, stamp: int) -> None:
        for monitor in self._outputs.monitors:
            monitor.expect(stamp)

    def _wait(self, awaited: Callable[[], list[TopicMonitor]], until: float) -> None:
        """Serves the node, and so `get_waypoint` too, until nothing is awaited or the time has come."""
        while (monitors := awaited()) and (now := monotonic()) < until:
            self._host.waiting_for = ", ".join(monitor.topic for monitor in monitors)
            self._host.executor.spin_once(timeout_sec=min(until - now, POLL))
            for monitor in monitors:
                # Time for which this process was itself stopped is not the stack's silence.
                monitor.silence += min(monotonic() - now, 2 * POLL)
            if failure := self._processes.failure():
                raise StackCrash(failure)
        self._host.waiting_for = ""

    def _examine(self, *, is_standing: bool) -> None:
        """A stack that cannot hear its inputs may still send commands. What it then does is no finding."""
        if problem := self._diagnosis.mismatch() or (is_standing and self._diagnosis.missing_input()):
            raise EnvironmentFailure(problem)

    @property
    def _is_in_real_time(self) -> bool:
        return not (self._outputs.commands.is_stamped or self._pacing.wait_for)

    @property
    def _real_step(self) -> float:
        """In seconds of the wall clock."""
        return STEP * self._slowdown / self._pacing.pace
