"""What every criterion has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from anticarla_ros.scoring.context import ScoringContext
from anticarla_ros.scoring.infraction_log import Violation
from anticarla_ros.scoring.situation import Situation


class Criterion(ABC):
    """Watches one test for one sort of infraction."""

    def __init__(self, context: ScoringContext) -> None:
        self.context = self.terms = context  # `terms` is the released name.
        self._least_room: dict[str, float] = {}

    @abstractmethod
    def check(self, now: Situation) -> Iterator[Violation]:
        """The violations that this frame brings. It is called for every frame, in order."""

    def least_room(self) -> dict[str, float]:
        """How near the ego has come to each kind of infraction: 1 for nowhere near, and 0 for the brink."""
        return self._least_room

    def note_room(self, kind: str, room: float) -> None:
        self._least_room[kind] = min(self._least_room.get(kind, 1.0), max(room, 0.0))
