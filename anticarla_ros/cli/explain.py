"""`anticarla explain`."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from typer import Exit, echo

from anticarla_ros import findings
from anticarla_ros.campaign import ExitStatus, Store, exit_status, resume_command
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import BudgetOption, show_progress, workers_for
from anticarla_ros.findings import Mode, counted
from anticarla_ros.model import EnvironmentFailure

_TESTS_NAMED = 12


def explain(
    folder: options.Folder,
    *,
    budget: BudgetOption = 300,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Group a campaign's failures into modes, and find each mode's simplest scene and its cause."""
    spending = findings.Budget(budget)
    with Store.open(folder, write=True) as store:
        if exit_status(store, fail_on_findings=False) is not ExitStatus.DONE:
            raise EnvironmentFailure(f"no test of {folder} has been driven; go on with `{resume_command(folder)}`")
        driving = workers_for(store.plan.setup, workers, cluster)
        explanation = findings.explain(store, driving, spending, show_progress)
        left_over = findings.modes_of(store)[len(explanation.modes) :]
    echo(f"{counted(len(explanation.modes), 'mode')}, from {spending.used} of at most {budget} extra tests")
    for number, mode in enumerate(explanation.modes, 1):
        echo(f"\nMode {number}: {mode.sentence}")
        for label, text in _facts(mode, folder):
            echo(f"  {label:<12}{text}")
    if explanation.undone:
        echo("\nLeft undone")
        for line in (*explanation.undone, *(f"{group.sentence}: {_tests(group.tests)}" for group in left_over)):
            echo(f"  {line}")
    show_progress(f"report: {findings.write_report(folder)}")
    raise Exit(ExitStatus.ENVIRONMENT if spending.breakdown else ExitStatus.DONE)


def _facts(mode: Mode, folder: Path) -> Iterator[tuple[str, str]]:
    yield "tests", _tests(mode.tests) or f"none; it showed when test {mode.example} was driven under benign values"
    if mode.other_thresholds:
        yield "", f"the same parameters, at other thresholds or places: {_tests(mode.other_thresholds)}"
    reproduction = mode.reproduction
    yield (
        "reproduced",
        f"{reproduction.failures} of {reproduction.runs} reruns{'; FLAKY' if reproduction.flaky else ''}",
    )
    if mode.cause:
        yield "cause", mode.cause
    for tried in mode.counterfactuals:
        yield "", f"{tried.change.value}, it {'still fails so' if tried.still_fails else 'does not fail so'}"
    if mode.avoidable is not None:
        verdict = (
            "yes: the ground-truth pilot passes" if mode.avoidable else "perhaps not: the ground-truth pilot fails too"
        )
        yield "avoidable", verdict
    if mode.file:
        yield "scene", shlex.quote(str(folder / mode.file))
    for note in mode.notes:
        yield "note", note


def _tests(tests: tuple[int, ...]) -> str:
    more = f" and {len(tests) - _TESTS_NAMED} more" if len(tests) > _TESTS_NAMED else ""
    return ", ".join(map(str, tests[:_TESTS_NAMED])) + more
