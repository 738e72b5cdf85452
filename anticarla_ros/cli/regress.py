"""`anticarla regress`."""

import io
import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, echo

from anticarla_ros import findings
from anticarla_ros.agent import default_agent_file
from anticarla_ros.campaign import Plan, RunOptions, Store, check_setup
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import BudgetOption, EvidenceOption, show_progress, workers_for
from anticarla_ros.findings import Standing, Verdict
from anticarla_ros.findings.evidence import open_evidence
from anticarla_ros.findings.exports import write_cases
from anticarla_ros.findings.regression import tally
from anticarla_ros.findings.scene_files import FOLDER
from anticarla_ros.findings.suites import plan_of_files
from anticarla_ros.model import InputError, Place
from anticarla_ros.model.result import GUARD_NOTICE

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
    guard: options.Guard = False,
    out: EvidenceOption = None,
    label: options.Label = "",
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
        guard=guard,
        simulator=simulator or ("carla" if carla else "embedded"),
        carla=tuple(carla or ()),
        in_process=in_process,
    )
    if junit and (junit.suffix.lower() != ".xml" or not (junit.parent.is_dir() or junit.parent == out)):
        raise InputError(Place("--junit"), f"cannot write {junit}; name an .xml file in a folder that exists")
    with ExitStack() as resources:
        store = resources.enter_context(Store.open(folder)) if (folder / _STORE).exists() else None
        plan = store.plan if store else _plan_behind(folder)
        setup = findings.amended_setup(plan, asked, simulator)
        sensors = setup.agent.sensors
        suite = findings.campaign_suite(store, sensors, passes) if store else findings.file_suite(folder, sensors)
        evidence = None
        if out:
            setup = replace(setup, in_process=in_process)  # Only the ROS graph records bags.
            check_setup(setup, 1 if workers is None else workers)
            file = str(agent.resolve()) if agent else plan.agent_file if plan else str(default_agent_file())
            plan = replace(store.plan, agent_file=file) if store else plan_of_files(folder, suite, setup, file)
            origin = shlex.join(["regress", str(folder)])
            evidence = open_evidence(out, plan, setup, origin=origin, tests=len(suite), label=label)
            resources.enter_context(findings.reporting(resources.enter_context(evidence)))
        driving = workers_for(setup, workers, cluster)
        verdicts = findings.regress(suite, setup, driving, findings.Budget(budget), show_progress, evidence=evidence)
        if setup.guard:
            echo(GUARD_NOTICE)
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
    echo(tally(verdicts))


def _write_junit(path: Path, name: str, verdicts: Sequence[Verdict]) -> None:
    text = io.StringIO()
    write_cases(name, (verdict.case for verdict in verdicts), text)
    try:
        path.write_text(text.getvalue(), encoding="utf-8")
    except OSError as error:
        raise InputError(Place("--junit"), f"cannot write {path} ({error.strerror}); name another file") from error
