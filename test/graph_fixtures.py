"""Real processes on a real ROS graph, each test on a domain of its own."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from anticarla_ros.campaign import Store
from anticarla_ros.ros.domain import claim, configure_middleware, holder

TEST_DOMAINS = range(50, 90)
PATIENCE = 180


@contextmanager
def _free_domain():
    for domain in TEST_DOMAINS:
        if not any(holder(role, domain) for role in ("campaign", "rig")) and (held := claim("test", domain)):
            with held, pytest.MonkeyPatch.context() as patch:
                patch.setenv("ROS_DOMAIN_ID", str(domain))
                configure_middleware()
                yield domain
            return
    pytest.fail("no ROS domain is free")


@pytest.fixture
def ros_domain():
    """Sets ROS_DOMAIN_ID to a domain that nothing else is using."""
    with _free_domain() as domain:
        yield domain


def _eventually(condition, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain{describe()}"
        time.sleep(0.05)
    return found


@pytest.fixture(scope="session")
def eventually():
    """Waits until a function gives something true, and gives that."""
    return _eventually


class Run:
    """A command in the background, with a temporary folder of its own that also marks all of its descendants."""

    def __init__(self, command, folder):
        self.scratch = Path(tempfile.mkdtemp(dir=folder))
        self._log = self.scratch.with_suffix(".log")
        environment = {**os.environ, "TMPDIR": str(self.scratch), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait(self):
        return self.process.wait(PATIENCE)

    def until(self, condition):
        def holds():
            assert self.process.poll() is None, self.output
            return condition()

        return _eventually(holds, self._describe)

    def _describe(self):
        states = (process.as_dict(["status", "cpu_times", "cmdline"]) for process in self.processes())
        lines = (f"{state['status']}, {state['cpu_times'].user} s of CPU: {state['cmdline']}" for state in states)
        return "\n".join(["; the output and the processes are:", self.output, *lines])

    def ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def processes(self):
        every = psutil.process_iter(["environ"])
        return [process for process in every if (process.info["environ"] or {}).get("TMPDIR") == str(self.scratch)]

    def shared_memory(self):
        """Fast DDS's files, but for the ports from 7000 up, which all domains share."""
        paths = (Path(mapped.path) for process in self.processes() for mapped in process.memory_maps())
        return {path for path in paths if path.match("/dev/shm/fast*") and "port7" not in path.name}

    def end(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


@contextmanager
def _starter(folder):
    with _free_domain(), ExitStack() as runs:

        def start(*arguments, program=(sys.executable, "-m", "anticarla_ros.cli")):
            run = Run([*program, *arguments], folder)
            runs.callback(run.end)
            return run

        yield start


@pytest.fixture(scope="session")
def starter():
    """A context in which `anticarla` commands can be started in a folder, all on one free domain."""
    return _starter


@pytest.fixture
def start(tmp_path):
    with _starter(tmp_path) as started:
        yield started


@pytest.fixture(scope="session")
def rows():
    """Reads a campaign's records without their wall-clock times. There are none before its store exists."""

    def read(folder):
        if not (folder / "campaign.sqlite").exists():
            return []
        with Store.open(folder) as store:
            return [replace(record, result=replace(record.result, wall_seconds=0.0)) for record in store.records()]

    return read
