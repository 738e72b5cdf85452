"""Sorts a campaign's failures into findings, breadth first: scenes, then causes, then thresholds."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from anticarla_ros.findings.explaining import examination
from anticarla_ros.findings.explaining.finding import Finding, by_cause, deed_of
from anticarla_ros.findings.explaining.hidden import harshest_of, without_causes
from anticarla_ros.findings.explaining.parameters import Role
from anticarla_ros.findings.explaining.probes import DriveCache, FailingTest, Inconclusive, Probe
from anticarla_ros.findings.explaining.reduction import Reduction, shortfall
from anticarla_ros.findings.explaining.regions import Region, region_of
from anticarla_ros.findings.harm import harm_of
from anticarla_ros.findings.manoeuvres import Manoeuvre
from anticarla_ros.model import Status, Values

RERUNS = 3
"""Of a failure that does not repeat exactly. One that does is rerun once, and its simplified scene twice."""
CHECKS = 8
"""When so many lookalikes of a finding have all had its cause, the rest are placed by their values."""
MAX_GUESSES = 2
"""Of the known causes, no more than these are tried on a failure before it is minimised."""
FAR = 0.3
"""Weather that is milder than a finding's by this share of its range is not taken for its cause without minimising."""
HIDING_PLACES = 3
"""Tests that are searched for a hidden cause at a time."""
MAX_HIDDEN = 6


