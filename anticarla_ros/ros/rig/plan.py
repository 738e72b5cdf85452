"""What the processes of one rig are started with."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from anticarla_ros.model import OutsideStack, Setup

LEAD = 20
"""Steps by which the simulator may run ahead of the scorer. The backlog of ground truth holds more than that."""


def lead_of(setup: Setup) -> int:
    """An outside stack may obey the rules that the scorer publishes, and must then get each step's before the step."""
    return 0 if setup.rules.files and isinstance(setup.agent.stack, OutsideStack) else LEAD


@dataclass(frozen=True)
class RigPlan:
    """Each node of a rig gets `path` as its one argument."""

    setup: Setup
    worker: int
    """Counts from 0, and indexes `setup.servers`."""
    scratch: Path
    """A private folder for logs and recordings, which goes with the rig."""

    @property
    def path(self) -> str:
        return str(self.scratch / "plan.pickle")

    def save(self) -> None:
        Path(self.path).write_bytes(pickle.dumps(self))

    @staticmethod
    def load(path: str) -> "RigPlan":
        return pickle.loads(Path(path).read_bytes())  # noqa: S301 - the rig's owner wrote it, in a private folder.
