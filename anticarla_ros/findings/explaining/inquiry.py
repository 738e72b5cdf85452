"""Sorts a campaign's failures into findings, and spends the budget where it is likeliest to show a new one."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from anticarla_ros.findings.explaining.causes import try_counterfactuals
from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.knobs import ROUTE, Knobs
from anticarla_ros.findings.explaining.probes import Inconclusive, Lab, Probe, Specimen, Spent
from anticarla_ros.findings.explaining.reduction import Reduction
from anticarla_ros.findings.explaining.thresholds import find_thresholds, passes_within
from anticarla_ros.findings.extra_tests import Progress
from anticarla_ros.findings.wording import counted
from anticarla_ros.model import Record, Status, Values

RERUNS = 3
"""Of a failure, before it is minimised."""
CONFIRMATIONS = 2
"""Reruns of a minimised scene."""
MEMBERS_RERUN = 3
"""Further tests of each mode that are driven once more, if the budget allows."""
SHARE_FOR_ROUTES = 0.25
"""Of the budget, at most, for the drives under benign values."""
SHARE_FOR_LOOKALIKES = 0.25
"""With only this share of the budget left, failures that one test can place go before those that need many."""


class Inquiry:
    def __init__(self, lab: Lab, records: Iterable[Record], progress: Progress) -> None:
        self.findings: list[Finding] = []
        self.undone: list[str] = []
        self._lab = lab
        self._budget = lab.tests.budget
        self._progress = progress
        self._passes: list[Values] = []
        self._waiting: list[Specimen] = []
        for record in records:
            settings = lab.scenario.settings(record.values)
            if record.result.status is Status.PASSED:
                self._passes.append(settings)
            elif record.result.status is Status.FAILED:
                self._waiting.append(Specimen(record.test, settings, record.seed, record.result.mode))
        # A mild failure is the least likely to show two bugs at once.
        self._waiting.sort(key=lambda specimen: self._knobs(specimen).harshness(specimen.settings))

    def run(self) -> None:
        with suppress(Spent):
            for specimen in self._failures_without_adversity():
                self._place(specimen)
            while self._waiting:
                self._place(self._next())
            self._rerun_members()
        if self._waiting:
            self.undone.append(f"{counted(len(self._waiting), 'failure')} not examined: {self._budget.why_spent}")

    def _knobs(self, specimen: Specimen) -> Knobs:
        return Knobs(self._lab.scenario, specimen.settings)

    def _failures_without_adversity(self) -> list[Specimen]:
        by_route: dict[object, Specimen] = {}
        for specimen in self._waiting:
            by_route.setdefault(tuple(specimen.settings.get(name) for name in ROUTE), specimen)
        chosen = list(by_route.values())[: max(1, int(SHARE_FOR_ROUTES * self._budget.total))]
        if left_out := len(by_route) - len(chosen):
            self.undone.append(f"{counted(left_out, 'failing route')} not driven under benign values; raise --budget")
        calm = [replace(specimen, settings=self._knobs(specimen).calmed(specimen.settings)) for specimen in chosen]
        self._progress(f"driving {counted(len(calm), 'failing route')} under benign values")
        results = self._lab.drive([self._lab.scenario.scene(specimen.settings, specimen.seed) for specimen in calm])
        failures = []
        for specimen, result in zip(calm, results, strict=True):
            if result.status is Status.FAILED:
                failures.append(replace(specimen, failure=result.mode, stands_for_test=result.mode == specimen.failure))
            elif result.status is Status.ERROR:
                self.undone.append(f"test {specimen.test}'s route not driven under benign values: {result.error}")
        return failures

    def _next(self) -> Specimen:
        """Kinds of failure take turns."""
        turns = Counter(finding.example.failure for finding in self.findings for _ in finding.regions or [[]])
        thrifty = self._budget.left < SHARE_FOR_LOOKALIKES * self._budget.total

        def rank(specimen: Specimen) -> tuple[bool, int]:
            is_lookalike = any(finding.resembles(specimen) for finding in self.findings)
            return is_lookalike != thrifty, turns[specimen.failure]

        return min(self._waiting, key=rank)

    def _place(self, specimen: Specimen) -> None:
        try:
            if finding := self._recognise(specimen):
                self._join(finding, [specimen])
            else:
                self._examine(specimen)
        except Inconclusive as error:
            self._dismiss([specimen])
            self.undone.append(f"test {specimen.test} not examined: {error}")

    def _recognise(self, specimen: Specimen) -> Finding | None:
        """The finding whose adversities are enough to make this scene fail."""
        for finding in self.findings:
            if finding.resembles(specimen):
                probe = Probe(self._lab, specimen, finding.reproduction.flaky)
                keeping = finding.adversities | finding.reduction.conditions.keys()
                if probe.fails(self._knobs(specimen).calmed(specimen.settings, keeping)):
                    return finding
        return None

    def _examine(self, specimen: Specimen) -> None:
        self._progress(f"examining test {specimen.test} ({specimen.failure}), with {self._budget.left} tests left")
        reproduction = Probe(self._lab, specimen).rerun(specimen.settings, RERUNS)
        finding = Finding(Reduction(Probe(self._lab, specimen, reproduction.flaky)), reproduction)
        try:
            if finding.reproduced:
                self._minimise(finding)
        except Spent:
            finding.notes.append(f"not fully minimised: {self._budget.why_spent}")
            # Half a survey cannot tell a new bug from a known one.
            is_unsorted = not finding.regions and self._of_same_failure(finding)
            if not is_unsorted:
                self._file(finding)
            raise
        self._file(finding)

    def _minimise(self, finding: Finding) -> None:
        """It stops as soon as the failure turns out to be of a known mode."""
        reduction = finding.reduction
        reduction.survey(other.adversities for other in self._of_same_failure(finding) if other.minimised)
        finding.extend_to(reduction)
        if self._twin_of(finding):
            return
        # At a threshold any change would tip the balance, so the cause is sought before going there.
        try:
            finding.counterfactuals = try_counterfactuals(reduction.probe, finding.scene)
        except Inconclusive as error:
            finding.notes.append(f"the cause could not be tested: {error}")
        find_thresholds(reduction, self._passes)
        finding.minimised = True
        finding.passes_within = len(passes_within(reduction, self._passes))
        finding.regions.clear()
        finding.extend_to(reduction)
        with suppress(Inconclusive, Spent):
            finding.reproduction += reduction.probe.rerun(reduction.settings, CONFIRMATIONS)

    def _of_same_failure(self, finding: Finding) -> list[Finding]:
        return [other for other in self.findings if other.example.failure == finding.example.failure]

    def _twin_of(self, finding: Finding) -> Finding | None:
        return next(filter(finding.is_twin_of, self._of_same_failure(finding)), None)

    def _file(self, finding: Finding) -> None:
        members = [finding.example]
        if finding.slipped and not finding.example.removed_last:
            members = []
            self._examine_again(finding.example.test, finding.slipped)
        if twin := self._twin_of(finding):
            twin.reproduction += finding.reproduction
            twin.regions += finding.regions
            self._join(twin, members)
            return
        self.findings.append(finding)
        self._join(finding, members)
        self._join(finding, [specimen for specimen in self._waiting if finding.accounts_for(specimen)])
        # For the ground-truth pilot, which drives last.
        self._budget.reserved += finding.reproduced
        self._progress(f"found: {finding.mode().sentence}")

    def _examine_again(self, test: int, removed_last: frozenset[str]) -> None:
        self._waiting = [
            replace(specimen, removed_last=removed_last) if specimen.test == test else specimen
            for specimen in self._waiting
        ]

    def _join(self, finding: Finding, specimens: list[Specimen]) -> None:
        waiting = {specimen.test for specimen in self._waiting}
        finding.members += [specimen for specimen in specimens if specimen.test in waiting]
        self._dismiss(specimens)

    def _dismiss(self, specimens: list[Specimen]) -> None:
        tests = {specimen.test for specimen in specimens if specimen.stands_for_test}
        self._waiting = [specimen for specimen in self._waiting if specimen.test not in tests]

    def _rerun_members(self) -> None:
        for finding in self.findings:
            probes = (Probe(self._lab, member) for member in finding.members if member.stands_for_test)
            fresh = [probe for probe in probes if not self._lab.results(probe.scene(probe.specimen.settings))]
            for probe in fresh[:MEMBERS_RERUN]:
                with suppress(Inconclusive):
                    finding.reproduction += probe.rerun(probe.specimen.settings, 1)
