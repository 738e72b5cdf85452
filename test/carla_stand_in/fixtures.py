"""Stand-in servers for tests, and the network namespace in which the Traffic Manager may run."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import msgpack
import pytest

from anticarla_ros.model import CarlaServer

_START_TIMEOUT = 60.0  # s
_ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


class StandIn:
    """A server in a process of its own, which can be killed and started again on the same port."""

    def __init__(self, *options):
        self.server = CarlaServer(port=_free_ports(), timeout=20.0)
        self.address = f"{self.server.host}:{self.server.port}"
        search_path = f"PYTHONPATH={Path(__file__).parents[1]}"
        self.command = (
            "env",
            search_path,
            sys.executable,
            "-m",
            __package__,
            str(self.server.port),
            *map(str, options),
        )
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command)
        deadline = time.monotonic() + _START_TIMEOUT
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionRefusedError):
                return self.state()
            time.sleep(0.05)
        pytest.fail("the stand-in server did not start")

    def close(self):
        self.process.kill()
        self.process.wait()

    def call(self, name, *arguments):
        """Without CARLA's client, which would leave threads in the tests' process."""
        with socket.create_connection((self.server.host, self.server.port)) as connection:
            connection.sendall(msgpack.packb([0, 0, name, [[False], *arguments]]))
            *_, (result,) = next(msgpack.Unpacker(connection.makefile("rb", buffering=0)))
        return result[-1]

    def state(self):
        return self.call("describe")

    def actors(self, *prefixes):
        return [actor for actor in self.state()["actors"] if actor["blueprint"].startswith(prefixes)]


def _free_ports():
    """The first of two in a row."""
    while True:
        with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", 0)) as first:
            port = first.getsockname()[1]
            socket.create_server(("127.0.0.1", port + 1)).close()
            return port


@pytest.fixture
def start_stand_in():
    """Starts a `StandIn` with the options of its command line."""
    with ExitStack() as started:
        yield lambda *options: started.enter_context(closing(StandIn(*options)))


@pytest.fixture
def stand_in(start_stand_in):
    return start_stand_in()


@pytest.fixture(scope="session")
def lasting_stand_in():
    with closing(StandIn()) as started:
        yield started


def has_only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def pytest_configure(config):
    config.addinivalue_line("markers", "traffic_manager: starts CARLA's Traffic Manager, so runs with only loopback")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """The Traffic Manager listens on every interface and probes an outside address, so its tests get none."""
    if not pyfuncitem.get_closest_marker("traffic_manager") or has_only_loopback():
        return None
    check = "import socket; assert [name for _, name in socket.if_nameindex()] == ['lo']"
    if not shutil.which("unshare") or subprocess.call([*_ISOLATED, sys.executable, "-S", "-c", check]):
        pytest.skip("the Traffic Manager needs a network namespace with only loopback, and none can be made here")
    again = [*_ISOLATED, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", pyfuncitem.nodeid]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(again, cwd=pyfuncitem.config.rootpath, env=environment, capture_output=True, check=False)
    if done.returncode:
        pytest.fail((done.stdout + done.stderr).decode(), pytrace=False)
    return True
