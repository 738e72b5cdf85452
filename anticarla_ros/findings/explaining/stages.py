"""Explains a campaign's failures, and keeps the result with it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from anticarla_ros.campaign import Store
from anticarla_ros.findings import scene_files
from anticarla_ros.findings.explaining.analysis import FailureAnalysis
from anticarla_ros.findings.explaining.causes import reference_scene, reference_setup
from anticarla_ros.findings.explaining.finding import Finding
from anticarla_ros.findings.explaining.probes import DriveCache
from anticarla_ros.findings.explanation import Explanation, Mode, load_explanation, save_explanation
from anticarla_ros.findings.extra_tests import Budget, Progress, Workers, extra_tests, silent
from anticarla_ros.findings.wording import describe_deed
from anticarla_ros.model import EnvironmentFailure, Record, Result, Setup, Status


def explain(store: Store, workers: Workers, budget: Budget, progress: Progress = silent) -> Explanation:
    """Stores its result in place of any earlier one, and writes `modes/N.sdl`. The store is held for writing."""
    earlier = explanation.modes if (explanation := load_explanation(store)) else ()
    scene_files.check_replaceable(store.folder, earlier)
    findings, undone = _analyse(store, workers, budget, progress) if store.counts()[Status.FAILED] else ([], [])
    if budget.breakdown and not findings:
        raise EnvironmentFailure(f"{budget.why_spent}; nothing was explained")
    findings.sort(key=lambda finding: (not finding.reproduced, bool(finding.adversities), -len(finding.members)))
    _ask_reference(store.plan.setup, [finding for finding in findings if finding.reproduced], workers, budget)

    # The drives took long enough for somebody to edit a file.
    scene_files.check_replaceable(store.folder, earlier)
    try:
        modes = tuple(_mode(finding, number, store) for number, finding in enumerate(findings, 1))
        explanation = Explanation(modes, budget.total, budget.used, tuple(undone))
        scene_files.remove_scenes(store.folder, earlier)
        save_explanation(store, explanation)
        scene_files.write_scenes(store.folder, modes)
    except OSError as error:
        fix = "free some space or check the folder's permissions"
        raise EnvironmentFailure(f"cannot write to {store.folder} ({error.strerror}); {fix}") from error
    return explanation


def _analyse(store: Store, workers: Workers, budget: Budget, progress: Progress) -> tuple[list[Finding], list[str]]:
    records: dict[str, list[Record]] = defaultdict(list)
    for record in store.records():
        records[store.scenario_name(record.test)].append(record)
    findings: list[Finding] = []
    undone: list[str] = []
    with extra_tests(store.plan.setup, workers, budget) as tests:
        for name, own in records.items():
            if any(record.result.status is Status.FAILED for record in own):
                analysis = FailureAnalysis(DriveCache(tests, store.scenarios[name]), own, progress)
                analysis.run()
                findings += analysis.findings
                undone += (f"{name}: {line}" if store.plan.is_suite else line for line in analysis.undone)
    budget.reserved = 0
    return findings, undone


def _ask_reference(setup: Setup, findings: Sequence[Finding], workers: Workers, budget: Budget) -> None:
    """It gets a runner of its own, once the stack's is closed: a process or a CARLA server holds only one world."""
    reference = reference_setup(setup)
    asked = []
    for finding in findings:
        if reference == setup and reference_scene(finding.scene) == finding.scene:
            finding.notes.append(
                "the stack is the ground-truth pilot itself, so nothing shows whether this is avoidable"
            )
        else:
            asked.append(finding)
    results: list[Result] = []
    if asked and budget.left:
        with extra_tests(reference, replace(workers, count=1), budget) as tests:
            results = [outcome.result for outcome in tests.drive(reference_scene(finding.scene) for finding in asked)]
    for finding, result in zip(asked, results, strict=False):
        _weigh(finding, result)
    for finding in asked[len(results) :]:
        finding.notes.append(f"the ground-truth pilot did not drive it: {budget.why_spent}")


def _weigh(finding: Finding, reference: Result) -> None:
    if reference.status is Status.ERROR:
        finding.notes.append(f"the ground-truth pilot could not drive it: {reference.error}")
    elif reference.status is Status.PASSED or reference.worst_mode == finding.example.failure:
        finding.avoidable = reference.status is Status.PASSED
    else:
        deed = describe_deed(reference.worst_mode, reference)
        finding.notes.append(f"the ground-truth pilot fails in another way: it {deed}")


def _mode(finding: Finding, number: int, store: Store) -> Mode:
    mode = finding.mode()
    if not finding.reproduced:
        return mode
    scenario = finding.reduction.probe.drives.scenario
    folder = store.folder / scene_files.FOLDER
    text = scenario.write(finding.reduction.settings, finding.example.seed, folder, f"{scenario.name}_mode_{number}")
    heading = scene_files.heading(mode, store.plan)
    return replace(mode, file=f"{scene_files.FOLDER}/{number}.sdl", scene_text=heading + text)
