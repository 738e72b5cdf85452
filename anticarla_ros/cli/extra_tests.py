"""What the commands that drive tests outside a campaign share."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from anticarla_ros.campaign import open_local_runner
from anticarla_ros.findings import Workers
from anticarla_ros.model import Setup

BudgetOption = Annotated[int, Option("--budget", metavar="N", min=1, help="The most tests to drive.")]
EvidenceOption = Annotated[
    Path | None,
    Option("--out", metavar="DIR", help="Keep the drives in a new folder, with logs, bags and a report."),
]


def workers_for(setup: Setup, count: int | None = None, cluster: str | None = None) -> Workers:
    """In this process or on the ROS graph, as the set-up says."""
    if setup.in_process:
        return Workers(open_local_runner, count, cluster)
    from anticarla_ros.nodes import open_rig

    return Workers(open_rig, count, cluster)


def show_progress(line: str) -> None:
    echo(line, err=True)
