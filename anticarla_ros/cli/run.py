"""`anticarla run` and `anticarla resume`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from anticarla_ros.campaign import RunOptions, Services, Store, conduct, create_campaign, exit_status, reopen_campaign
from anticarla_ros.cli import options
from anticarla_ros.findings import reporting


def run(  # noqa: PLR0913
    scene: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help=f"{options.PATHS_HELP} Default: the demo scene.")
    ] = None,
    *,
    agent: options.Agent = None,
    sampler: options.Sampler = RunOptions.sampler,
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
    """Search one scenario, or many, for scenes in which a stack fails."""
    raise Exit(run_campaign(options.run_options(locals())))


def run_campaign(asked: RunOptions) -> int:
    """Gives the exit status."""
    if asked.in_process:
        store = create_campaign(asked)
        return _in_process(store, asked.workers, asked.cluster, fail_on_findings=asked.fail_on_findings)
    from anticarla_ros.nodes import run_graph

    return run_graph(asked)


def resume(
    folder: options.Folder,
    *,
    force: Annotated[bool, Option("--force", help="Go on with an agent file that has changed.")] = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    fail_on_findings: options.FailOnFindings = False,
) -> None:
    """Finish an interrupted campaign, and drive its errors again."""
    with Store.open(folder) as store:
        in_process = store.plan.setup.in_process
    if in_process:
        raise Exit(
            _in_process(reopen_campaign(folder, force=force), workers, cluster, fail_on_findings=fail_on_findings)
        )
    from anticarla_ros.nodes import resume_graph

    raise Exit(resume_graph(folder, force=force, workers=workers, cluster=cluster, fail_on_findings=fail_on_findings))


def _in_process(store: Store, workers: int | None, cluster: str | None, *, fail_on_findings: bool) -> int:
    with store, reporting(store):
        conduct(store, Services(), workers=workers, cluster=cluster)
        return exit_status(store, fail_on_findings=fail_on_findings)
