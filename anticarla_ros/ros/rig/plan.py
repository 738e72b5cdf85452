"""What the processes of one rig are started with."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from anticarla_ros.model import Setup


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
