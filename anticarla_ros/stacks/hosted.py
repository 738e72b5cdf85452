"""What a Python stack and a Leaderboard agent share: which failures are crashes, and what makes a command."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from anticarla_ros.model import (
    Agent,
    Answer,
    Control,
    EnvironmentFailure,
    Event,
    EventKind,
    Frame,
    Mission,
    Observation,
    StackCrash,
)
from anticarla_ros.stacks.log import Log
from anticarla_ros.stacks.user_code import Misuse, UserCode, UserCodeFailed

_T = TypeVar("_T")
_RANGES = {"throttle": 0.0, "steer": -1.0, "brake": 0.0}
"""The lowest value of each. The highest is 1."""


class Adapter(Protocol):
    """Calls the user's class, on the user's thread."""

    def set_up(self, mission: Mission) -> None:
        """Builds what a test needs. A failure here is a broken set-up, and a later one is a crash."""

    def reset(self, mission: Mission, first: Observation) -> None:
        """`first` has a reading of each sensor, with no faults."""

    def act(self, observation: Observation) -> Any:
        """Gives something with the fields of a `Control`."""

    def finish(self, *, has_crashed: bool) -> None: ...


class HostedStack:
    """A `Stack` of the user's Python. `adapt` imports the code, which it finds in `folders`."""

    def __init__(
        self,
        agent: Agent,
        name: str,
        folders: Sequence[Path],
        adapt: Callable[[UserCode], Adapter],
        ignored: tuple[str, ...] = (),
    ) -> None:
        self.log = Log()
        self._agent = agent
        self._name = name
        self._folders = folders
        self._adapt = adapt
        self._ignored = ignored
        self._code: UserCode | None = None
        self._adapter: Adapter
        self._test = ExitStack()
        self._failure: UserCodeFailed | None = None
        self._limit = 0.0

    def inspect(self, look: Callable[[UserCode], _T]) -> _T:
        """Runs some of the code outside any test. It raises `EnvironmentFailure`."""
        code = UserCode(self._folders, self.log)
        with code.loaded():
            return self._prepare(code, lambda: look(code))

    def begin(self, mission: Mission, hold: Callable[[], tuple[Observation, Frame]]) -> None:
        mission, first = replace(mission, parameters=dict(mission.parameters)), _copied(hold()[0])
        if silent := [sensor for sensor in self.reads() if sensor not in first.readings]:
            raise EnvironmentFailure(f"the simulator gives {self._name} no readings of {', '.join(silent)}")
        # The first step may compile a network, and so gets the longer time too.
        self._failure, self._limit = None, self._agent.pacing.start_timeout
        code = self._code or UserCode(self._folders, self.log)
        self._test.enter_context(code.loaded())
        if self._code is None:
            self._adapter = self._prepare(code, lambda: self._adapt(code))
            self._code = code
        adapter = self._adapter
        self._test.callback(self._finish, code)
        self._prepare(code, lambda: adapter.set_up(mission))
        try:
            code.call(lambda: adapter.reset(mission, first), self._limit)
        except UserCodeFailed as failure:
            # A test with no frame is an error, so the first step reports the crash.
            self._failure = failure
            if isinstance(failure.error, ImportError):
                raise EnvironmentFailure(f"{self._name} cannot start: it {failure}") from failure

    def reads(self) -> Collection[str]:
        return [sensor.id for sensor in self._agent.sensors]

    def act(self, observation: Observation, truth: Frame) -> Answer:  # noqa: ARG002
        if self._code and not self._failure:
            adapter, own = self._adapter, _copied(observation)
            try:
                control, invalid = self._code.call(lambda: _command(adapter.act(own)), self._limit)
            except UserCodeFailed as failure:
                self._failure = failure
            else:
                self._limit = self._agent.pacing.hang_timeout
                events = (Event(EventKind.INVALID_COMMAND, self._name, detail=invalid),) if invalid else ()
                return Answer(control, events, self._ignored)
        raise StackCrash(f"{self._name} {self._failure}")

    def end(self) -> None:
        self._test.close()

    def _prepare(self, code: UserCode, work: Callable[[], _T]) -> _T:
        try:
            return code.call(work, self._agent.pacing.start_timeout)
        except UserCodeFailed as failure:
            self._failure = failure
            fix = "; if it needs longer, raise pacing.start_timeout" if code.is_busy else ""
            raise EnvironmentFailure(f"{self._name} cannot start: it {failure}{fix}") from failure

    def _finish(self, code: UserCode) -> None:
        """A failure here is after the test's end, so it is only logged."""
        adapter, has_crashed = self._adapter, self._failure is not None
        if not code.is_busy:
            with suppress(UserCodeFailed):
                code.call(lambda: adapter.finish(has_crashed=has_crashed), self._agent.pacing.start_timeout)
        if code.is_busy:
            self._code = None


def _copied(observation: Observation) -> Observation:
    """The arrays are also the ground truth, which the stack must not be able to change."""
    readings = {
        name: data.copy() if isinstance(data, np.ndarray) else data for name, data in observation.readings.items()
    }
    objects, lights, classes = observation.objects.copy(), observation.lights.copy(), dict(observation.classes)
    return replace(observation, objects=objects, lights=lights, classes=classes, readings=readings)


def _command(given: Any) -> tuple[Control, str]:
    """As on the bridge's topic, values are clamped and NaN counts as 0. Also names the fields that were NaN."""
    values = {name: _number(getattr(given, name), name) for name in _RANGES}
    invalid = [name for name, value in values.items() if math.isnan(value)]
    clamped = {name: 0.0 if name in invalid else min(max(value, _RANGES[name]), 1.0) for name, value in values.items()}
    return Control(**clamped, hand_brake=bool(given.hand_brake), reverse=bool(given.reverse)), ", ".join(invalid)


def _number(value: Any, name: str) -> float:
    """It may be an array or a tensor with one item. The sum refuses text, which `float` would take."""
    try:
        total = value + 0.0
        return float(total.item() if hasattr(total, "item") else total)
    except (TypeError, ValueError, RuntimeError) as error:
        raise Misuse(f"gave {value!r:.60} as its {name}, which is not one number") from error
