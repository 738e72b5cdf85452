"""Sorts a campaign's failures into findings, and spends the budget where it is likeliest to show a new one."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from anticarla_ros.findings.explaining.causes import try_counterfactuals
from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.parameters import ROUTE, ReducibleParameters
from anticarla_ros.findings.explaining.probes import BudgetSpent, DriveCache, FailingTest, Inconclusive, Probe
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


class FailureAnalysis:
    def __init__(self, drives: DriveCache, records: Iterable[Record], progress: Progress) -> None:
        self.findings: list[Finding] = []
        self.undone: list[str] = []
        self._drives = drives
        self._budget = drives.tests.budget
        self._progress = progress
        self._passes: list[Values] = []
        self._waiting: list[FailingTest] = []
        for record in records:
            settings = drives.scenario.settings(record.values)
            if record.result.status is Status.PASSED:
                self._passes.append(settings)
            elif record.result.status is Status.FAILED:
                self._waiting.append(
                    FailingTest(record.test, settings, record.seed, record.result.worst_mode, result=record.result)
                )
        # A mild failure is the least likely to show two bugs at once.
        self._waiting.sort(key=lambda failed: self._parameters(failed).harshness(failed.settings))

    def run(self) -> None:
        with suppress(BudgetSpent):
            for failed in self._failures_without_adversity():
                self._place(failed)
            while self._waiting:
                self._place(self._next())
            self._rerun_members()
        if self._waiting:
            self.undone.append(f"{counted(len(self._waiting), 'failure')} not examined: {self._budget.why_spent}")

    def _parameters(self, failed: FailingTest) -> ReducibleParameters:
        return ReducibleParameters(self._drives.scenario, failed.settings)

    def _failures_without_adversity(self) -> list[FailingTest]:
        by_route: dict[object, FailingTest] = {}
        for failed in self._waiting:
            by_route.setdefault(tuple(failed.settings.get(name) for name in ROUTE), failed)
        chosen = list(by_route.values())[: max(1, int(SHARE_FOR_ROUTES * self._budget.total))]
        if left_out := len(by_route) - len(chosen):
            self.undone.append(f"{counted(left_out, 'failing route')} not driven under benign values; raise --budget")
        calm = [replace(failed, settings=self._parameters(failed).calmed(failed.settings)) for failed in chosen]
        self._progress(f"driving {counted(len(calm), 'failing route')} under benign values")
        results = self._drives.drive([self._drives.scenario.scene(failed.settings, failed.seed) for failed in calm])
        failures = []
        for failed, result in zip(calm, results, strict=True):
            if result.status is Status.FAILED:
                failures.append(
                    replace(
                        failed,
                        result=result,
                        failure=result.worst_mode,
                        stands_for_test=result.worst_mode == failed.failure,
                    )
                )
            elif result.status is Status.ERROR:
                self.undone.append(f"test {failed.test}'s route not driven under benign values: {result.error}")
        return failures

    def _next(self) -> FailingTest:
        """Kinds of failure take turns."""
        turns = Counter(finding.example.failure for finding in self.findings for _ in finding.regions or [[]])
        thrifty = self._budget.left < SHARE_FOR_LOOKALIKES * self._budget.total

        def rank(failed: FailingTest) -> tuple[bool, int]:
            is_lookalike = any(finding.resembles(failed) for finding in self.findings)
            return is_lookalike != thrifty, turns[failed.failure]

        return min(self._waiting, key=rank)

    def _place(self, failed: FailingTest) -> None:
        try:
            if finding := self._recognise(failed):
                self._join(finding, [failed])
            else:
                self._examine(failed)
        except Inconclusive as error:
            self._dismiss([failed])
            self.undone.append(f"test {failed.test} not examined: {error}")

    def _recognise(self, failed: FailingTest) -> Finding | None:
        """The finding whose adversities are enough to make this scene fail."""
        for finding in self.findings:
            if finding.resembles(failed):
                probe = Probe(self._drives, failed, finding.reproduction.flaky)
                keeping = finding.adversities | finding.reduction.conditions.keys()
                if probe.fails(self._parameters(failed).calmed(failed.settings, keeping)):
                    return finding
        return None

    def _examine(self, failed: FailingTest) -> None:
        self._progress(f"examining test {failed.test} ({failed.failure}), with {self._budget.left} tests left")
        reproduction = Probe(self._drives, failed).rerun(failed.settings, RERUNS)
        finding = Finding(Reduction(Probe(self._drives, failed, reproduction.flaky)), reproduction)
        try:
            if finding.reproduced:
                self._minimise(finding)
        except BudgetSpent:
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
        with suppress(Inconclusive, BudgetSpent):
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
        self._join(finding, [failed for failed in self._waiting if finding.accounts_for(failed)])
        # For the ground-truth pilot, which drives last.
        self._budget.reserved += finding.reproduced
        self._progress(f"found: {finding.mode().sentence}")

    def _examine_again(self, test: int, removed_last: frozenset[str]) -> None:
        self._waiting = [
            replace(failed, removed_last=removed_last) if failed.test == test else failed for failed in self._waiting
        ]

    def _join(self, finding: Finding, failing_tests: list[FailingTest]) -> None:
        waiting = {failed.test for failed in self._waiting}
        finding.members += [failed for failed in failing_tests if failed.test in waiting]
        self._dismiss(failing_tests)

    def _dismiss(self, failing_tests: list[FailingTest]) -> None:
        tests = {failed.test for failed in failing_tests if failed.stands_for_test}
        self._waiting = [failed for failed in self._waiting if failed.test not in tests]

    def _rerun_members(self) -> None:
        for finding in self.findings:
            probes = (Probe(self._drives, member) for member in finding.members if member.stands_for_test)
            fresh = [probe for probe in probes if not self._drives.results(probe.scene(probe.failed.settings))]
            for probe in fresh[:MEMBERS_RERUN]:
                with suppress(Inconclusive):
                    finding.reproduction += probe.rerun(probe.failed.settings, 1)
