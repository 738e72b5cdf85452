"""Explains a campaign's failures, and keeps the result with it."""

from collections.abc import Sequence
from dataclasses import replace

from anticarla_ros.campaign import Store
from anticarla_ros.findings import scene_files
from anticarla_ros.findings.explaining.analysis import FailureAnalysis
from anticarla_ros.findings.explaining.finding import Finding, leaders
from anticarla_ros.findings.explaining.headlines import sentence_of
from anticarla_ros.findings.explaining.hidden import HiddenCauses
from anticarla_ros.findings.explaining.journal import DriveJournal, begin_series
from anticarla_ros.findings.explaining.modes import ranked_modes
from anticarla_ros.findings.explaining.parameters import ReducibleParameters
from anticarla_ros.findings.explaining.polishing import find_rivals, polish
from anticarla_ros.findings.explaining.probes import BudgetSpent, DriveCache, FailingTest, ScenarioTests
from anticarla_ros.findings.explaining.progress import ProgressLines
from anticarla_ros.findings.explaining.reference import Reference
from anticarla_ros.findings.explanation import Explanation, Mode, load_explanation, save_explanation
from anticarla_ros.findings.extra_tests import Budget, Progress, Workers, silent
from anticarla_ros.findings.harm import harm_of
from anticarla_ros.findings.manoeuvres import Manoeuvre, manoeuvre_of
from anticarla_ros.model import EnvironmentFailure, Result, Status
from anticarla_ros.model.wording import counted


def explain(
    store: Store, workers: Workers, budget: Budget, progress: Progress = silent, *, fresh: bool | None = None
) -> Explanation:
    """Stores its result in place of any earlier one, and writes `modes/N.sdl`. The store is held for writing.

    It goes on from the extra tests of earlier calls, which `budget` does not count, unless it starts `fresh`.
    By default it starts fresh only after a call that finished.
    """
    earlier = load_explanation(store)
    replaced = earlier.modes if earlier else ()
    scene_files.check_replaceable(store.folder, replaced)
    if fresh or (fresh is None and earlier and earlier.finished):
        begin_series(store)
    failures = _failures(store)
    with DriveJournal(store, store.plan.setup, workers, budget) as journal:
        lines, pilot = ProgressLines(progress, budget, journal, failures), Reference(store, journal, workers, budget)
        findings, undone, finished = _analyse(store, DriveCache(journal), pilot, failures, budget, lines)
        if budget.breakdown and not findings:
            raise EnvironmentFailure(f"{budget.why_spent}; nothing was explained")
        finished &= pilot.judge(leaders(findings))

    # The drives took long enough for somebody to edit a file.
    scene_files.check_replaceable(store.folder, replaced)
    ranked = ranked_modes(findings, store.plan.setup.agent.sensors)
    unexamined = sorted({failed.test for failed in failures} - {test for mode, _ in ranked for test in mode.tests})
    recalled = journal.recalled + pilot.journal.recalled
    try:
        modes = tuple(_with_scene(*row, number, store) for number, row in enumerate(ranked, 1))
        explanation = Explanation(
            modes, budget.total + recalled, budget.used + recalled, tuple(undone), tuple(unexamined), finished
        )
        scene_files.remove_scenes(store.folder, replaced)
        save_explanation(store, explanation)
        scene_files.write_scenes(store.folder, modes)
    except OSError as error:
        fix = "free some space or check the folder's permissions"
        raise EnvironmentFailure(f"cannot write to {store.folder} ({error.strerror}); {fix}") from error
    return explanation


def _failures(store: Store) -> list[FailingTest]:
    records = [record for record in store.records() if record.result.status is not Status.ERROR]
    failing = {store.scenario_name(record.test) for record in records if record.result.status is Status.FAILED}
    origins: dict[object, ScenarioTests] = {}
    failures = []
    for record in records:
        if (name := store.scenario_name(record.test)) not in failing:
            continue
        scenario = store.scenarios[name]
        settings = scenario.settings(record.values)
        # The routes of one routes file may each supply other properties.
        if (key := (name, frozenset(settings))) not in origins:
            origins[key] = ScenarioTests(name, scenario, ReducibleParameters(scenario, settings))
        if record.result.status is Status.PASSED:
            origins[key].passes.append(settings)
        else:
            result = _with_worst(record.result)
            origins[key].failures[result.worst_mode].append(settings)
            failures.append(FailingTest(record.test, settings, record.seed, result, origins[key]))
    return failures


def _with_worst(result: Result) -> Result:
    """A row of format 1 does not say which infraction was the worst."""
    if result.worst is not None:
        return result
    worst = max(result.infractions, key=lambda found: (found.at_fault, harm_of(found)))
    return replace(result, worst=result.infractions.index(worst))


def _analyse(
    store: Store,
    drives: DriveCache,
    pilot: Reference,
    failures: Sequence[FailingTest],
    budget: Budget,
    lines: ProgressLines,
) -> tuple[list[Finding], list[str], bool]:
    """The findings, what is left undone, and whether that is all that more tests could do."""

    def manoeuvre(failed: FailingTest) -> Manoeuvre:
        own = _with_worst(store.record(failed.test).result).worst_failure
        if not own.is_collision or own.mode != failed.failure:
            return Manoeuvre()
        return manoeuvre_of(own, store.scene(failed.test), store.trace(failed.test))

    def announce(finding: Finding) -> None:
        lines.say(f"found: {sentence_of([finding], finding.example.infraction, store.plan.setup.agent.sensors)}")

    analysis = FailureAnalysis(drives, failures, manoeuvre, announce)
    hidden = HiddenCauses(analysis, drives)
    try:
        lines.begin("driving each kind of failure again")
        analysis.reproduce()
        lines.begin("finding causes")
        analysis.find_causes()
        lines.begin("looking for causes that others hide")
        hidden.find()
        pilot.restore_premises(leaders(analysis.findings))
        # For the ground-truth pilot, which drives last.
        budget.reserved = min(len(leaders(analysis.findings)), budget.left // 4)
        lines.begin("finding thresholds")
        polish(drives, analysis.findings)
        find_rivals(drives, analysis.findings, hidden)
        if analysis.waiting:
            lines.begin(f"placing the last {counted(len(analysis.waiting), 'failure')}")
            analysis.find_causes(thorough=True)
            polish(drives, analysis.findings)
    except BudgetSpent:
        analysis.file_unfinished()
        findings = analysis.findings
        for finding in findings:
            if not finding.is_polished:
                finding.notes.append(f"not fully minimised: {budget.why_spent}")
        waiting = len(analysis.waiting)
        left = f"{counted(waiting, 'failure')} not examined" if waiting else f"stopped while {lines.stage}"
        return findings, [*analysis.undone, f"{left}: {budget.why_spent}"], False
    finally:
        budget.reserved = 0
    return analysis.findings, analysis.undone, not analysis.undone


def _with_scene(mode: Mode, finding: Finding, number: int, store: Store) -> Mode:
    if not finding.reproduced:
        return mode
    scenario, folder = finding.example.origin.scenario, store.folder / scene_files.FOLDER
    text = scenario.write(finding.reduction.settings, finding.example.seed, folder, f"{scenario.name}_mode_{number}")
    heading = scene_files.heading(mode, store.plan)
    return replace(mode, file=f"{scene_files.FOLDER}/{number}.sdl", scene_text=heading + text)
