"""How a command, or the campaign node, ends."""

import io
import logging
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from enum import IntEnum
from typing import Any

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
    sys.unraisablehook = _repeat_lost_interrupt
    # Dask sets the levels of its own loggers, so only the handler's level keeps its chatter out.
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    # Dask logs a traceback for each connection that it loses, and the campaign then says so in one line.
    terminal.addFilter(lambda record: not (record.exc_info and record.name.startswith("distributed")))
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
    except Exception:  # noqa: BLE001 - Python's own status would be 1, which a gate takes for a finding.
        message, status = f"{traceback.format_exc()}error: anticarla did not foresee this", ExitStatus.ENVIRONMENT
    sys.stderr.write(f"{message}\n")
    return status


def _repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that arrives in a destructor or a callback, such as Dask's for the garbage collector."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
    else:
        sys.__unraisablehook__(unraisable)


class _Stream(io.FileIO):
    """Drops what nobody reads any more. Only results that cannot be written are a failure."""

    def write(self, data: Any) -> int:
        left = memoryview(data)
        try:
            while left:
                left = left[super().write(left) or 0 :]
        except OSError as error:
            if self.fileno() == sys.stdout.fileno() and not isinstance(error, BrokenPipeError):
                fix = "free some space, or send it elsewhere"
                raise EnvironmentFailure(f"cannot write the output ({error.strerror}); {fix}") from error
        return len(data)


def guard_output() -> None:
    """A closed pipe would otherwise end a campaign, with the exit status of a finding."""
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(_Stream(old.fileno(), "w", closefd=False), old.encoding, old.errors, line_buffering=True)
        for old in (sys.stdout, sys.stderr)
    )
