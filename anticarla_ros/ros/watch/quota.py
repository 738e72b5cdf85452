"""Which recordings are kept, and how much room is left for more."""

import shutil
from pathlib import Path

from anticarla_ros.model import Outcome, Recording, Status

BAGS = "bags"
"""The folder of recordings, within a campaign's."""


class Quota:
    def __init__(self, record: Recording) -> None:
        self._tests = record.tests
        self.room = record.quota

    def settle(self, folder: Path, outcome: Outcome) -> None:
        """Counts the recording that a drive left in its folder, or removes it if it is unwanted or unfinished."""
        wanted = self._tests == "all" or outcome.result.status is Status.FAILED or outcome.stack_crashed
        for bag in folder.glob(f"{BAGS}/*"):
            if wanted and (bag / "metadata.yaml").exists():
                self.room = max(0, self.room - sum(file.stat().st_size for file in bag.iterdir()))
            else:
                shutil.rmtree(bag)
