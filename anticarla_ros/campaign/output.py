"""Standard output and error that a campaign can outlive."""

import io
import sys
from typing import Any

from anticarla_ros.model import EnvironmentFailure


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
