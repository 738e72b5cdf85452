"""`anticarla run` and `anticarla resume`."""

from pathlib import Path
from typing import Annotated, Literal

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
    rules: options.Rules = None,
    repairs: options.Repairs = None,
    vocabulary: options.Vocabulary = None,
    policy: options.Policy = None,
    allow_conflicts: options.AllowConflicts = False,
    simulator: Annotated[Literal["embedded", "carla"], Option(help="What drives the scenes.")] = "embedded",
    carla: Annotated[
        list[str] | None, Option(metavar="HOST:PORT", help="A CARLA server for each worker. Default: 127.0.0.1:2000.")
    ] = None,
    carla_restart: Annotated[str, Option(metavar="COMMAND", help="Restarts a CARLA server that has died.")] = "",
    carla_wet_grip: Annotated[
        bool, Option("--carla-wet-grip", help="Lower the grip of wet roads on CARLA too.")
    ] = False,
    in_process: options.InProcess = False,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    fail_on_findings: options.FailOnFindings = False,
) -> None:
    """Search one scenario, or many, for scenes in which a stack fails."""
    asked = RunOptions(
        scene=tuple(scene or ()),
        town=town,
        agent=agent,
        sampler=sampler,
        tests=tests,
        seed=seed,
        out=out,
        label=label,
        requirements=tuple(requirements or ()),
        rules=tuple(rules or ()),
        repairs=tuple(repairs or ()),
        vocabulary=tuple(vocabulary or ()),
        policy=policy,
        allow_conflicts=allow_conflicts,
        simulator=simulator,
        carla=tuple(carla or ()),
        carla_restart=carla_restart,
        carla_wet_grip=carla_wet_grip,
        in_process=in_process,
        workers=workers,
        cluster=cluster,
        fail_on_findings=fail_on_findings,
    )
    if in_process:
        raise Exit(_in_process(create_campaign(asked), workers, cluster, fail_on_findings=fail_on_findings))
    from anticarla_ros.nodes import run_graph

    raise Exit(run_graph(asked))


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
