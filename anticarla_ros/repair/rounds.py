"""Propose, fit, verify and judge, in rounds, until a judgement finds nothing new or the budget ends."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from anticarla_ros import findings
from anticarla_ros.campaign import ExitStatus, Store, exit_status, open_local_runner, resume_command
from anticarla_ros.findings import Budget, Workers
from anticarla_ros.findings.extra_tests import Progress, silent
from anticarla_ros.findings.repairs import ModeRepair, Repair, RepairRule, save_repair
from anticarla_ros.model import BuiltinStack, EnvironmentFailure, InputError, OutsideStack, Place, RuleSources, Status
from anticarla_ros.model.wording import counted
from anticarla_ros.repair.account import objections_to
from anticarla_ros.repair.cases import Case, Run, Standing, effect_of, share
from anticarla_ros.repair.drives import BudgetSpent, Drives
from anticarla_ros.repair.fitting import Checks
from anticarla_ros.repair.judging import Judgement, Judging
from anticarla_ros.repair.proposals import Proposal
from anticarla_ros.repair.rulebook import Rulebook, check_out, write_rules
from anticarla_ros.repair.search import NO_RULE, RuleSearch
from anticarla_ros.repair.targets import Target, assign, targets_of

DEFAULT_BUDGET = 600
LEAST_BUDGET = 60
_EXPLAINING, _UNSEEN = 10, 15
"""The budget is so many times what `explain` may use, and so many times the unseen scenes of one round."""
_MOST_ROUNDS = 4
_MOST_PROBES, _MORE_CASES = 3, 4
_CHECKED_PASSES = 5
_LEAST_ALLOWANCE = 30


@dataclass(frozen=True)
class RepairOptions:
    out: Path
    budget: int = DEFAULT_BUDGET
    policy: str = "safer"
    guard: bool | None = None
    """None uses the guard if the campaign did, or if its stack is not the pilot."""


def repair(
    store: Store, options: RepairOptions, workers: Workers, progress: Progress = silent
) -> tuple[Repair, RuleSources]:
    """Writes the rule files, and keeps the result in the store, which is held for writing."""
    setup = store.plan.setup
    guard = setup.guard or not isinstance(setup.agent.stack, BuiltinStack) if options.guard is None else options.guard
    if options.budget < LEAST_BUDGET:
        raise InputError(
            Place("--budget"), f"{options.budget} tests cannot judge a repair; give {LEAST_BUDGET} or more"
        )
    if not guard and not isinstance(setup.agent.stack, BuiltinStack | OutsideStack):
        raise InputError(
            Place("--no-guard"), "this stack cannot read rules, so only the guard can apply them; remove it"
        )
    if exit_status(store, fail_on_findings=False) is not ExitStatus.DONE:
        raise EnvironmentFailure(
            f"no test of {store.folder} has been driven; go on with `{resume_command(store.folder)}`"
        )
    rulebook = Rulebook(setup.rules, options.policy)
    check_out(options.out, setup.rules)
    budget = Budget(options.budget)
    explanation = findings.load_explanation(store)
    if store.counts()[Status.FAILED] and not (explanation and explanation.finished):
        explaining = Budget(options.budget // _EXPLAINING)
        findings.explain(store, workers, explaining, progress)
        budget.used = explaining.used
    with closing(Drives(setup, workers, budget, guard=guard)) as drives:
        rounds = _Rounds(store, drives, rulebook, progress)
        rounds.run()
    sources = rulebook.sources(rounds.proposals()) or RuleSources()
    found = replace(rounds.result(), files=write_rules(options.out, sources))
    save_repair(store, found)
    return found, sources


def repair_campaign(
    folder: Path, options: RepairOptions, workers: Workers, progress: Progress = silent
) -> tuple[Repair, RuleSources]:
    """The same for a folder, whose report is written anew. A stack that needs no graph is driven in process."""
    with Store.open(folder, write=True) as store:
        setup = store.plan.setup
        needs_graph = isinstance(setup.agent.stack, OutsideStack) or setup.simulator == "carla"
        runner = workers.open_runner if needs_graph else open_local_runner
        found = repair(store, options, replace(workers, open_runner=runner), progress)
    progress(f"report: {findings.write_report(folder)}")
    return found


class _Rounds:
    def __init__(self, store: Store, drives: Drives, rulebook: Rulebook, progress: Progress) -> None:
        self._store, self._drives, self._rulebook, self._progress = store, drives, rulebook, progress
        self._targets = targets_of(store)
        self._judging = Judging(store, drives, drives.budget.total // _UNSEEN)
        self._checks = Checks(self._judging.passes[:_CHECKED_PASSES], [], min(self._judging.failure_share, 0.5))
        self._search = RuleSearch(store.plan.setup.agent, drives, rulebook, self._checks, progress)
        self._judgement, self._rounds = Judgement(), 0

    def proposals(self, without: Target | None = None) -> tuple[Proposal, ...]:
        return tuple(
            dict.fromkeys(each for target in self._targets if target is not without for each in target.proposals)
        )

    def run(self) -> None:
        pending, budget = list(self._targets), self._drives.budget
        with suppress(BudgetSpent):
            self._checks.clear = self._judging.clear_drives()[:1] if pending else []
        while pending:
            before = self.proposals()
            self._fit(pending)
            rules = self._rulebook.sources(self.proposals())
            if self.proposals() == before or rules is None:
                return
            self._rounds += 1
            self._progress(f"round {self._rounds}: judging {counted(len(self.proposals()), 'rule')}")
            self._judgement = self._judging.judge(rules)
            is_settled = not (self._judgement.left_over or any(objections_to(self._judgement)))
            if is_settled or self._rounds == _MOST_ROUNDS or budget.left < self._judging.cost + _LEAST_ALLOWANCE:
                return
            pending = self._reopened()

    def _fit(self, pending: Sequence[Target]) -> None:
        budget = self._drives.budget
        budget.reserved = min(self._judging.cost, budget.left * 2 // 3 if not self._rounds else budget.left)
        for index, target in enumerate(pending):
            self._progress(f"fitting rules to {counted(len(target.cases), 'scene')}: {target.headline}")
            end = budget.used + max(budget.left // (len(pending) - index), _LEAST_ALLOWANCE)
            self._search.fit(target, self.proposals(without=target), end - budget.used)
            with suppress(BudgetSpent):
                self._widen(target, end)
        budget.reserved = 0

    def _widen(self, target: Target, end: int) -> None:
        """The mildest rule for a few scenes is often too mild for the next. This finds that out at little cost."""
        budget = self._drives.budget
        for _ in range(_MOST_PROBES):
            before, rules = target.proposals, self._rulebook.sources(self.proposals())
            if not before or rules is None or budget.used >= end:
                return
            found = self._judging.probe(rules, target.cases)
            new = [case for case, _ in found if case.before.result.worst_mode in target.failures]
            if not (self._note_broken(found) or new):
                return
            target.cases += sorted(new, key=lambda case: case.harm, reverse=True)[:_MORE_CASES]
            self._search.fit(target, self.proposals(without=target), max(end - budget.used, 1))
            if target.proposals == before:
                return

    def _note_broken(self, failures: Sequence[tuple[Case, Run]]) -> set[str]:
        """Later rules are tried on the passes that were broken. Gives the names of the rules that were active there."""
        broken = [(case, run) for case, run in failures if not case.before.failed]
        self._checks.passes += [case for case, _ in broken[:_MORE_CASES] if case not in self._checks.passes]
        return {rule.name for _, run in broken for rule in run.result.rules}

    def _reopened(self) -> list[Target]:
        """Those that have new failures, or whose rules were active where a pass was broken."""
        known = [case.scene for target in self._targets for case in target.cases]
        new = [(case, run) for case, run in self._judgement.left_over if case.scene not in known]
        active = self._note_broken(new)
        blamed = [target for target in self._targets if any(each.name in active for each in target.proposals)]
        gained = assign(self._targets, [case for case, _ in new if case.before.failed], self._search.observable)
        return [each for each in dict.fromkeys((*gained, *blamed)) if not each.why_not.startswith(NO_RULE)]

    def result(self) -> Repair:
        judgement, budget = self._judgement, self._drives.budget
        modes = tuple(map(_summary, self._targets))
        return Repair(
            modes=modes,
            rules=tuple(map(self._rule, self.proposals())),
            effects=tuple(effect_of(name, comparisons) for name, comparisons in judgement.sets.items()),
            clear_drive=judgement.clear_delay,
            guard=self._drives.guard,
            files={},
            objections=tuple(objections_to(judgement) if self.proposals() else ()),
            notes=tuple(self._notes()),
            budget=budget.total,
            extra_tests=budget.used,
        )

    def _rule(self, proposal: Proposal) -> RepairRule:
        comparisons = self._judgement.comparisons
        active = [each for each in comparisons if any(rule.name == proposal.name for rule in each.after.result.rules)]
        text = " ".join(proposal.text.partition("\n")[2].split()).removesuffix(" end")
        return RepairRule(proposal.name, text, effect_of(proposal.name, active))

    def _notes(self) -> Iterator[str]:
        judgement = self._judgement
        if judgement.searched:
            search = f"a new search of {counted(judgement.searched, 'test')} against the repaired stack"
            yield f"in round {self._rounds}, the last, {search} found {counted(len(judgement.found), 'failure')}"
        if count := sum(each.standing is Standing.SEEN_THROUGH for each in judgement.comparisons):
            yield f"not counted as fixed: {counted(count, 'failure')} of perception that only the guard averts"
        if judgement.sets and not any(each.space.parameters for each in self._store.scenarios.values()):
            yield "nothing is sampled, so the unseen scenes differ from the campaign's only in their seed"
        yield from self._rulebook.notes(self.proposals())


def _summary(target: Target) -> ModeRepair:
    tests, names = target.mode.tests if target.mode else (), tuple(each.name for each in target.proposals)
    return ModeRepair(target.headline, tests, names, share(target.fixed, len(target.cases)), target.why_not)
