"""When a test is driven a second time, and which drive counts."""

from dataclasses import replace
from pathlib import Path

from anticarla_ros.model import RATE, Job, Outcome, Result, Runner, Status
from anticarla_ros.scoring import with_stack_crash

MANY_DEADLINES = 0.02
"""Missed deadlines for each step, above which a failure may be the pacing's doing."""
SLOWDOWN = 4.0


def settle(runner: Runner, job: Job) -> Outcome:
    """Drives a job to a result that can be trusted. `interruption` says what, if anything, had to be retried."""
    outcome = _past_interruptions(runner, job)
    result = outcome.result
    if result.status is Status.FAILED and result.ending and _was_rushed(result):
        slower = _past_interruptions(runner, replace(job, slowdown=job.slowdown * SLOWDOWN))
        if slower.result.status is not Status.PASSED:
            return _instead_of(outcome, slower)
        cause = (
            f"the stack missed {result.missed_deadlines} deadlines and failed ({result.worst_mode}), but not when run"
            f" {SLOWDOWN:g} times more slowly; raise pacing.deadline or lower pacing.pace in the agent file"
        )
        return _instead_of(slower, _as_error(outcome, cause))
    return outcome


def _was_rushed(result: Result) -> bool:
    return result.missed_deadlines > MANY_DEADLINES * result.simulated_seconds * RATE


def _past_interruptions(runner: Runner, job: Job) -> Outcome:
    first = runner.run(job)
    if not first.interruption:
        return first
    second = runner.run(job)
    # An infraction before a crash is never forgotten.
    keep_first = first.result.status is Status.FAILED and second.result.status is not Status.FAILED
    kept = _instead_of(second, first) if keep_first else _instead_of(first, second)
    if first.stack_crashed and second.stack_crashed:
        return _as_stack_crash(kept, job)
    if not kept.interruption:
        return replace(kept, interruption=first.interruption)
    if kept.result.status is Status.FAILED:
        return replace(kept, result=replace(kept.result, error=kept.interruption))
    return _as_error(kept, "; then ".join(dict.fromkeys([first.interruption, second.interruption])))


def _instead_of(dropped: Outcome, kept: Outcome) -> Outcome:
    for scratch in set(dropped.files.values()) - set(kept.files.values()):
        Path(scratch).unlink(missing_ok=True)
    return kept


def _as_stack_crash(outcome: Outcome, job: Job) -> Outcome:
    last = outcome.trace.track[-1]
    crashed = with_stack_crash(outcome.result, job.scene, float(last["x"]), float(last["y"]), outcome.interruption)
    return replace(outcome, result=crashed)


def _as_error(outcome: Outcome, cause: str) -> Outcome:
    result = outcome.result
    error = Result(
        Status.ERROR,
        simulated_seconds=result.simulated_seconds,
        wall_seconds=result.wall_seconds,
        error=cause,
        missed_deadlines=result.missed_deadlines,
        invalid_commands=result.invalid_commands,
    )
    return replace(outcome, result=error, interruption=cause)
