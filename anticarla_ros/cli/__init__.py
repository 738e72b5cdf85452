"""The `anticarla` command."""

import signal
import sys
from pathlib import Path

from anticarla_ros.processes import uncollected

__all__ = ["main"]


def main() -> int:
    try:
        # The imports take a second or two, and Ctrl-C must be quiet then too.
        with uncollected():
            from anticarla_ros.cli import app
        if _will_start_nodes():
            from anticarla_ros.ros.entry import run_as_spare
            from anticarla_ros.ros.process_list import SERVERS

            if (status := run_as_spare(1 + len(SERVERS))) is not None:
                return status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return app.main()


def _will_start_nodes() -> bool:
    """A guess will do. Somebody else's program that calls `main` must not be forked."""
    is_ours = Path(sys.argv[0]).name == "anticarla" or Path(sys.argv[0]).parent == Path(__file__).parent
    return is_ours and sys.argv[1:2] in (["run"], ["resume"], ["estimate"]) and "--in-process" not in sys.argv
