"""What every criterion has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from anticarla_ros.model import CloseCall, Result
from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.settings import InfractionKind, Setting
from anticarla_ros.scoring.situation import Situation


class Criterion(ABC):
    """Watches one test for one sort of infraction."""

    kinds: ClassVar[Mapping[str, InfractionKind]] = {}
    """The infractions that it raises."""
    settings: ClassVar[Mapping[str, Setting]] = {}
    """Its thresholds and switches. A scenario sets them in `scoring`, and they arrive in `context.settings`."""
    has_weights: ClassVar[bool] = True
    """Whether each kind has a weight among the settings. If not, each violation brings its own."""

    def __init__(self, terms: ScoringContext) -> None:
        self.context = self.terms = terms  # `terms` is the released name.
        self._least_room: dict[str, float] = {}
        self._times_of_least_room: dict[str, float] = {}

    @abstractmethod
    def check(self, now: Situation) -> Iterator[Violation]:
        """The violations that this frame brings. It is called for every frame, in order."""

    def check_end(self, last: Situation) -> Iterable[Violation]:  # noqa: ARG002
        """The violations that show only in the whole test. It may be called more than once."""
        return ()

    def report(self, result: Result) -> Result:
        """The result with what this criterion measured."""
        return result

    def least_room(self) -> dict[str, float]:
        """How near the ego has come to each kind of infraction: 1 for nowhere near, and 0 for the brink."""
        return self._least_room

    def close_call(self, kind: str) -> CloseCall:
        """When, and from what, the least room for that kind was left."""
        return CloseCall(kind, self._times_of_least_room.get(kind))

    def note_room(self, kind: str, room: float) -> None:
        if max(room, 0.0) < self._least_room.get(kind, 1.0):
            self._times_of_least_room[kind] = self.context.time
        self._least_room[kind] = min(self._least_room.get(kind, 1.0), max(room, 0.0))
