"""Keeping a server to one campaign, and bringing it back when it has died."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

from anticarla_ros.model import CarlaServer, EnvironmentFailure

from .connection import address_of

_HANDOVER = 2.0
"""Seconds in which the client of a killed simulator lets go."""
_POLL = 0.1  # s


def claim(server: CarlaServer) -> socket.socket:
    """Keeps other campaigns of this machine away until the socket, which has no file, is closed."""
    try:
        host = socket.gethostbyname(server.host)
    except (OSError, UnicodeError):
        raise EnvironmentFailure(f"the CARLA host '{server.host}' is unknown; check --carla") from None
    held = socket.socket(socket.AF_UNIX)
    for _ in range(round(_HANDOVER / _POLL)):
        with suppress(OSError):
            held.bind(f"\0anticarla/carla/{host}:{server.port}")
            return held
        time.sleep(_POLL)
    held.close()
    raise EnvironmentFailure(
        f"another campaign holds the CARLA server at {address_of(server)}; wait for it, or name another with --carla"
    )


class Restart:
    """One run of the user's command. That may return, as `docker restart` does, or be the server, which then stays."""

    def __init__(self, server: CarlaServer) -> None:
        environment = {**os.environ, "CARLA_HOST": server.host, "CARLA_PORT": str(server.port)}
        try:
            self._process = subprocess.Popen(
                server.restart_command, stdin=subprocess.DEVNULL, env=environment, start_new_session=True
            )
        except OSError as error:
            raise EnvironmentFailure(f"cannot run the command of --carla-restart: {error}") from None

    def check(self) -> None:
        if status := self._process.poll():
            raise EnvironmentFailure(f"the command of --carla-restart exited with status {status}")

    def end(self) -> None:
        """Frees the port of a server that hangs."""
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
