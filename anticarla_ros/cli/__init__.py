"""The `anticarla` command."""

import signal

__all__ = ["main"]


def main() -> int:
    try:
        # The imports take a second or two, and Ctrl-C must be quiet then too.
        from anticarla_ros.cli import app
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return app.main()
