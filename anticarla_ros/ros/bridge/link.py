"""The stack's half of the bridge's interface: its processes, and its answers."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from anticarla_ros.model import Answer, Frame, Mission


class Link(Protocol):
    """It raises `EnvironmentFailure` when the stack never drives, and `StackCrash` when it dies or hangs after that."""

    def begin(self, mission: Mission, slowdown: float, show_held_scene: Callable[[], int]) -> None:
        """Returns once the stack is ready. `show_held_scene` runs the clock for a step, and gives the stamp."""

    def answer(self, stamp: int, truth: Frame) -> Answer:
        """Waits for the command of the step that has just been published."""

    def end(self, logs: Path, *, has_failed: bool) -> None:
        """A stack that has failed is stopped, even if it would otherwise keep running."""
