"""How a command, or the campaign node, ends."""

import logging
import sys
from collections.abc import Callable
from enum import IntEnum

from anticarla_ros.campaign.output import guard_output
from anticarla_ros.campaign.store import Store
from anticarla_ros.model import EnvironmentFailure, InputError, Status


class ExitStatus(IntEnum):
    DONE = 0
    FOUND = 1
    BAD_INPUT = 2
    ENVIRONMENT = 3
    INTERRUPTED = 130


def exit_status(store: Store, *, fail_on_findings: bool) -> ExitStatus:
    """A campaign that drove no test is never a success, and a gate does not pass with errors left."""
    counts = store.counts()
    if fail_on_findings and counts[Status.FAILED]:
        return ExitStatus.FOUND
    if counts[Status.ERROR] == counts.total() or (fail_on_findings and counts[Status.ERROR]):
        return ExitStatus.ENVIRONMENT
    return ExitStatus.DONE


def run_to_exit(command: Callable[[], int]) -> int:
    """Runs a command with warnings on standard error. A foreseen failure becomes one message and an exit status."""
    guard_output()
    # Dask sets the levels of its own loggers, so only the handler's level keeps its chatter out.
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    logging.basicConfig(format="warning: %(message)s", handlers=[terminal])
    try:
        try:
            return command()
        finally:
            sys.stdout.flush()
    except InputError as error:
        message, status = str(error), ExitStatus.BAD_INPUT
    except EnvironmentFailure as error:
        message, status = f"error: {error}", ExitStatus.ENVIRONMENT
    except KeyboardInterrupt:
        message, status = "interrupted", ExitStatus.INTERRUPTED
    sys.stderr.write(f"{message}\n")
    return status