class FailureAnalysis:
    """Whenever the budget runs out, `findings` holds what is known. `on_finding` hears of each new cause."""

    def __init__(
        self,
        drives: DriveCache,
        failures: Iterable[FailingTest],
        manoeuvre_of: Callable[[FailingTest], Manoeuvre],
        on_finding: Callable[[Finding], None],
    ) -> None:
        self.findings: list[Finding] = []
        self.undone: list[str] = []
        # The worst failure is the least likely to hang on a detail, and the mildest to show two bugs at once.
        mildest = sorted(failures, key=lambda failed: failed.origin.parameters.harshness(failed.settings))
        self.waiting = dict.fromkeys(sorted(mildest, key=lambda failed: harm_of(failed.result), reverse=True), math.inf)
        """The failures that are in no finding, each with its distance from the nearest region."""
        self._drives = drives
        self._manoeuvre_of = manoeuvre_of
        self._on_finding = on_finding
        self._regions: list[Region] = []
        self._covering: dict[FailingTest, list[Region]] = defaultdict(list)
        self._turns: Counter[object] = Counter()
        self._checks: Counter[Finding] = Counter()
        self._misleading: set[Finding] = set()
        self._firsts = list({failed.kind: failed for failed in reversed(self.waiting)}.values())
        self._firsts.sort(key=lambda failed: harm_of(failed.result), reverse=True)
        self._begun: Finding | None = None

    def reproduce(self) -> None:
        """The worst failure of each kind is driven again, which gives that kind a scene."""
        scenes = []
        for failed in self._firsts:
            with suppress(Inconclusive):
                scenes.append(Probe(self._drives, failed).scene(failed.settings))
        self._drives.drive(scenes)

    def find_causes(self, *, thorough: bool = False) -> None:
        """Unless `thorough`, it leaves the lookalikes of findings that have had their share of checks."""
        while True:
            for failed in [failed for failed, distance in self.waiting.items() if not distance]:
                self._place_by_values(failed)
            if not (open_ := [failed for failed in self.waiting if thorough or self._is_due(failed)]):
                return
            self._place(min(open_, key=self._rank))

    def find_hidden_causes(self) -> None:
        searched: set[Finding] = set()
        while fresh := [each for each in self.findings if each.has_cause and each not in searched]:
            searched.update(fresh)
            for group in by_cause(fresh):
                self._look_behind(group[0].example)
        alike: dict[object, list[FailingTest]] = defaultdict(list)
        for failed in (failed for finding in self.findings for failed in finding.by_values):
            alike[failed.origin, failed.failure].append(failed)
        for tests in alike.values():
            for _ in range(MAX_HIDDEN):
                if not self._screen(tests):
                    break

    def unfinished(self) -> list[Finding]:
        """A finding with a scene but no cause, for each kind of failure that the budget left without any."""
        covered = {failed.kind for finding in self.findings for failed in (finding.example, *finding.members)}
        found = []
        for failed in self._firsts:
            probe = Probe(self._drives, failed)
            with suppress(Inconclusive):
                if (
                    failed.kind not in covered
                    and failed in self.waiting
                    and probe.infractions(probe.scene(failed.settings))
                ):
                    is_begun = self._begun and self._begun.example is failed
                    finding = self._begun if self._begun and is_begun else self._new_finding(Reduction(probe))
                    self._join(finding, failed)
                    found.append(finding)
        return found

    def _is_due(self, failed: FailingTest) -> bool:
        covering = self._covering[failed]
        return not covering or any(self._checks[region.finding] < CHECKS for region in covering)

    def _rank(self, failed: FailingTest) -> tuple[bool, int, int, float]:
        """Kinds of failure take turns. Within one, what looks least like a known cause goes first."""
        distance = self.waiting[failed]
        return not distance, self._turns[failed.kind], self._turns[failed.origin, failed.failure], -distance

    def _place_by_values(self, failed: FailingTest) -> None:
        covering = self._covering[failed]
        findings = list(dict.fromkeys(region.finding for region in covering if region.is_conclusive))
        if not findings and len(alike := {region.finding for region in covering}) == 1:
            findings = [each for each in alike - self._misleading if self._checks[each] >= CHECKS]
        for finding in findings[:1]:
            self._join(finding, failed)
            finding.by_values.append(failed)
        for finding in findings[1:]:
            self._join(finding, replace(failed, stands_for_test=False))

    def _place(self, failed: FailingTest, first: Collection[str] = ()) -> None:
        self._turns.update((failed.kind, (failed.origin, failed.failure)))
        lookalikes = {region.finding for region in self._covering[failed]}
        with self._examining(failed):
            reduction = Reduction(Probe(self._drives, failed))
            for finding in self._guesses(failed):
                reduction.probe = replace(reduction.probe, flaky=finding.reproduction.flaky)
                if examination.has_cause_of(finding, reduction):
                    break
            else:
                finding = self._examine(reduction, first)
            self._join(finding, failed)
            self._checks.update(lookalikes)
            self._misleading |= {each for each in lookalikes if not each.cause.covers(finding.cause)}
            if finding.has_cause:
                self._extend(region_of(finding, failed))

    @contextmanager
    def _examining(self, failed: FailingTest) -> Iterator[None]:
        try:
            yield
        except Inconclusive as error:
            if failed in self.waiting:
                del self.waiting[failed]
                self.undone.append(f"test {failed.test} not examined: {error}")

    def _known(self, failed: FailingTest) -> list[Finding]:
        return [each for each in self.findings if each.has_cause and deed_of(each.example) == deed_of(failed)]

    def _guesses(self, failed: FailingTest) -> list[Finding]:
        """The known findings whose cause it may have, the likeliest first, and one for each cause."""
        guesses = {}
        for finding in self._known(failed):
            if (counterparts := finding.counterparts(failed)) is None:
                continue
            nearest = min(region.distance(failed) for region in self._regions if region.finding is finding)
            if finding.is_physical:
                weather = [
                    finding.reduction.conditions[each.name] for each in counterparts if each.role is Role.WEATHER
                ]
                milder = min(nearest, shortfall(weather, failed.settings, failed.origin.parameters.named))
                if milder <= FAR:
                    guesses[finding] = min(nearest, milder + FAR)
            elif nearest < 1 and (counterparts or self._is_same_meeting(finding, failed)):
                guesses[finding] = nearest
        causes = {finding.cause: finding for finding in sorted(guesses, key=guesses.__getitem__, reverse=True)}
        return sorted(causes.values(), key=guesses.__getitem__)[:MAX_GUESSES]

    def _is_same_meeting(self, finding: Finding, failed: FailingTest) -> bool:
        return bool(failed.infraction.other) or finding.manoeuvre.verb == self._manoeuvre_of(failed).verb

    def _new_finding(self, reduction: Reduction) -> Finding:
        failed = reduction.probe.failed
        return Finding(reduction, reduction.probe.reproduce(failed.settings, 1), self._manoeuvre_of(failed))

    def _examine(self, reduction: Reduction, first: Collection[str]) -> Finding:
        probe, failed = reduction.probe, reduction.probe.failed
        finding = self._begun = self._new_finding(reduction)
        again = self._drives.results(probe.scene(failed.settings))[0]
        if again.infractions != failed.result.infractions or any(each.reproduction.flaky for each in self.findings):
            finding.reproduction = probe.reproduce(failed.settings, RERUNS)
        if finding.reproduced:
            reduction.probe = replace(probe, flaky=finding.reproduction.flaky)
            examination.find_cause(finding, first)
        is_new = not any(each.cause.covers(finding.cause) for each in self._known(failed))
        if finding.reproduced and is_new and finding.reproduction.runs < RERUNS:
            finding.reproduction += probe.rerun(reduction.settings, RERUNS - finding.reproduction.runs)
            if finding.reproduction.flaky:
                # Any pass on the way here may have been chance.
                finding.reduction = Reduction(replace(probe, flaky=True), reduction.settings)
                finding.has_cause = finding.is_surveyed = False
                examination.find_cause(finding, first)
        self.findings.append(finding)
        if is_new:
            self._on_finding(finding)
        return finding

    def _join(self, finding: Finding, failed: FailingTest) -> None:
        finding.members.append(failed)
        self.waiting.pop(failed, None)

    def _extend(self, region: Region) -> None:
        self._regions.append(region)
        for failed, nearest in self.waiting.items():
            distance = region.distance(failed)
            self.waiting[failed] = min(nearest, distance)
            if not distance:
                self._covering[failed].append(region)

    def _failing(self, failed: FailingTest, settings: Values) -> FailingTest | None:
        """The test with other settings, if it then fails in any way."""
        with suppress(Inconclusive):
            scene = Probe(self._drives, failed).scene(settings)
            self._drives.drive([scene])
            if (result := self._drives.results(scene)[0]).status is Status.FAILED:
                return replace(failed, settings=settings, result=result, stands_for_test=False)
        return None

    def _look_behind(self, failed: FailingTest, first: Collection[str] = ()) -> bool:
        """Examines what is left of a failure without the known causes. Says whether that shows a new one."""
        before = len(by_cause(self.findings))
        for settings in without_causes(failed, self._known(failed), first):
            if left := self._failing(failed, settings):
                self._place(left, first)
        return len(by_cause(self.findings)) > before

    def _screen(self, tests: Sequence[FailingTest]) -> bool:
        """Looks behind many tests at once, in a scene that is as harsh as all of them. True if it finds a cause."""
        known = self._known(tests[0])
        if len(tests) <= HIDING_PLACES or any(finding.telling for finding in known):
            spread = tests[:: math.ceil(len(tests) / HIDING_PLACES)]
            if any(map(self._look_behind, spread)):
                return True
        if len(tests) <= HIDING_PLACES:
            return False
        harshest = replace(tests[0], settings=harshest_of(tests), result=replace(tests[0].result, faults=()))
        for settings in without_causes(harshest, known):
            left = self._failing(harshest, settings)
            if left and left.failure == harshest.failure:
                # No test was so harsh, so what that scene needs only says in which tests to look.
                reduction = Reduction(Probe(self._drives, left))
                reduction.remove_adversities()
                likeliest = sorted(tests, key=lambda failed: reduction.shortfall(failed.settings))
                if any(self._look_behind(failed, reduction.conditions) for failed in likeliest[:HIDING_PLACES]):
                    return True
        return False
