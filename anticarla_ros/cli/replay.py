"""`anticarla replay`."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Exit, Option, echo

from anticarla_ros import findings
from anticarla_ros.campaign import ExitStatus, Store
from anticarla_ros.cli import options
from anticarla_ros.cli.extra_tests import workers_for
from anticarla_ros.findings.exports import describe_failure
from anticarla_ros.model import Result, Status


def replay(
    folder: options.Folder,
    test: Annotated[int, Argument(metavar="TEST", min=1, max=2**31, help="The test's number.")],
    *,
    real_time: Annotated[
        bool, Option("--real-time", help="Drive on the ROS graph at a pace to watch in rqt or RViz.")
    ] = False,
    tolerance: Annotated[
        float, Option(metavar="METRES", min=0, help="How far the ego may be from where it was at the same time.")
    ] = findings.TOLERANCE,
) -> None:
    """Drive a stored test again, and say whether it reproduced. Exits with 1 if it diverged."""
    with Store.open(folder) as store:
        setup = replace(store.plan.setup, in_process=False) if real_time else store.plan.setup
        again = findings.replay(store, test, setup, workers_for(setup), tolerance, real_time=real_time)
    echo(f"test {test} {_verdict(again, tolerance)}")
    echo(f"  stored: {_outcome(again.stored)}\n  now:    {_outcome(again.result)}")
    if not again.reproduced:
        if again.stored.status is Status.FAILED:
            echo(
                f"  the failure {'recurred' if again.failure_recurred else 'did not recur'}: {again.stored.worst_mode}"
            )
        for cause in again.causes:
            echo(f"  {'cause' if len(again.causes) == 1 else 'possible cause'}: {cause}")
    raise Exit(ExitStatus.DONE if again.reproduced else ExitStatus.FOUND)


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
