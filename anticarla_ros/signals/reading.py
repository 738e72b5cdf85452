"""Reading signals while a test runs: in its latest frame, or over all of it."""

from collections import deque
from collections.abc import Iterable
from operator import ge, gt, le, lt

import numpy as np

from anticarla_ros.model import Formula, Frame, Operator, Scene, Signal
from anticarla_ros.model.formula import Compound, Number
from anticarla_ros.signals.boxes import Floats
from anticarla_ros.signals.catalogue import measure
from anticarla_ros.signals.logic import LOWEST, TRUTH, Evaluation
from anticarla_ros.signals.situation import Situation
from anticarla_ros.signals.window import HISTORY, Setting, Window

_BATCH = 1000
"""Frames that are kept before their signals are worked out."""
_ORDERS = {Operator.LESS: lt, Operator.AT_MOST: le, Operator.AT_LEAST: ge, Operator.GREATER: gt}
"""A plain comparison with a number needs none of the arrays of temporal logic."""


class Signals:
    """The signals of the latest frame. Each is worked out once, and only if somebody reads it."""

    def __init__(self, scene: Scene) -> None:
        self._setting = Setting(scene)
        self._frames: deque[Frame] = deque(maxlen=HISTORY + 1)
        self._window: Window | None = None

    def update(self, frame: Frame) -> None:
        """Takes every frame of the test, in order. It replaces a frame of the same step."""
        if self._frames and self._frames[-1].step == frame.step:
            self._frames.pop()
        self._frames.append(frame)
        self._window = None

    def value(self, formula: Formula) -> float:
        """Of a signal, or of arithmetic on signals. It is NaN for the speed of an absent actor, and the like."""
        return self._evaluation().number(formula).item()

    def holds(self, formula: Formula) -> bool:
        """A condition that depends on a signal with no value does not hold."""
        match formula:
            case Compound(operator, (Signal() as signal, Number(bound))) if operator in _ORDERS:
                return _ORDERS[operator](measure(self._now(), signal).item(), bound)
        return bool(self._evaluation()[formula][LOWEST, TRUTH, 0] > 0.0)

    @property
    def situation(self) -> Situation:
        """The variables that driving rules read."""
        return self._now().situations[0]

    def _evaluation(self) -> Evaluation:
        return Evaluation(lambda signal: measure(self._now(), signal), 1)

    def _now(self) -> Window:
        if self._window is None:
            *before, frame = self._frames
            self._window = Window(self._setting, (frame,), before)
        return self._window


class SignalLog:
    """Some signals over a whole test. It works on many frames at once, which costs far less than each on its own."""

    def __init__(self, scene: Scene, signals: Iterable[Signal]) -> None:
        self.steps = 0
        self._setting = Setting(scene)
        self._parts: dict[Signal, list[Floats]] = {signal: [np.empty(0)] for signal in signals}
        self._before: list[Frame] = []
        self._frames: list[Frame] = []

    def observe(self, frame: Frame) -> None:
        """Takes every frame of the test, in order."""
        self.steps += 1
        self._frames.append(frame)
        if len(self._frames) == _BATCH:
            self._work_out()

    def series(self, signal: Signal) -> Floats:
        """A value for each frame so far."""
        self._work_out()
        return np.concatenate(self._parts[signal])

    def _work_out(self) -> None:
        if self._frames:
            window = Window(self._setting, self._frames, self._before)
            for signal, parts in self._parts.items():
                parts.append(measure(window, signal))
            self._before, self._frames = [*self._before, *self._frames][-HISTORY:], []
