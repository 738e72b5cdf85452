"""Asks whether a scene fails in one given way."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from anticarla_ros.findings.comparison import fingerprint
from anticarla_ros.findings.explaining.journal import DriveJournal
from anticarla_ros.findings.explaining.parameters import ReducibleParameters
from anticarla_ros.findings.explanation import Reproduction
from anticarla_ros.model import Infraction, InputError, Result, Scene, Status, Values
from anticarla_ros.sdl import Scenario

FLAKY_TRIES = 5
"""A flaky failure counts as gone when this many drives in a row are free of it."""


class BudgetSpent(Exception):
    """Nothing more can be driven."""


class Inconclusive(Exception):
    """A scene could not be driven, which is evidence of nothing."""


@dataclass(frozen=True, eq=False)
class ScenarioTests:
    """One scenario of the campaign, with the settings of its tests."""

    name: str
    scenario: Scenario
    parameters: ReducibleParameters
    passes: list[Values] = field(default_factory=list)
    failures: dict[str, list[Values]] = field(default_factory=lambda: defaultdict(list))
    """By `Result.worst_mode`."""


@dataclass(frozen=True, eq=False)
class FailingTest:
    """A scene that has failed: that of a test, or that with some of its adversities removed."""

    test: int
    settings: Values
    seed: int
    result: Result
    origin: ScenarioTests
    stands_for_test: bool = True
    """False where it is not the test's own scene."""

    @property
    def infraction(self) -> Infraction:
        return self.result.worst_failure

    @property
    def failure(self) -> str:
        return self.infraction.mode

    @property
    def kind(self) -> tuple[str, str, str]:
        """What happened, in terms that are the same in every scenario."""
        return self.infraction.kind, self.infraction.other_class, self.infraction.name

    @property
    def idle_faults(self) -> set[str]:
        """Those that had not fired when it failed."""
        end = self.infraction.time
        return {fault.name for fault in self.result.faults if not fault.fired or (fault.time or 0.0) > end}


class DriveCache:
    """Remembers every drive, so that no question is paid for twice."""

    def __init__(self, journal: DriveJournal) -> None:
        self.journal = journal
        self._results: dict[bytes, list[Result]] = defaultdict(list)

    def results(self, scene: Scene) -> list[Result]:
        return self._results[fingerprint(scene)]

    def drive(self, scenes: Iterable[Scene], runs: int = 1) -> None:
        """Until each has been driven so many times. They are driven side by side."""
        by_key = {fingerprint(scene): scene for scene in scenes}
        missing = Counter({key: runs - len(self._results[key]) for key in by_key})
        for key, result in self.journal.drive([(key, by_key[key]) for key in missing.elements()]):
            self._results[key].append(result)
        if any(len(self._results[key]) < runs for key in by_key):
            raise BudgetSpent


@dataclass(frozen=True)
class Probe:
    """Only the failing test's own infraction counts. Another infraction is another finding."""

    drives: DriveCache
    failed: FailingTest
    flaky: bool = False

    def scene(self, settings: Values) -> Scene:
        try:
            return self.failed.origin.scenario.scene(settings, self.failed.seed)
        except InputError as error:
            raise Inconclusive(error.message) from error

    def fails(self, settings: Values) -> bool:
        return self.each_fails([self.scene(settings)])[0]

    def each_fails(self, scenes: Sequence[Scene]) -> list[bool]:
        for runs in range(1, (FLAKY_TRIES if self.flaky else 1) + 1):
            self.drives.drive((scene for scene in scenes if not self.infractions(scene)), runs)
        return [self._verdict(scene) for scene in scenes]

    def rerun(self, settings: Values, runs: int) -> Reproduction:
        """Drives it so many more times."""
        scene = self.scene(settings)
        return self.reproduce(settings, len(self.drives.results(scene)) + runs, skip=len(self.drives.results(scene)))

    def reproduce(self, settings: Values, runs: int, skip: int = 0) -> Reproduction:
        """How its drives went, once there have been so many."""
        scene = self.scene(settings)
        self.drives.drive([scene], runs)
        results = self.drives.results(scene)[skip:]
        driven = [result for result in results if result.status is not Status.ERROR]
        if not driven:
            raise Inconclusive(results[0].error)
        return Reproduction(len(driven), sum(bool(self.own_infractions(result)) for result in driven))

    def infractions(self, scene: Scene) -> list[Infraction]:
        """This failure, each time that a drive of the scene has shown it."""
        return [found for result in self.drives.results(scene) for found in self.own_infractions(result)]

    def own_infractions(self, result: Result) -> list[Infraction]:
        """A worse infraction in the same drive does not hide them."""
        if result.status is not Status.FAILED:
            return []
        counted = (found for found in result.infractions if found.at_fault or found is result.worst_failure)
        return [found for found in counted if found.mode == self.failed.failure]

    def _verdict(self, scene: Scene) -> bool:
        if self.infractions(scene):
            return True
        if errors := [result.error for result in self.drives.results(scene) if result.status is Status.ERROR]:
            raise Inconclusive(errors[0])
        return False


# Released names.
Specimen, Lab, Spent = FailingTest, DriveCache, BudgetSpent
