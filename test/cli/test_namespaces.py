"""A Dask cluster whose workers share no network and no folder with anybody but the scheduler's veth."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

SCHEDULER = "10.77.0.1"
ADDRESS = f"tcp://{SCHEDULER}:8786"
DASK = [sys.executable, "-m", "dask"]
SUITE = {
    "parked": "ego { initial_speed: 30 km/h } hazard car { kind: stopped_vehicle  at: uniform(20, 30) m }"
    " fault brakes { kind: weak_brakes  start: 0 s  severity: uniform(0.7, 1) }",
    "busy": "traffic { vehicles: integer(1, 6) }",
    "rain": "weather { wetness: uniform(0, 100) }",
}


class Namespace:
    """A network with only loopback, and its own mounts. It has no name, so it ends with its processes."""

    def __init__(self, cleanup):
        self._cleanup = cleanup
        holder = self._start(["unshare", "--net", "--mount", "sh", "-c", "echo; exec cat"], stdout=subprocess.PIPE)
        if not holder.stdout.readline():
            pytest.skip("this machine allows no namespaces")
        self.pid = holder.pid
        self.enter = ["nsenter", f"--target={self.pid}", "--net", "--mount"]
        self.run("ip link set lo up")

    def run(self, script):
        return subprocess.check_output([*self.enter, "sh", "-ec", script], text=True)

    def start(self, folder, *command):
        private = [f"{name}={folder}" for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME")]
        self._start([*self.enter, "env", "--chdir", folder, *private, *command], stderr=subprocess.DEVNULL)

    def _start(self, command, **streams):
        process = self._cleanup.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, **streams))
        self._cleanup.callback(process.kill)
        return process


@pytest.fixture
def hub(tmp_path):
    """The scheduler's namespace. An empty file system hides `tmp_path` from each of the two workers."""
    if os.geteuid() or not all(map(shutil.which, ("ip", "unshare", "nsenter"))):
        pytest.skip("needs root, ip, unshare and nsenter")
    quiet = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as cleanup:
        hub = Namespace(cleanup)
        hub.run(f"ip address add {SCHEDULER}/32 dev lo")
        hub.start(tmp_path, *DASK, "scheduler", "--host", SCHEDULER, *quiet)
        for number in (1, 2):
            worker, near, far = Namespace(cleanup), f"10.77.{number}.1", f"10.77.{number}.2"
            hub.run(
                f"ip link add to{number} type veth peer name eth0 netns {worker.pid};"
                f"ip address add {near}/30 dev to{number}; ip link set to{number} up"
            )
            worker.run(
                f"ip address add {far}/30 dev eth0; ip link set eth0 up; ip route add {SCHEDULER} via {near};"
                f"mount -t tmpfs own '{tmp_path}'"
            )
            assert "default" not in worker.run("ip route") + hub.run("ip route")
            assert not worker.run(f"ls -A '{tmp_path}'")
            worker.start(tmp_path, *DASK, "worker", ADDRESS, "--host", far, "--nthreads", "1", "--no-nanny", *quiet)
        yield hub


@pytest.mark.slow
def test_a_suite_gives_the_same_rows_on_isolated_workers_as_on_local_ones(anticarla, tmp_path, request):
    (tmp_path / "suite").mkdir()
    for name, text in SUITE.items():
        (tmp_path / f"suite/{name}.sdl").write_text(f"scene {{ track {{ length: 80 m  duration: 4 s }} {text} }}")
    (tmp_path / "agent.yaml").write_text("stack: {builtin: pilot, perception: ground_truth}")
    run = ["run", "suite", "--agent", "agent.yaml", "--in-process", "--tests", "18", "--workers", "2", "--out"]
    hub = request.getfixturevalue("hub")
    wait = f"import distributed; distributed.Client('{ADDRESS}', timeout=120).wait_for_workers(2, timeout=120)"
    subprocess.run([*hub.enter, sys.executable, "-c", wait], check=True)

    inside = [*hub.enter, "env", "--chdir", tmp_path, f"TMPDIR={tmp_path}", sys.executable, "-m", "anticarla_ros.cli"]
    subprocess.run([*inside, *run, "remote", "--cluster", ADDRESS], check=True)
    assert anticarla(*run, "local").returncode == 0
    rows = anticarla.rows("remote")
    assert rows == anticarla.rows("local")
    assert ({row["scenario"] for row in rows}, {row["status"] for row in rows}) == (set(SUITE), {"passed", "failed"})
