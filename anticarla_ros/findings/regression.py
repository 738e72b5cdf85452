"""Runs a suite against a changed stack or rule set, and says what has become of each scene."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

from pydantic import TypeAdapter

from anticarla_ros.campaign import ExitStatus, Store
from anticarla_ros.campaign.caveats import caveats_of
from anticarla_ros.findings.evidence import keep
from anticarla_ros.findings.exports import Case, describe_failure
from anticarla_ros.findings.extra_tests import Budget, Progress, Workers, extra_tests, silent
from anticarla_ros.findings.suites import Entry, fired
from anticarla_ros.model import BuiltinStack, Job, Result, Setup, Status, Trial
from anticarla_ros.model.agent import PassiveStack
from anticarla_ros.model.wording import counted, listed

PASSES_IF_UNREPEATABLE = 3
"""For a fix to count where a drive need not repeat exactly: with a user's stack, or on CARLA."""
PASSES_IF_FLAKY = 10
_DOUBTS = {"excused", "undecided", "vacuous", "invalid"}
"""The caveats that are said beside a pass."""
_DOCUMENT = "regression"


class Standing(str, Enum):
    NEWLY_FAILING = "newly failing"
    STILL_FAILING = "still failing"
    NOT_EXERCISED = "not exercised"
    ERROR = "error"
    UNFINISHED = "unfinished"
    FIXED = "fixed"
    STILL_PASSING = "still passing"

    @property
    def status(self) -> Status:
        if self in {Standing.FIXED, Standing.STILL_PASSING}:
            return Status.PASSED
        return Status.ERROR if self in {Standing.ERROR, Standing.UNFINISHED} else Status.FAILED


@dataclass(frozen=True)
class Verdict:
    name: str
    standing: Standing
    detail: str
    seconds: float
    test: int | None = None
    """Its number in a folder of evidence. None if it was not driven."""

    @property
    def case(self) -> Case:
        return Case(self.name, self.standing.status, f"{self.standing.value}: {self.detail}", seconds=self.seconds)


_CODEC = TypeAdapter(list[Verdict])


def regress(
    suite: Sequence[Entry],
    setup: Setup,
    workers: Workers,
    budget: Budget,
    progress: Progress = silent,
    *,
    evidence: Store | None = None,
) -> list[Verdict]:
    """Every scene is driven once before any is driven again. `evidence` keeps the last drive of each."""
    repeatable = isinstance(setup.agent.stack, BuiltinStack | PassiveStack) and setup.simulator == "embedded"
    checks = [
        _Check(entry, entry.trial or Trial(place, {}), _passes_needed(entry, repeatable=repeatable))
        for place, entry in enumerate(suite, 1)
    ]
    try:
        with extra_tests(setup, workers, budget, keep_files=evidence is not None) as tests:
            while budget.left and (unfinished := [check for check in checks if check.standing is Standing.UNFINISHED]):
                jobs = (Job(check.trial.number, check.entry.scene()) for check in unfinished)
                for (job, outcome), check in zip(tests.drive_jobs(jobs), unfinished, strict=False):
                    if evidence:
                        keep(evidence, check.trial, job.scene, outcome)
                    check.results.append(outcome.result)
                    progress(f"{check.entry.name}: {outcome.result.status.value} {outcome.result.worst_mode}".strip())
    finally:
        verdicts = [check.verdict(budget) for check in checks]
        if evidence and evidence.is_in_place:
            evidence.put_document(_DOCUMENT, _CODEC.dump_json(verdicts).decode())
    return verdicts


def load_verdicts(store: Store) -> list[Verdict] | None:
    """Those of the `regress` that made this folder, if one did."""
    text = store.document(_DOCUMENT)
    with store.reading("the verdicts of regress"):
        return None if text is None else _CODEC.validate_json(text)


def tally(verdicts: Sequence[Verdict]) -> str:
    """As in `2 still failing, 5 fixed`."""
    counts = Counter(verdict.standing for verdict in verdicts)
    found = ", ".join(f"{counts[standing]} {standing.value}" for standing in Standing if counts[standing])
    return found or "there was no test to drive"


def gate(verdicts: Sequence[Verdict]) -> ExitStatus:
    """It never passes with an error left, a scene unfinished, or no test done."""
    statuses = {verdict.standing.status for verdict in verdicts}
    if Status.FAILED in statuses:
        return ExitStatus.FOUND
    return ExitStatus.DONE if statuses == {Status.PASSED} else ExitStatus.ENVIRONMENT


def _passes_needed(entry: Entry, *, repeatable: bool) -> int:
    if entry.flaky:
        return PASSES_IF_FLAKY
    return PASSES_IF_UNREPEATABLE if entry.failed_before and not repeatable else 1


@dataclass
class _Check:
    """An entry is driven until a drive settles it, so only the last one can be other than a clean pass."""

    entry: Entry
    trial: Trial
    passes_needed: int
    results: list[Result] = field(default_factory=list)

    @property
    def standing(self) -> Standing:
        if not self.results:
            return Standing.UNFINISHED
        status = self.results[-1].status
        if status is Status.ERROR:
            return Standing.ERROR
        if not self.entry.failed_before:
            return Standing.STILL_PASSING if status is Status.PASSED else Standing.NEWLY_FAILING
        if status is Status.FAILED:
            return Standing.STILL_FAILING
        if self._unfired:
            return Standing.NOT_EXERCISED
        return Standing.FIXED if len(self.results) == self.passes_needed else Standing.UNFINISHED

    def verdict(self, budget: Budget) -> Verdict:
        seconds = sum(result.wall_seconds for result in self.results)
        test = self.trial.number if self.results else None
        return Verdict(self.entry.name, self.standing, self._detail(budget), seconds, test)

    @property
    def _unfired(self) -> list[str]:
        return sorted(self.entry.must_fire - fired(self.results[-1]))

    def _detail(self, budget: Budget) -> str:
        standing, drives = self.standing, len(self.results)
        if standing is Standing.UNFINISHED:
            why = "the run was interrupted" if budget.left else budget.why_spent
            return f"{drives} of {counted(self.passes_needed, 'drive')} done; {why}"
        if standing is Standing.NOT_EXERCISED:
            return f"it passed, but {listed(self._unfired)} never fired"
        if standing.status is Status.PASSED:
            caveats = (caveat for caveat in caveats_of(self.results[-1]) if caveat.topic in _DOUBTS)
            return "; ".join([f"passed {counted(drives, 'drive')}", *dict.fromkeys(caveat.text for caveat in caveats)])
        last = self.results[-1]
        return (describe_failure(last) or last.error or "") + (f", in drive {drives}" if drives > 1 else "")
