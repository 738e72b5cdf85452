"""`anticarla explain`."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Exit, Option, echo

from anticarla_ros import findings
from anticarla_ros.campaign import ExitStatus, Store, exit_status, resume_command
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import BudgetOption, show_progress, workers_for
from anticarla_ros.findings import Mode
from anticarla_ros.findings.wording import threshold_rows
from anticarla_ros.model import EnvironmentFailure
from anticarla_ros.model.result import GUARD_NOTICE
from anticarla_ros.model.wording import counted

_NAMED = 12

Fresh = Annotated[bool, Option("--fresh", help="Use no extra test of an earlier run, as after a change of the stack.")]


def explain(
    folder: options.Folder,
    *,
    budget: BudgetOption = 300,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    fresh: Fresh = False,
) -> None:
    """Group a campaign's failures by cause, and find each mode's simplest scene. It goes on from where it stopped."""
    spending = findings.Budget(budget)
    with Store.open(folder, write=True) as store:
        if exit_status(store, fail_on_findings=False) is not ExitStatus.DONE:
            raise EnvironmentFailure(f"no test of {folder} has been driven; go on with `{resume_command(folder)}`")
        driving = workers_for(store.plan.setup, workers, cluster)
        try:
            explanation = findings.explain(store, driving, spending, show_progress, fresh=fresh)
        except KeyboardInterrupt:
            show_progress(f"the extra tests so far are kept; go on with `{_command(folder)}`")
            raise
        left_over = findings.modes_of(store)[len(explanation.modes) :]
        plan = store.plan
    echo(f"{counted(len(explanation.modes), 'mode')}, from {spending.used} of at most {budget} extra tests")
    if earlier := explanation.extra_tests - spending.used:
        echo(f"{earlier} more are from an earlier run; if the stack has changed since, add --fresh")
    if plan.setup.guard:
        echo(GUARD_NOTICE)
    for number, mode in enumerate(explanation.modes, 1):
        echo(f"\nMode {number}: {mode.headline}")
        for label, text in _facts(mode, folder, is_suite=plan.is_suite):
            echo(f"  {label:<12}{text}")
    if explanation.undone:
        echo("\nLeft undone")
        for line in (*explanation.undone, *(f"{group.sentence}: {_first(group.tests)}" for group in left_over)):
            echo(f"  {line}")
    if not explanation.finished:
        echo(f"\nTo go on from here: {_command(folder)}")
    show_progress(f"report: {findings.write_report(folder)}")
    raise Exit(ExitStatus.ENVIRONMENT if spending.breakdown else ExitStatus.DONE)


def _command(folder: Path) -> str:
    return shlex.join(("anticarla", "explain", str(folder)))


def _facts(mode: Mode, folder: Path, *, is_suite: bool) -> Iterator[tuple[str, str]]:
    rows = threshold_rows(mode.conditions)
    for index, (name, requirement) in enumerate(rows):
        yield "" if index else "needs", f"{name:<{max(len(name) for name, _ in rows)}}  {requirement}"
    if mode.cause:
        yield "cause", mode.cause
    for tried in mode.counterfactuals:
        yield "", f"{tried.change.value}, it {'still fails so' if tried.still_fails else 'does not fail so'}"
    yield from _tests(mode)
    if is_suite:
        yield "scenarios", _first(mode.scenarios)
    runs = mode.reproduction
    yield "reproduced", f"{runs.failures} of {counted(runs.runs, 'rerun')}{'; FLAKY' if runs.flaky else ''}"
    if mode.avoidable is not None:
        verdict = (
            "yes: the ground-truth pilot passes" if mode.avoidable else "perhaps not: the ground-truth pilot fails too"
        )
        yield "avoidable", verdict
    if mode.file:
        yield "scene", f"{shlex.quote(str(folder / mode.file))}, from test {mode.example}"
    for note in mode.notes:
        yield "note", note


def _tests(mode: Mode) -> Iterator[tuple[str, str]]:
    worst = f" (the worst is {mode.worst_test})" if len(mode.tests) > 1 and mode.impact_speed is not None else ""
    yield "tests", f"{_first(mode.tests)}{worst}" if mode.tests else "none of its own"
    if mode.other_thresholds:
        yield "", f"the same cause, outside these thresholds: {_first(mode.other_thresholds)}"
    if mode.shared_tests:
        yield "", f"its cause is also enough in: {_first(mode.shared_tests)}"


def _first(items: Sequence[object]) -> str:
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return ", ".join(map(str, items[:_NAMED])) + more
