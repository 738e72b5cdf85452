"""`anticarla regress`."""

import io
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, echo

from anticarla_ros import findings
from anticarla_ros.campaign import Plan, RunOptions, Store
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import BudgetOption, show_progress, workers_for
from anticarla_ros.findings import Standing, Verdict
from anticarla_ros.findings.exports import write_cases
from anticarla_ros.findings.scene_files import FOLDER
from anticarla_ros.model import InputError, Place

_STORE = "campaign.sqlite"


def regress(  # noqa: PLR0913
    folder: Annotated[Path, Argument(metavar="DIR", help="A campaign's folder, or a folder of fixed .sdl scenes.")],
    *,
    agent: options.Agent = None,
    rules: options.Rules = None,
    repairs: options.Repairs = None,
    vocabulary: options.Vocabulary = None,
    policy: options.Policy = None,
    allow_conflicts: options.AllowConflicts = False,
    passes: Annotated[int, Option(metavar="N", min=0, help="How many of a campaign's passed tests to drive.")] = 20,
    budget: BudgetOption = 1000,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write the result as JUnit XML.")] = None,
    simulator: Annotated[
        Literal["embedded", "carla"] | None, Option(help="Default: the campaign's, or embedded.")
    ] = None,
    carla: Annotated[list[str] | None, Option(metavar="HOST:PORT", help="A CARLA server for each worker.")] = None,
    in_process: options.InProcess = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Drive known failures against a changed stack or rule set. Exits with 1 unless all are fixed."""
    asked = RunOptions(
        agent=agent,
        rules=tuple(rules or ()),
        repairs=tuple(repairs or ()),
        vocabulary=tuple(vocabulary or ()),
        policy=policy,
        allow_conflicts=allow_conflicts,
        simulator=simulator or ("carla" if carla else "embedded"),
        carla=tuple(carla or ()),
        in_process=in_process,
    )
    if junit and (junit.suffix.lower() != ".xml" or not junit.parent.is_dir()):
        raise InputError(Place("--junit"), f"cannot write {junit}; name an .xml file in a folder that exists")
    with ExitStack() as resources:
        store = resources.enter_context(Store.open(folder)) if (folder / _STORE).exists() else None
        setup = findings.amended_setup(store.plan if store else _plan_behind(folder), asked, simulator)
        sensors = setup.agent.sensors
        suite = findings.campaign_suite(store, sensors, passes) if store else findings.file_suite(folder, sensors)
        driving = workers_for(setup, workers, cluster)
        verdicts = findings.regress(suite, setup, driving, findings.Budget(budget), show_progress)
    _print(verdicts)
    if junit:
        _write_junit(junit, f"regress {folder.resolve().name}", verdicts)
    raise Exit(findings.gate(verdicts))


def _plan_behind(scenes: Path) -> Plan | None:
    """Minimised scenes that are still in their campaign's folder are driven as that campaign was."""
    folder = scenes.resolve() if scenes.is_dir() else scenes.resolve().parent
    if folder.name != FOLDER or not (folder.parent / _STORE).exists():
        return None
    with Store.open(folder.parent) as store:
        return store.plan


def _print(verdicts: Sequence[Verdict]) -> None:
    for standing in Standing:
        if standing is not Standing.STILL_PASSING:
            for verdict in verdicts:
                if verdict.standing is standing:
                    echo(f"{standing.value:<15}{verdict.name}: {verdict.detail}")
    counts = Counter(verdict.standing for verdict in verdicts)
    tally = ", ".join(f"{counts[standing]} {standing.value}" for standing in Standing if counts[standing])
    echo(tally or "there was no test to drive")


def _write_junit(path: Path, name: str, verdicts: Sequence[Verdict]) -> None:
    text = io.StringIO()
    write_cases(name, (verdict.case for verdict in verdicts), text)
    try:
        path.write_text(text.getvalue(), encoding="utf-8")
    except OSError as error:
        raise InputError(Place("--junit"), f"cannot write {path} ({error.strerror}); name another file") from error
