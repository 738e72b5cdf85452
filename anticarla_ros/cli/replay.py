"""`anticarla replay`."""

import shlex
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from anticarla_ros import findings
from anticarla_ros.campaign import ExitStatus, Plan, RunOptions, Store, check_setup
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import EvidenceOption, workers_for
from anticarla_ros.findings.evidence import open_evidence
from anticarla_ros.findings.exports import describe_failure
from anticarla_ros.findings.replaying import for_watching
from anticarla_ros.findings.video import check_video_path, write_video
from anticarla_ros.model import InputError, Place, Result, Status
from anticarla_ros.model.result import GUARD_NOTICE


def replay(  # noqa: PLR0913
    folder: options.Folder,
    test: Annotated[int, Argument(metavar="TEST", min=1, max=2**31, help="The test's number.")],
    *,
    agent: Annotated[Path | None, Option(metavar="FILE", help="Another agent file. Default: the campaign's.")] = None,
    out: EvidenceOption = None,
    video: Annotated[
        Path | None, Option(metavar="FILE", help="Write the drive as .mp4, .webm or .avi: from above, and the camera.")
    ] = None,
    label: options.Label = "",
    in_process: options.InProcess = False,
    real_time: Annotated[
        bool, Option("--real-time", help="Drive on the ROS graph at a pace to watch in rqt or RViz.")
    ] = False,
    tolerance: Annotated[
        float, Option(metavar="METRES", min=0, help="How far the ego may be from where it was at the same time.")
    ] = findings.TOLERANCE,
) -> None:
    """Drive a stored test again, and say whether it reproduced. Exits with 1 if it diverged."""
    if real_time and in_process:
        raise InputError(Place("--real-time"), "it shows the drive on the ROS graph; remove --in-process")
    if video:
        check_video_path(video)
    with Store.open(folder) as store, ExitStack() as resources:
        plan = _plan_for(store, test, RunOptions(agent=agent, in_process=in_process))
        setup = replace(plan.setup, in_process=in_process) if real_time or out else plan.setup
        check_setup(setup, 1)
        evidence = None
        if out:
            origin = shlex.join(["replay", str(folder), str(test)])
            evidence = resources.enter_context(open_evidence(out, plan, setup, origin=origin, tests=1, label=label))
            resources.enter_context(findings.reporting(evidence))
        setup = for_watching(setup) if out or video else setup
        again = findings.replay(
            store, test, setup, workers_for(setup), tolerance, real_time=real_time, evidence=evidence
        )
        _print(test, again, tolerance)
        if video:
            scene, title = store.scene(test), f"test {test} of {store.scenario_name(test)}, replayed"
            write_video(video, title, scene, scene.story.ego_body(setup.agent.body), again.result, again.trace)
            echo(f"video: {video}")
    raise Exit(ExitStatus.DONE if again.reproduced else ExitStatus.FOUND)


def _plan_for(store: Store, test: int, asked: RunOptions) -> Plan:
    """The campaign's plan, with the agent that is asked for."""
    store.record(test)
    if asked.agent is None:
        return replace(store.plan, setup=replace(store.plan.setup, in_process=True)) if asked.in_process else store.plan
    setup = findings.amended_setup(store.plan, asked, None)
    store.scenario_of(test).check_sensors(setup.agent.sensors)
    return replace(store.plan, setup=setup, agent_file=str(asked.agent.resolve()))


def _print(test: int, again: findings.Replay, tolerance: float) -> None:
    echo(f"test {test} {_verdict(again, tolerance)}")
    if again.result.guard:
        echo(f"  {GUARD_NOTICE}")
    echo(f"  stored: {_outcome(again.stored)}\n  now:    {_outcome(again.result)}")
    if not again.reproduced:
        if again.stored.status is Status.FAILED:
            echo(
                f"  the failure {'recurred' if again.failure_recurred else 'did not recur'}: {again.stored.worst_mode}"
            )
        for cause in again.causes:
            echo(f"  {'cause' if len(again.causes) == 1 else 'possible cause'}: {cause}")


def _verdict(again: findings.Replay, tolerance: float) -> str:
    if where := again.divergence:
        return (
            f"diverged at {where.time:.2f} s, near ({where.x:.1f}, {where.y:.1f}): the ego was over {tolerance:g} m"
            f" from its stored position, at {where.speed:.1f} m/s in place of {where.stored_speed:.1f} m/s"
        )
    if not again.same_outcome:
        return f"diverged in its outcome, though the ego kept within {again.largest_gap:.2g} m of its stored track"
    return f"reproduced, to within {again.largest_gap:.2g} m" if again.largest_gap else "reproduced exactly"


def _outcome(result: Result) -> str:
    what = describe_failure(result) or result.error
    return f"{result.status.value} after {result.simulated_seconds:.1f} s" + (f": {what}" if what else "")
