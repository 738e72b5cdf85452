"""Driving scenes with and without proposed rules, within one budget."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from anticarla_ros.findings.extra_tests import Budget, ExtraTests, Workers, extra_tests
from anticarla_ros.model import EnvironmentFailure, RuleSources, Scene, Setup, Weather
from anticarla_ros.repair.cases import Case, Comparison, Run, Standing
from anticarla_ros.repair.rulebook import without_objects

_WORTH_WORKERS = 10
"""For fewer scenes, starting several workers takes longer than it saves."""
_LONGER = 2.0


class BudgetSpent(Exception):
    """What was asked cannot be driven within the budget."""


class Drives:
    """`setup` is the campaign's. A runner holds one set of rules, so it is kept until other rules are asked for."""

    def __init__(self, setup: Setup, workers: Workers, budget: Budget, *, guard: bool) -> None:
        self.budget = budget
        self.guard = guard
        self._setup, self._workers = setup, workers
        self._resources = ExitStack()
        self._open: tuple[RuleSources | None, Workers, ExtraTests] | None = None
        self._compared: dict[tuple[RuleSources, Case], Comparison] = {}
        self._perceptual: dict[Case, bool] = {}

    def close(self) -> None:
        self._open = None
        self._resources.close()

    def drive(self, rules: RuleSources | None, scenes: Sequence[Scene]) -> list[Run]:
        """With no `rules` they are driven as in the campaign."""
        if len(scenes) > self.budget.left:
            raise BudgetSpent
        if not scenes:
            return []
        runs = [Run.of(outcome.result, outcome.trace) for outcome in self._tests(rules, len(scenes)).drive(scenes)]
        if self.budget.breakdown:
            raise EnvironmentFailure(f"{self.budget.why_spent}; nothing was repaired")
        return runs

    def compare(self, rules: RuleSources, cases: Sequence[Case]) -> list[Comparison]:
        """No case is driven twice under the same rules."""
        new = [case for case in cases if (rules, case) not in self._compared]
        runs = self.drive(rules, [case.scene for case in new])
        found = [Comparison(case, run, self._standing(rules, case, run)) for case, run in zip(new, runs, strict=True)]
        if self.guard and (blind := without_objects(rules)) != rules:
            fixed = [each.case for each in found if each.passes and each.case.before.failed]
            doubtful = self.compare(blind, [case for case in fixed if self.is_perceptual(case)])
            unfixed = {each.case for each in doubtful if not each.passes}
            found = [replace(each, standing=Standing.SEEN_THROUGH) if each.case in unfixed else each for each in found]
        self._compared |= {(rules, each.case): each for each in found}
        return [self._compared[rules, case] for case in cases]

    def is_perceptual(self, case: Case) -> bool:
        """Whether the stack would have passed with healthy sensors that see a clear day."""
        scene = case.scene
        if case not in self._perceptual:
            healthy = tuple(fault for fault in scene.faults if not fault.sensors)
            is_harmed = healthy != scene.faults or scene.weather != Weather()
            runs = self.drive(None, [replace(scene, faults=healthy, clear_sensors=True)] * is_harmed)
            self._perceptual[case] = any(not (run.failed or run.is_error) for run in runs)
        return self._perceptual[case]

    def _standing(self, rules: RuleSources, case: Case, run: Run) -> Standing:
        if run.is_error:
            return Standing.ERROR
        if run.failed or (case.before.failed and case.recurs_in(run)):
            return Standing.FAILS
        if not case.before.failed:
            return Standing.PASSES
        if Comparison(case, run, Standing.PASSES).crawls:
            return Standing.NOT_MET
        if not case.is_met_in(run) and run.result.ending == "duration":
            # A slower ego may only have been cut off before its crash.
            (run,) = self.drive(rules, [replace(case.scene, duration=_LONGER * case.scene.duration)])
            if run.is_error or case.recurs_in(run):
                return Standing.ERROR if run.is_error else Standing.FAILS
        return Standing.PASSES if case.is_met_in(run) else Standing.NOT_MET

    def _tests(self, rules: RuleSources | None, scenes: int) -> ExtraTests:
        is_few = scenes < _WORTH_WORKERS and self._workers.count and not self._workers.cluster
        wanted = replace(self._workers, count=1) if is_few else self._workers
        if self._open is None or self._open[0] != rules or self._open[1] not in {wanted, self._workers}:
            self.close()
            setup = self._setup if rules is None else replace(self._setup, rules=rules, guard=self.guard)
            self._open = rules, wanted, self._resources.enter_context(extra_tests(setup, wanted, self.budget))
        return self._open[2]
