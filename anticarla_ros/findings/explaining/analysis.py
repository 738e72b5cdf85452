"""Sorts a campaign's failures into findings, breadth first: scenes, then causes, then thresholds."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from anticarla_ros.findings.explaining import examination
from anticarla_ros.findings.explaining.finding import Finding, deed_of
from anticarla_ros.findings.explaining.parameters import Role
from anticarla_ros.findings.explaining.probes import BudgetSpent, DriveCache, FailingTest, Inconclusive, Probe
from anticarla_ros.findings.explaining.reduction import Reduction, shortfall
from anticarla_ros.findings.explaining.regions import Region, region_of
from anticarla_ros.findings.harm import harm_of
from anticarla_ros.findings.manoeuvres import Manoeuvre

RERUNS = 3
"""Of a failure that does not repeat exactly. One that does is rerun once, and its simplified scene twice."""
CHECKS = 8
"""When so many lookalikes of a finding have all had its cause, the rest are placed by their values."""
MAX_GUESSES = 2
"""Of the known causes, no more than these are tried on a failure before it is minimised."""
FAR = 0.3
"""Weather that is milder than a finding's by this share of its range is not taken for its cause without minimising."""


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
            self.place(min(open_, key=self._rank))

    def file_unfinished(self) -> None:
        """Each kind of failure that the budget left without a finding gets one with a scene but no cause."""
        if self._begun and self._begun.has_cause and self._begun not in self.findings:
            self.findings.append(self._begun)
            self._join(self._begun, self._begun.example)
        covered = {failed.kind for finding in self.findings for failed in (finding.example, *finding.members)}
        for failed in self._firsts:
            if failed.kind not in covered and failed in self.waiting:
                with suppress(Inconclusive, BudgetSpent):
                    begun = self._begun if self._begun and self._begun.example is failed else None
                    finding = begun or self._new_finding(Reduction(Probe(self._drives, failed)))
                    if finding.reproduced:
                        self._join(finding, failed)
                        self.findings.append(finding)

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
            finding.may_hide.append(failed)

    def place(self, failed: FailingTest, first: Collection[str] = ()) -> None:
        """Adds it to the finding of its cause, which may be new. It is thought to need what `first` names."""
        self._turns.update((failed.kind, (failed.origin, failed.failure)))
        lookalikes = {region.finding for region in self._covering[failed]}
        with self._examining(failed):
            reduction = Reduction(Probe(self._drives, failed))
            for finding in self._guesses(failed):
                reduction.probe = replace(reduction.probe, flaky=finding.reproduction.flaky)
                if examination.has_cause_of(finding, reduction):
                    break
            else:
                finding = self.examine(reduction, first)
            self._join(finding, failed)
            if failed.stands_for_test and (failed is finding.example or not finding.is_physical):
                finding.may_hide.append(failed)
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

    def known(self, failed: FailingTest) -> list[Finding]:
        """The findings whose cause it could have."""
        return [each for each in self.findings if each.has_cause and deed_of(each.example) == deed_of(failed)]

    def _guesses(self, failed: FailingTest) -> list[Finding]:
        """The known findings whose cause it may have, the likeliest first, and one for each cause."""
        guesses = {}
        for finding in self.known(failed):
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

    def examine(self, reduction: Reduction, first: Collection[str] = ()) -> Finding:
        """A new finding, as yet with no member."""
        probe, failed = reduction.probe, reduction.probe.failed
        finding = self._begun = self._new_finding(reduction)
        again = self._drives.results(probe.scene(failed.settings))[0]
        if again.infractions != failed.result.infractions or any(each.reproduction.flaky for each in self.findings):
            finding.reproduction = probe.reproduce(failed.settings, RERUNS)
        if finding.reproduced:
            reduction.probe = replace(probe, flaky=finding.reproduction.flaky)
            examination.find_cause(finding, first)
        is_new = not any(each.cause.covers(finding.cause) for each in self.known(failed))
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
