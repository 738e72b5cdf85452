"""`anticarla repair`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option, echo

from anticarla_ros.campaign import ExitStatus
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import BudgetOption, show_progress
from anticarla_ros.findings import Workers
from anticarla_ros.nodes import open_rig
from anticarla_ros.repair import DEFAULT_BUDGET, RepairOptions, describe_repair, repair_campaign
from anticarla_ros.rules import Policy


def repair(
    folder: options.Folder,
    *,
    out: Annotated[Path, Option("--out", metavar="OUT", help="The folder for repair.rules and permanent.rules.")],
    budget: BudgetOption = DEFAULT_BUDGET,
    policy: Annotated[Policy, Option(case_sensitive=False, help="Who wins a conflict.")] = Policy.SAFER,
    guard: Annotated[
        bool | None,
        Option(help="Whether the guard enforces the rules. Default: yes, unless the pilot drove without it."),
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
) -> None:
    """Find, verify and judge driving rules that fix a campaign's failures. Exits with 1 unless they are accepted."""
    asked = RepairOptions(out, budget, policy.value, guard)
    found, _ = repair_campaign(folder, asked, Workers(open_rig, workers, cluster), show_progress)
    echo(describe_repair(found))
    raise Exit(ExitStatus.DONE if found.accepted or not found.modes else ExitStatus.FOUND)
