"""One connection to a server, through a child process.

CARLA's client cannot recover from a lost server, and its Traffic Manager then aborts the whole process. So each
connection gets a process that can be thrown away. When its owner goes, however that happens, it restores the server.
"""

import socket
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Pipe, wait
from typing import Any

from anticarla_ros.model import CarlaServer, EnvironmentFailure


class ServerLost(EnvironmentFailure):
    """The server is not there or does not answer, and the connection is of no more use."""


def address_of(server: CarlaServer) -> str:
    return f"{server.host}:{server.port}"


class Connection:
    """Calls the methods of a `Session` in the child. The child shares `claim`, and so keeps it while it clears up."""

    def __init__(self, server: CarlaServer, claim: socket.socket) -> None:
        self._server = server
        try:
            # The client notices a dead server only by its timeout. This idle socket closes at once.
            self._lifeline = socket.create_connection((server.host, server.port), server.timeout)
        except OSError as error:
            raise ServerLost(f"there is no CARLA server at {address_of(server)} ({error.strerror or error})") from None
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.session", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), claim.fileno()],
                start_new_session=True,
            )
        self._pipe.send(server)

    def call(self, method: str, *arguments: object) -> Any:
        try:
            self._pipe.send((method, arguments))
            if self._lifeline in wait([self._pipe, self._lifeline]):
                raise ServerLost(f"the CARLA server at {address_of(self._server)} has gone away")
            answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            status = self._process.wait()
            raise ServerLost(f"the client of {address_of(self._server)} died with status {status}") from None
        if isinstance(answer, EnvironmentFailure):
            raise answer
        return answer

    def close(self) -> None:
        """Gives the child time to restore the server, if that is still there."""
        self._pipe.close()
        if not wait([self._lifeline], timeout=0):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(self._server.timeout)
        self.abandon()

    def abandon(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()
        self._lifeline.close()
