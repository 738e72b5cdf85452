"""Asks whether a scene fails in one given way."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from anticarla_ros.findings.comparison import fingerprint
from anticarla_ros.findings.explanation import Reproduction
from anticarla_ros.findings.extra_tests import ExtraTests
from anticarla_ros.model import InputError, Result, Scene, Status, Values
from anticarla_ros.sdl import Scenario

FLAKY_TRIES = 5
"""A flaky failure counts as gone when this many drives in a row are free of it."""


class BudgetSpent(Exception):
    """Nothing more can be driven."""


class Inconclusive(Exception):
    """A scene could not be driven, which is evidence of nothing."""


@dataclass(frozen=True)
class FailingTest:
    """A scene that has failed: that of a test, or that with its adversities removed."""

    test: int
    settings: Values
    seed: int
    failure: str
    stands_for_test: bool = True
    """False where the test itself failed in another way."""
    removed_last: frozenset[str] = frozenset()
    """Adversities whose removal has been seen to set off another bug."""
    result: Result | None = None


class DriveCache:
    """Remembers every drive, so that no question is paid for twice."""

    def __init__(self, tests: ExtraTests, scenario: Scenario) -> None:
        self.tests = tests
        self.scenario = scenario
        self._results: dict[bytes, list[Result]] = defaultdict(list)

    def results(self, scene: Scene) -> list[Result]:
        return self._results[fingerprint(scene)]

    def drive(self, scenes: Sequence[Scene]) -> list[Result]:
        results = [outcome.result for outcome in self.tests.drive(scenes)]
        for scene, result in zip(scenes, results, strict=False):
            self.results(scene).append(result)
        if len(results) < len(scenes):
            raise BudgetSpent
        return results


@dataclass(frozen=True)
class Probe:
    """Only the failing test's own failure counts. Another infraction is another finding."""

    drives: DriveCache
    failed: FailingTest
    flaky: bool = False

    def scene(self, settings: Values) -> Scene:
        try:
            return self.drives.scenario.scene(settings, self.failed.seed)
        except InputError as error:
            raise Inconclusive(error.message) from error

    def fails(self, settings: Values) -> bool:
        return self.each_fails([self.scene(settings)])[0]

    def each_fails(self, scenes: Sequence[Scene]) -> list[bool]:
        """Drives them side by side."""
        while undecided := [scene for scene in scenes if self._is_undecided(scene)]:
            self.drives.drive(undecided)
        return [self._verdict(scene) for scene in scenes]

    def rerun(self, settings: Values, runs: int) -> Reproduction:
        results = self.drives.drive([self.scene(settings)] * runs)
        driven = [result for result in results if result.status is not Status.ERROR]
        if not driven:
            raise Inconclusive(results[0].error)
        return Reproduction(len(driven), sum(map(self._is_same, driven)))

    def _is_same(self, result: Result) -> bool:
        stored = self.failed.result
        # A row of format 1 does not say which infraction was the worst, so it goes by its first.
        return (result.mode if stored and stored.worst is None else result.worst_mode) == self.failed.failure

    def _is_undecided(self, scene: Scene) -> bool:
        results = self.drives.results(scene)
        return len(results) < (FLAKY_TRIES if self.flaky else 1) and not any(map(self._is_same, results))

    def _verdict(self, scene: Scene) -> bool:
        results = self.drives.results(scene)
        if any(map(self._is_same, results)):
            return True
        if errors := [result.error for result in results if result.status is Status.ERROR]:
            raise Inconclusive(errors[0])
        return False


# Released names.
Specimen, Lab, Spent = FailingTest, DriveCache, BudgetSpent
