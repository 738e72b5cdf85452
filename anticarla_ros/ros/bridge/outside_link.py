"""The `Link` to a user's stack."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from time import monotonic

from anticarla_ros.model import (
    RATE,
    STEP,
    STEP_NANOSECONDS,
    Answer,
    EnvironmentFailure,
    Event,
    EventKind,
    Frame,
    Mission,
    Observation,
    OutsideStack,
    StackCrash,
)
from anticarla_ros.model.topics import Names
from anticarla_ros.processes.restarts import Restarts
from anticarla_ros.processes.stack import Processes
from anticarla_ros.processes.watchdog import POLL
from anticarla_ros.ros.bridge.commands import COMMAND_TYPES, VehicleController, has_nan
from anticarla_ros.ros.bridge.diagnosis import Diagnosis
from anticarla_ros.ros.bridge.discovery import CommandPublishers, stack_nodes
from anticarla_ros.ros.bridge.pacing import StackOutputs, TopicMonitor
from anticarla_ros.ros.rig.host import Host

_HELD_STEPS = 2 * RATE
"""A stack that was just started begins its test at this step of its clock or, if it answers late, at a multiple."""
_REHEARSED_STEPS = 6
_SLOW_STEPS, _SLOW_STEP = range(RATE // 2, _HELD_STEPS - _REHEARSED_STEPS), 0.2
"""Held steps that wait so many seconds more for a first answer, so that a slow start does not use the steps up."""
_NODES_SETTLE, _NODES_POLL = 2.0, 0.02  # s
_HOLD_PERIOD = 2.0  # s
_GRAPH_STEPS = 4
"""Steps between two looks for nodes of the next test's stack."""
_ENDED_FROM_OUTSIDE = re.compile(r"was ended by signal (2|9|15) ")
_AFTER_EXIT = 1.0
"""Seconds of silence after which a stack whose commands have all ended with status 0 is given up."""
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
        self._pacing = host.plan.setup.agent.pacing
        self._restarts = Restarts(host.supervisor, stack)
        host.node.create_timer(_HOLD_PERIOD, self._restarts.keep_holding)
        wait_for = tuple(map(names.topic, self._pacing.wait_for))
        self._outputs = StackOutputs(host.node, names.command_topic, COMMAND_TYPES[stack.command_type], wait_for)
        self._publishers = CommandPublishers(host.node, names.command_topic)
        self._diagnosis = Diagnosis(host.node, names, stack)
        self._slowdown = 1.0
        self._step_ends = 0.0
        self._held_stamp = 0
        self._nodes: Counter[str] = Counter()

    def prepare(self, mission: Mission) -> bool:
        self._is_new = self._restarts.prepare(mission.parameters)
        return self._is_new

    def begin(self, _mission: Mission, slowdown: float, show_held_scene: Callable[[], int], _hold: object) -> None:
        self._slowdown, self._controller, self._has_set_off = slowdown, VehicleController(), False
        self._show_held_scene, self._held_steps, self._runs_elsewhere = show_held_scene, 0, False
        if self._is_new:
            self._publishers.forget_own()
            self._publishers.check_before_start()
        for _ in range(_BACKLOG):
            self._host.executor.spin_once(timeout_sec=0.0)
        for monitor in self._outputs.monitors:
            monitor.reset()
        try:
            if self._is_new:
                self._restarts.start()
                self._await_nodes()
            self._get_ready()
        except StackCrash as crash:
            raise EnvironmentFailure(f"before the test began, {crash}") from None
        self._head_logs(0, self._held_stamp + STEP_NANOSECONDS)
        if slowdown == 1.0:
            self._nodes = stack_nodes(self._host.node)
            self._restarts.preload(is_in_lock_step=self._outputs.commands.is_prompt)

    def reads(self) -> Collection[str]:
        return ()

    def answer(self, stamp: int, truth: Frame, _observation: Observation) -> Answer:
        try:
            events = [Event(EventKind.DEADLINE_MISSED, monitor.topic) for monitor in self._await_step(stamp)]
        except StackCrash as crash:
            if self._restarts.has_next and _ENDED_FROM_OUTSIDE.search(str(crash)):
                raise EnvironmentFailure(f"{crash} while the next test's stack was loading") from None
            raise
        if self._restarts.has_next and truth.step % _GRAPH_STEPS == 0:
            self._check_that_next_is_held()
        self._head_logs(truth.step + 1, stamp + STEP_NANOSECONDS)
        self._publishers.check_in_drive()
        if has_nan(self._outputs.command):
            events.append(Event(EventKind.INVALID_COMMAND, self._outputs.commands.topic))
        control = self._controller.control(self._outputs.command, truth.ego)
        self._has_set_off |= control.throttle > 0
        if truth.step == _SECOND_LOOK:
            self._examine(is_standing=not self._has_set_off)
            self._processes.follow_launch_logs()
        return Answer(control, tuple(events))

    def end(self, logs: Path, *, has_failed: bool) -> None:
        self._processes.head_logs("[anticarla] the test has ended")
        self._restarts.end(logs, has_failed=has_failed)

    def close(self) -> None:
        """The stack that waits for a next test never joins the graph."""
        self._restarts.stop_preloading()

    @property
    def _processes(self) -> Processes:
        return self._restarts.running

    def _head_logs(self, step: int, stamp: int) -> None:
        self._processes.head_logs(f"[anticarla] test {step / RATE:.2f} s, /clock {stamp / 1e9:.2f} s")

    def _check_that_next_is_held(self) -> None:
        """A node that the gate does not hold, as in a container, shows as a namesake of one that is being tested."""
        for name, count in stack_nodes(self._host.node).items():
            if count > self._nodes.get(name, 1):
                self._restarts.stop_preloading()
                raise EnvironmentFailure(f"a second node {name} came while the next test's stack was loading")

    def _await_nodes(self) -> None:
        """The clock stands while the stack starts, so that its timers do not depend on how long that takes.

        Some nodes make their publisher only once they have had a message. So it also ends when no more nodes come.
        """
        node, monitors = self._host.node, self._outputs.monitors
        names, settled = sorted(node.get_node_names()), math.inf
        while monitors[0].silence < self._start_timeout / 2 and monotonic() < settled:
            if self._publishers.has_any() and all(node.count_publishers(monitor.topic) for monitor in monitors[1:]):
                return
            self._wait(lambda: monitors, monotonic() + _NODES_POLL)
            if monitors[0].messages:
                return
            if names != (names := sorted(node.get_node_names())):
                settled = monotonic() + _NODES_SETTLE

    def _get_ready(self) -> None:
        began, commands = monotonic(), self._outputs.commands
        self._hold_until_heard()
        quiet = min(monotonic() - began, self._pacing.deadline * self._slowdown)
        self._runs_elsewhere = bool(self._processes.ending())
        self._processes.follow_launch_logs()
        self._publishers.check_at_start()
        self._examine(is_standing=False)
        queued = {monitor: min(self._held_steps, monitor.messages + _QUEUE) for monitor in self._outputs.monitors}
        self._drain(queued, quiet)
        heard = commands.messages
        self._rehearse()
        if self._is_in_real_time:
            self._drain({commands: heard + _REHEARSED_STEPS}, quiet)
        while self._is_new and (self._held_steps + 1) % _HELD_STEPS:
            self._await_step(self._hold())

    def _hold(self) -> int:
        self._held_steps += 1
        self._held_stamp = self._show_held_scene()
        return self._held_stamp

    def _hold_until_heard(self) -> None:
        def silent() -> list[TopicMonitor]:
            return [monitor for monitor in self._outputs.monitors if not monitor.messages]

        while awaited := silent():
            if awaited[0].silence >= self._start_timeout:
                raise EnvironmentFailure(self._diagnosis.silence(awaited[0].topic, self._start_timeout))
            self._outputs.discover()
            self._expect(self._hold())
            self._wait(lambda: awaited, monotonic() + self._real_step)
            if self._is_new and self._held_steps in _SLOW_STEPS:
                self._wait(silent, monotonic() + _SLOW_STEP)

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

    def _rehearse(self) -> None:
        """Some more held steps, in which the stack catches up and shows its rhythm. No deadline counts yet."""
        commands = self._outputs.commands
        for _ in range(_REHEARSED_STEPS):
            if not self._is_in_real_time:
                self._await_step(self._hold())
                continue
            before = commands.messages
            self._expect(self._hold())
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
            self._wait(
                lambda: [monitor for monitor in monitors if not monitor.has_answered],
                began + self._real_step,
                exact=not all(monitor.is_prompt for monitor in monitors),
            )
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

    def _wait(self, awaited: Callable[[], list[TopicMonitor]], until: float, *, exact: bool = True) -> None:
        """Serves the node, and so `get_waypoint` too, until nothing is awaited or the time has come.

        A wait that need not be `exact` may take `POLL` seconds longer, and costs less.
        """
        while (monitors := awaited()) and (now := monotonic()) < until:
            self._host.waiting_for = ", ".join(monitor.topic for monitor in monitors)
            self._host.executor.spin_once(timeout_sec=min(until - now, POLL) if exact else POLL)
            for monitor in monitors:
                # Time for which this process was itself stopped is not the stack's silence.
                monitor.silence += min(monotonic() - now, 2 * POLL)
            if failure := self._processes.failure():
                raise StackCrash(failure)
            if monitors[0].silence > _AFTER_EXIT and not self._runs_elsewhere and (ending := self._processes.ending()):
                raise StackCrash(
                    f"nothing of the stack is running any more: {ending}. A command must not return while the stack"
                    " runs; for a stack that runs elsewhere, set 'external: true'"
                )
        self._host.waiting_for = ""

    def _examine(self, *, is_standing: bool) -> None:
        """A stack that cannot hear its inputs may still send commands. What it then does is no finding."""
        if problem := self._diagnosis.mismatch() or (is_standing and self._diagnosis.missing_input()):
            raise EnvironmentFailure(problem)

    @property
    def _start_timeout(self) -> float:
        return self._pacing.start_timeout * self._slowdown

    @property
    def _is_in_real_time(self) -> bool:
        return not (self._outputs.commands.is_stamped or self._pacing.wait_for)

    @property
    def _real_step(self) -> float:
        """In seconds of the wall clock."""
        return STEP * self._slowdown / self._pacing.pace
