"""`anticarla estimate`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.table import Table
from typer import Argument, Exit, Option, echo

from anticarla_ros.campaign import ExitStatus, RunOptions, Store
from anticarla_ros.campaign.database import FILE_NAME, resume_command
from anticarla_ros.campaign.prepare import new_folder
from anticarla_ros.campaign.probability import (
    Estimate,
    assumptions_of,
    estimate_of,
    next_bound,
    percent,
    why_no_estimate,
)
from anticarla_ros.cli import options
from anticarla_ros.cli.run import run_campaign
from anticarla_ros.model import EnvironmentFailure, InputError, Place


def estimate(  # noqa: PLR0913
    scene: Annotated[list[Path], Argument(metavar="SCENE", help="A scenario, or the folder of a campaign to read.")],
    *,
    bound: Annotated[float | None, Option(metavar="P", help="Say how many tests would show this bound.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    agent: options.Agent = None,
    sampler: Annotated[
        str | None, Option(metavar="NAME", help="halton, random or importance. Default: importance above 500 tests.")
    ] = None,
    tests: options.Tests = None,
    seed: options.Seed = None,
    out: options.Out = None,
    label: options.Label = "",
    requirements: options.Requirements = None,
    town: options.Town = None,
    ego: options.Ego = None,
    rules: options.Rules = None,
    repairs: options.Repairs = None,
    vocabulary: options.Vocabulary = None,
    policy: options.Policy = None,
    allow_conflicts: options.AllowConflicts = False,
    guard: options.Guard = False,
    simulator: options.Simulator = "embedded",
    carla: options.Carla = None,
    carla_restart: options.CarlaRestart = "",
    carla_wet_grip: options.CarlaWetGrip = False,
    in_process: options.InProcess = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    fail_on_findings: options.FailOnFindings = False,
) -> None:
    """Estimate the probability of failure under a scenario's declared distributions."""
    asked = options.run_options(locals())
    if bound is not None and not 0 < bound < 1:
        raise InputError(Place("--bound"), f"{bound:g} is no probability; write 0.001 for 1 in 1,000")
    if len(scene) == 1 and (scene[0] / FILE_NAME).is_file():
        if asked != RunOptions(asked.scene):
            fix = "give it only --json and --bound, or name a scenario to run"
            raise InputError(Place(str(scene[0])), f"this is a campaign, and nothing is driven to read it; {fix}")
        folder, status = scene[0], 0
    else:
        folder = out or new_folder(scene[0].stem)
        with _output_to_stderr() if as_json else nullcontext():
            status = run_campaign(replace(asked, out=folder, estimate=True))
        if status not in {ExitStatus.DONE, ExitStatus.FOUND} and not (
            status == ExitStatus.ENVIRONMENT and _is_over(folder)
        ):
            raise Exit(status)
    found = _read(folder)
    if as_json:
        wanted = bound or next_bound(found)
        more = {"bound": wanted, "tests_for_bound": found.tests_for(wanted), "assumptions": assumptions_of(found)}
        echo(json.dumps(asdict(found) | more | {"folder": str(folder)}))
    else:
        _show(found, bound or next_bound(found))
    raise Exit(status)


def _is_over(folder: Path) -> bool:
    """A gate that has errors left ends with the status of a broken run, but has all its tests."""
    if not (folder / FILE_NAME).is_file():
        return False
    with Store.open(folder) as store:
        return store.counts().total() == store.plan.sampler.tests


def _read(folder: Path) -> Estimate:
    with Store.open(folder) as store:
        if found := estimate_of(store):
            return found
        if problem := why_no_estimate(store.plan.sampler, [own.space for own in store.scenarios.values()]):
            raise InputError(Place(str(folder)), problem)
    raise EnvironmentFailure(
        f"no test that counts for the estimate has a verdict; go on with `{resume_command(folder)}`"
    )


def _show(found: Estimate, bound: float) -> None:
    table = Table("Failure", "Probability", "95% interval", "Safe bound")
    for name, row in {"any": found, **found.by_kind}.items():
        table.add_row(
            name, percent(row.probability), f"{percent(row.low)} to {percent(row.high)}", percent(row.safe_bound)
        )
    Console(markup=False).print(table)
    echo("\n".join(assumptions_of(found)))
    if found.safe_bound <= bound:
        echo(f"A safe bound of {percent(bound)} is shown already.")
    elif needed := found.tests_for(bound):
        echo(f"A safe bound of {percent(bound)} would take about {needed:,} tests with --sampler halton.")
    else:
        echo(f"More tests are unlikely to show a bound of {percent(bound)}: failures or errors are too frequent.")


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """The campaign's closing table may come from another process, so the descriptor itself is moved."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
