"""The simulator's half of the bridge's interface: everything that a stack perceives."""

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from anticarla_ros.model import Event, Frame, Job, Mission, Observation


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
