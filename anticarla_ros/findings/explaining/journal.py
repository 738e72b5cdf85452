"""Keeps each extra test's result in the store, so that `explain` can go on from where it stopped."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from anticarla_ros.campaign import Store, codec
from anticarla_ros.campaign.store import installed_versions
from anticarla_ros.findings.extra_tests import Budget, ExtraTests, Workers, extra_tests
from anticarla_ros.model import Result, Scene, Setup, Status

_SERIES = "series of extra tests"


def begin_series(store: Store) -> None:
    """After this, no earlier extra test is used."""
    store.put_document(_SERIES, str(int(store.document(_SERIES) or 0) + 1))


class DriveJournal(ExitStack):
    """Starts the simulator and the stack when it first needs them. An error is not kept, and so is tried again."""

    def __init__(self, store: Store, setup: Setup, workers: Workers, budget: Budget, driver: str = "stack") -> None:
        super().__init__()
        self.recalled = 0
        """The results that came from the store."""
        self.on_drive: Callable[[], None] = lambda: None
        self._store, self._setup, self._workers, self._budget = store, setup, workers, budget
        # Another version of the software may drive the same scene differently.
        self._series = f"{store.document(_SERIES)} {driver} {installed_versions()}".encode()
        self._taken: Counter[bytes] = Counter()
        self._tests: ExtraTests | None = None

    @property
    def width(self) -> int:
        """How many scenes are driven at once."""
        return self._tests.workers if self._tests else self._workers.count or 1

    def drive(self, scenes: Sequence[tuple[bytes, Scene]]) -> Iterator[tuple[bytes, Result]]:
        """Takes fingerprints with their scenes. The results come in any order, and end early if the budget does."""
        new = []
        for key, scene in scenes:
            if (result := self._recall(key)) is None:
                new.append((key, scene))
            else:
                yield key, result
        if not (new and self._budget.left):
            return
        self._tests = self._tests or self.enter_context(extra_tests(self._setup, self._workers, self._budget))
        for outcome, (key, _) in zip(self._tests.drive(scene for _, scene in new), new, strict=False):
            if outcome.result.status is not Status.ERROR or outcome.result.set_apart:
                self._store.put_document(self._next_name(key), codec.RESULT.dump_json(outcome.result).decode())
                self._taken[key] += 1
            self.on_drive()
            yield key, outcome.result

    def close(self) -> None:
        """The next drive starts them again."""
        super().close()
        self._tests = None

    def _recall(self, key: bytes) -> Result | None:
        if (text := self._store.document(self._next_name(key))) is None:
            return None
        self._taken[key] += 1
        self.recalled += 1
        with self._store.reading("an extra test"):
            return codec.RESULT.validate_json(text)

    def _next_name(self, key: bytes) -> str:
        return f"extra test {hashlib.sha256(self._series + key).hexdigest()[:32]} {self._taken[key]}"
